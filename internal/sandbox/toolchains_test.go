//go:build linux

package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestToolchainsWorkAndTheRestOfAHomeIsHidden(t *testing.T) {
	home := t.TempDir()
	const node = ".nvm/versions/node/v22"
	for name, text := range map[string]string{
		node + "/bin/from-nvm":                       `cat "$(dirname "$0")/../lib/word"`,
		node + "/lib/word":                           "nvm",
		".pyenv/shims/from-pyenv":                    "exec " + home + "/.pyenv/versions/3/bin/python",
		".pyenv/versions/3/bin/python":               "echo pyenv",
		".cargo/bin/from-cargo":                      `exec "$RUSTUP_HOME/toolchains/rustc"`,
		".rustup/toolchains/rustc":                   "echo rustup",
		".local/share/pipx/venvs/tool/bin/from-pipx": `cat "$(dirname "$(realpath "$0")")/../lib/word"`,
		".local/share/pipx/venvs/tool/lib/word":      "pipx",
		".local/bin/from-local":                      "echo local",
		"conda/bin/from-conda":                       `cat "$(dirname "$0")/../lib/word"`,
		"conda/lib/word":                             "conda",
		"mounted/word":                               "operator",
		node + "/etc/npmrc":                          "secret",
		".cargo/credentials.toml":                    "secret",
		".ssh/id_ed25519":                            "secret",
		".local/lib/file":                            "secret",
		".local/share/keyrings/login":                "secret",
		"conda/.condarc":                             "secret",
		"conda/var/gauntlet/inbox":                   "secret",
		"checkout/.git/config":                       "secret",
		"checkout/node_modules/.bin/from-checkout":   "secret",
		"another/.git/config":                        "secret",
		"another/lib/file":                           "secret",
		"another/bin/from-another":                   "echo another",
	} {
		write(t, filepath.Join(home, name), "#!/bin/sh\n"+text+"\n")
	}
	if err := errors.Join(os.Symlink(".local/share/pipx/venvs/tool", home+"/current"), os.Symlink("../../current/bin/from-pipx", home+"/.local/bin/from-pipx")); err != nil {
		t.Fatal(err)
	}
	path := []string{home, ".", "/no/such/folder"}
	for dir := range strings.FieldsSeq(node + "/bin .pyenv/shims .cargo/bin .local/bin conda/bin another/bin checkout/node_modules/.bin") {
		path = append(path, filepath.Join(home, dir))
	}
	t.Setenv("PATH", strings.Join(append(path, os.Getenv("PATH")), ":"))
	t.Setenv("HOME", home)
	t.Setenv("RUSTUP_HOME", "")
	t.Chdir(home + "/checkout")
	host := open(t, Options{Mounts: []string{home + "/mounted"}, Hide: []string{home + "/conda/var/gauntlet"}})

	out, _ := shell(t, host, Spec{}, `{ for t in nvm pyenv cargo pipx local conda another; do from-$t; done; cat `+home+`/mounted/word; } | grep -v '#!'`)
	if want := "nvm pyenv rustup pipx local conda another operator"; strings.Join(strings.Fields(out), " ") != want {
		t.Errorf("got %q, want %q", out, want)
	}
	if out, _ := shell(t, host, Spec{}, "grep -rl secret "+home+"; touch "+home+"/conda/lib/new 2>/dev/null && echo writable"); out != "" {
		t.Errorf("the sandbox can use:\n%s", out)
	}
}

func TestNoHomeIsInSightWhereverHOMEPoints(t *testing.T) {
	t.Parallel()
	f := finder{shared: sharedDirs(t.TempDir())}
	for _, home := range append(glob("/home/*"), "/root") {
		if home = resolve(home); home != "" && (f.add(home) || f.add(home+"/.local") || !f.add(home+"/.local/bin")) {
			t.Errorf("with a scratch HOME, these would be mounted: %q", f.found)
		}
	}
	for home, want := range map[string][]string{"/usr/local/share": {"/usr/local/share"}, "/usr/bin": nil} {
		getenv := func(name string) string { return map[string]string{"HOME": home}[name] }
		if got := findToolchains(getenv, nil).hiddenDirs; !slices.Equal(got, want) {
			t.Errorf("with HOME=%s, %q is covered, want %q", home, got, want)
		}
	}
}

func TestThisMachinesGoWorks(t *testing.T) {
	t.Parallel()
	if out, result := shell(t, open(t, Options{}), Spec{}, "go list fmt"); out != "fmt" {
		t.Errorf("got %q, %+v", out, result)
	}
}
