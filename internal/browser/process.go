package browser

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

// A process is a browser started directly, with a profile of its own.
type process struct{ said []byte }

func (p *process) launch(_ context.Context, argv []string, pipes []*os.File) (func(), error) {
	profile, err := os.MkdirTemp("", "gauntlet-browser-")
	if err != nil {
		return nil, err
	}
	// The browser outlives the context it was started with, until Close.
	ctx, kill := context.WithCancel(context.Background())
	cmd := exec.CommandContext(ctx, argv[0], append(argv[1:], "--user-data-dir="+profile)...)
	cmd.ExtraFiles, cmd.Stderr, cmd.WaitDelay = pipes, p, time.Second
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	err = cmd.Start()
	stop := func() {
		kill()
		_ = cmd.Wait()
		_ = os.RemoveAll(profile)
	}
	if err != nil {
		stop()
		return nil, err
	}
	return stop, nil
}

// Write keeps the start of the browser's log, which is where it says why it cannot run.
func (p *process) Write(b []byte) (int, error) {
	const most = 1500
	p.said = append(p.said, b[:min(len(b), most-len(p.said))]...)
	return len(b), nil
}

// lastWords is what a stopped browser logged, or nil.
func (p *process) lastWords() error {
	if said := strings.TrimSpace(string(p.said)); said != "" {
		return errors.New(said)
	}
	return nil
}
