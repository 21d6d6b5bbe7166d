//go:build linux

package sandbox

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

func TestLimitsEndACommandAndSayWhy(t *testing.T) {
	t.Parallel()
	host := open(t, Options{})
	for name, c := range map[string]struct {
		spec   Spec
		script string
		limit  Limit
		reason string
	}{
		"time":        {Spec{Timeout: 50 * time.Millisecond}, "sleep 600", Time, "timed out after 50ms"},
		"output":      {Spec{Limits: Limits{Output: 1 << 20}}, "yes", Output, "printed more than 1.0 MiB"},
		"processes":   {Spec{Limits: Limits{Processes: 40}}, "for i in $(seq 200); do sleep 600 & done; wait", Processes, "ran more than 40 processes and threads"},
		"one file":    {Spec{Limits: Limits{Disk: 1 << 20}}, "head -c 5000000 /dev/zero >big", Disk, "used more than 1.0 MiB of disk"},
		"three dirs":  {Spec{Limits: Limits{Disk: 1 << 20}}, "for d in . ~ /tmp; do head -c 400000 /dev/zero >$d/f; done; sleep 600", Disk, "used more than 1.0 MiB of disk"},
		"empty files": {Spec{Limits: Limits{Disk: 1 << 20}}, "touch $(seq 300)", Disk, "used more than 1.0 MiB of disk"},
		"within all":  {Spec{Limits: Limits{Disk: 1 << 20, Output: 3, Processes: 40}}, "echo ok | tee file", "", "exit 0"},
		"a signal":    {Spec{}, "kill -9 $$", "", "exit 137"},
		"kill 0":      {Spec{}, "trap '' TERM; kill 0 1; sleep 0.1", "", "exit 0"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			out, result := shell(t, host, c.spec, c.script)
			if result.Limit != c.limit || result.Reason != c.reason || len(out) > 1<<20 || c.limit != "" && result.OK() {
				t.Errorf("got %+v after %d bytes, want %q", result, len(out), c.reason)
			}
		})
	}
}

// daemon leaves a process in a session of its own. Whoever reads descriptor 3
// sees the end of the file only once every process inside is gone.
const daemon = `setsid sleep 600 & echo ready >&3; `

func TestNoProcessOutlivesItsSandbox(t *testing.T) {
	t.Parallel()
	host := open(t, Options{})
	for _, how := range []string{"exit", "stop", "cancel"} {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		r, w, _ := os.Pipe()
		defer r.Close()
		input, finish := io.Pipe()
		defer finish.Close()
		p, err := host.Start(ctx, Spec{Argv: Shell(daemon + "cat"), Stdin: input, ExtraFiles: []*os.File{w}})
		if err != nil {
			t.Fatal(err)
		}
		w.Close()
		awaitEnd(t, r, map[string]func(){"exit": func() { finish.Close() }, "stop": p.Stop, "cancel": cancel}[how])
		if result, err := p.Wait(); errors.Is(err, context.Canceled) != (how == "cancel") || result.OK() != (how == "exit") {
			t.Errorf("after %s: %+v, %v", how, result, err)
		}
	}
}

func TestKillingGauntletLeavesNoProcess(t *testing.T) {
	t.Parallel()
	for range 5 {
		r, w, _ := os.Pipe()
		defer r.Close()
		gauntlet := exec.CommandContext(t.Context(), os.Args[0])
		gauntlet.Env, gauntlet.ExtraFiles, gauntlet.Stderr = append(os.Environ(), victimDir+"="+t.TempDir()), []*os.File{w}, os.Stderr
		if err := gauntlet.Start(); err != nil {
			t.Fatal(err)
		}
		w.Close()
		awaitEnd(t, r, func() { _ = gauntlet.Process.Kill() })
		_ = gauntlet.Wait()
	}
}

const victimDir = "SANDBOX_TEST_VICTIM"

// runUntilKilled keeps starting sandboxes, so that the kill finds some running and some half started.
func runUntilKilled(dir string) {
	host, err := Open(context.Background(), Options{Dir: dir})
	if err != nil {
		panic(err)
	}
	ready := []*os.File{os.NewFile(3, "ready")}
	for range 100 {
		go host.Run(context.Background(), Spec{Argv: Shell(daemon + "sleep 600"), ExtraFiles: ready}) //nolint:errcheck // the test sees none start
		time.Sleep(2 * time.Millisecond)
	}
	time.Sleep(time.Minute)
	panic("nobody killed this process")
}

func awaitEnd(t *testing.T, r *os.File, end func()) {
	t.Helper()
	_ = r.SetReadDeadline(time.Now().Add(time.Minute))
	said := bufio.NewReader(r)
	if line, err := said.ReadString('\n'); err != nil || !strings.HasPrefix(line, "ready") {
		t.Fatalf("the command did not start: %q, %v", line, err)
	}
	end()
	if _, err := io.ReadAll(said); err != nil {
		t.Errorf("a process is still running: %v", err)
	}
}

func TestRemoveDeletesReadOnlyFolders(t *testing.T) {
	t.Parallel()
	repo := t.TempDir()
	shell(t, open(t, Options{}), Spec{Repo: repo}, `mkdir -p "a/$(printf '\377')/c" && touch a/*/c/file && chmod 0 a/*/c a/* a`)
	if err := Remove(repo); err != nil || exists(repo) {
		t.Errorf("the folder is still there: %v", err)
	}
}
