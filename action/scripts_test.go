package action

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// machine returns a folder with the given shell scripts as programs. Its bin holds, of the real ones, only those named.
func machine(t *testing.T, scripts map[string]string, real ...string) string {
	if runtime.GOOS != "linux" {
		t.Skip("the Action needs Linux")
	}
	dir := t.TempDir()
	err := os.Mkdir(filepath.Join(dir, "bin"), 0o700)
	for name, script := range scripts {
		path := filepath.Join(dir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte("#!/bin/sh\n"+script), 0o700))
	}
	for _, name := range real {
		err = errors.Join(err, os.Symlink(must(exec.LookPath(name)), filepath.Join(dir, "bin", name)))
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func runScript(dir, script string, env []string, args ...string) (string, error) {
	cmd := exec.Command("bash", append([]string{must(filepath.Abs(script))}, args...)...)
	env = append(env, "PATH="+filepath.Join(dir, "bin"), "GITHUB_ACTION_PATH="+dir, "RUNNER_TOOL_CACHE="+filepath.Join(dir, "tools"))
	cmd.Dir, cmd.Env = dir, env
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func TestTheSandboxIsPreparedOnlyAsNeeded(t *testing.T) {
	const (
		restricted = "test -e lifted"
		sudo       = `echo "sudo $2 $3"; case $3 in install) cp package bin/bwrap ;; -w) : >lifted ;; esac`
	)
	for _, c := range []struct{ name, runner, at, bwrap, want string }{
		{"it works", "github-hosted", "bin/bwrap", "true", ""},
		{"it is missing", "github-hosted", "package", "true", "apt-get"},
		{"it is restricted", "github-hosted", "bin/bwrap", restricted, "sysctl"},
		{"it is missing and restricted", "github-hosted", "package", restricted, "apt-get sysctl"},
		{"nothing helps", "github-hosted", "bin/bwrap", "false", "sysctl warning"},
		{"the runner is someone's own", "self-hosted", "bin/bwrap", restricted, "warning"},
	} {
		dir := machine(t, map[string]string{"bin/sudo": sudo, c.at: c.bwrap}, "cp")
		out, err := runScript(dir, "sandbox.sh", []string{"RUNNER_ENVIRONMENT=" + c.runner})
		var did []string
		for _, step := range []string{"apt-get", "sysctl", "warning"} {
			if strings.Contains(out, step) {
				did = append(did, step)
			}
		}
		if err != nil || strings.Join(did, " ") != c.want {
			t.Errorf("when %s: got %v, want %q:\n%s", c.name, err, c.want, out)
		}
	}
}

func TestTheBuildIgnoresTheJobsGoSettings(t *testing.T) {
	tools := []string{"sort", "tail", "mkdir", "dirname", "mv"}
	if out, err := runScript(machine(t, nil, tools...), "build.sh", nil, "out/gauntlet"); err == nil || !strings.Contains(out, "setup-go") {
		t.Errorf("with no Go: got %v:\n%s", err, out)
	}
	dir := machine(t, map[string]string{
		"bin/go": "exit 1", "tools/go/1.9.0/x64/bin/go": "exit 1",
		"tools/go/1.26.0/x64/bin/go": `while [ "$1" != -o ]; do shift; done; echo "$GOOS,$GOFLAGS,$GOTOOLCHAIN" >"$2"`,
	}, tools...)
	binary := filepath.Join(dir, "out", "gauntlet")
	if out, err := runScript(dir, "build.sh", []string{"GOOS=windows", "GOFLAGS=-mod=vendor", "GOTOOLCHAIN=local"}, binary); err != nil {
		t.Fatalf("%v:\n%s", err, out)
	}
	if got := string(must(os.ReadFile(binary))); got != ",-mod=readonly,auto\n" {
		t.Errorf("the newest Go was run with %q", got)
	}
}
