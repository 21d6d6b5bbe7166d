package sandbox

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestMain(m *testing.M) {
	Main()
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

func BenchmarkRun(b *testing.B) {
	host := open(b, Options{})
	for b.Loop() {
		shell(b, host, Spec{}, "true")
	}
}
