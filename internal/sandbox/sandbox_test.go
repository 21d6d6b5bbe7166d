//go:build linux

package sandbox

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	Main()
	if dir := os.Getenv(victimDir); dir != "" {
		runUntilKilled(dir)
	}
	os.Exit(m.Run())
}

func open(t testing.TB, opts Options) *Host {
	t.Helper()
	opts.Dir = t.TempDir()
	host, err := Open(t.Context(), opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := host.Close(); err != nil {
			t.Error(err)
		}
	})
	return host
}

// shell runs script and returns everything it printed.
func shell(t testing.TB, host *Host, spec Spec, script string) (string, Result) {
	t.Helper()
	var out strings.Builder
	spec.Argv, spec.Stdout, spec.Stderr = Shell(script), &out, &out
	result, err := host.Run(t.Context(), spec)
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(out.String()), result
}

// write makes a file that only its owner can use, in folders that only its owner can enter.
func write(t testing.TB, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
}

func TestCommandWorksInItsOwnFolders(t *testing.T) {
	t.Parallel()
	repo, home, tools := t.TempDir(), t.TempDir(), t.TempDir()
	write(t, repo+"/app/in", "repo ")
	write(t, home+"/in", "home ")
	write(t, tools+"/in", "mount ")
	spec := Spec{
		Repo: repo, Dir: "app", Home: home, Mounts: []Mount{{From: tools, To: "/tools"}},
		Env: map[string]string{"GREETING": "hello"}, Stdin: strings.NewReader("input "),
	}
	out, result := shell(t, open(t, Options{}), spec,
		`cat in ~/in /tools/in /dev/stdin; echo $GREETING $(whoami) $(pwd) >/dev/stderr; echo made >>in; exit 3`)
	if want := "repo home mount input hello sandbox /repo/app"; out != want || result.ExitCode != 3 || result.Reason != "exit 3" {
		t.Errorf("got %q, %+v; want %q and exit 3", out, result, want)
	}
	if got, _ := os.ReadFile(repo + "/app/in"); string(got) != "repo made\n" {
		t.Errorf("the host reads %q", got)
	}
}

func TestTheMachineIsOutOfSight(t *testing.T) {
	t.Setenv("ANTHROPIC_API_KEY", "made-up-key")
	secret := filepath.Join(t.TempDir(), "secret")
	write(t, secret, "made-up-key")
	here, _ := os.Getwd()
	out, _ := shell(t, open(t, Options{}), Spec{}, `env; cat /proc/*/environ /proc/*/cmdline `+secret+`; ls /etc/shadow `+here+` 2>/dev/null | sed 's/^/visible: /'`)
	if strings.Contains(out, "made-up-key") || strings.Contains(out, "visible: /etc") || strings.Contains(out, "sandbox_test.go") {
		t.Errorf("the sandbox saw:\n%s", out)
	}
}

func TestOnlyItsOwnFoldersAreWritable(t *testing.T) {
	t.Parallel()
	spec := Spec{Repo: t.TempDir(), ReadOnly: true, Mounts: []Mount{{From: t.TempDir(), To: "/tools"}}}
	out, _ := shell(t, open(t, Options{}), spec,
		`for dir in / /repo /tools /usr /etc /dev /sandbox /dev/shm /tmp ~; do touch $dir/new 2>/dev/null && echo $dir; done`)
	if want := "/dev/shm\n/tmp\n" + HomeDir; out != want {
		t.Errorf("writable:\n%s\nwant:\n%s", out, want)
	}
}

func TestExtraFilesAreTheOnlyOtherDescriptors(t *testing.T) {
	t.Parallel()
	r, w, _ := os.Pipe()
	defer r.Close()
	out, _ := shell(t, open(t, Options{}), Spec{ExtraFiles: []*os.File{w}}, `echo hello >&3; ls /proc/$$/fd`)
	w.Close()
	if said, _ := io.ReadAll(r); string(said) != "hello\n" || out != "0\n1\n2\n3" {
		t.Errorf("descriptor 3 got %q, and these were open: %q", said, out)
	}
}

func TestBadSpecsAreNamed(t *testing.T) {
	t.Parallel()
	host := open(t, Options{})
	for want, spec := range map[string]Spec{
		"no command":      {},
		"no-such-program": {Argv: []string{"no-such-program"}},
		"outside /repo":   {Argv: Shell("true"), Mounts: []Mount{{From: t.TempDir(), To: "/repo/node_modules"}}},
		"/no/such/folder": {Argv: Shell("true"), Repo: "/no/such/folder"},
	} {
		if _, err := host.Run(t.Context(), spec); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	if out, result := shell(t, host, Spec{Dir: "web"}, "true"); result.OK() || !strings.Contains(out, "/repo/web") {
		t.Errorf("a missing dir gave %q, %+v", out, result)
	}
}

func TestOpenNamesTheCure(t *testing.T) {
	bin := t.TempDir()
	t.Setenv("PATH", bin)
	if _, err := Open(t.Context(), Options{Dir: t.TempDir()}); err == nil || !strings.Contains(err.Error(), "apt-get install bubblewrap") {
		t.Errorf("without bubblewrap: %v", err)
	}
	if err := os.Symlink("/bin/true", bin+"/bwrap"); err != nil {
		t.Fatal(err)
	}
	if _, err := Open(t.Context(), Options{Dir: t.TempDir()}); err == nil || !strings.Contains(err.Error(), "failed its self-test") {
		t.Errorf("with a bubblewrap that runs nothing: %v", err)
	}
	for want, machine := range map[string]fstest.MapFS{
		"apparmor_restrict_unprivileged_userns=0": {"proc/sys/kernel/apparmor_restrict_unprivileged_userns": {Data: []byte("1\n")}},
		"seccomp=unconfined":                      {".dockerenv": {}},
		"max_user_namespaces=10000":               {"proc/sys/user/max_user_namespaces": {Data: []byte("0\n")}},
	} {
		if got := cure("bwrap: setting up uid map: Permission denied", machine); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q in it", got, want)
		}
	}
}

func TestTailKeepsTheEnd(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		var tail Tail
		var all strings.Builder
		for i, size := range rapid.SliceOf(rapid.IntRange(1, tailSize)).Draw(t, "lines") {
			fmt.Fprintln(io.MultiWriter(&tail, &all), i, strings.Repeat("x", size))
		}
		whole := strings.TrimSuffix(all.String(), "\n")
		kept, cut := strings.CutPrefix(tail.String(), "…")
		if !strings.HasSuffix(whole, kept) || len(kept) > tailSize || !cut && kept != whole || kept == "" && whole != "" {
			t.Fatalf("kept %d bytes of %d", len(kept), len(whole))
		}
	})
}

func BenchmarkRun(b *testing.B) {
	host := open(b, Options{})
	for b.Loop() {
		shell(b, host, Spec{}, "true")
	}
}
