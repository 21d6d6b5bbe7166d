package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"runtime"
)

// Options hold the operator's side of every sandbox.
type Options struct {
	// Dir is a scratch folder. No sandbox sees more of it than its own part.
	Dir string
	// Mounts are files and folders that every sandbox may read.
	Mounts []string
	// Hide lists folders that stay out of sight even inside a toolchain, such
	// as Gauntlet's data. Dir and the current checkout are always hidden.
	Hide []string
	// Private lists the private addresses that the egress proxy may dial.
	Private []netip.Prefix
}

// A Host starts sandboxes on this machine. It is safe for concurrent use.
type Host struct {
	bwrap   string
	dir     string
	view    view
	private []netip.Prefix
	// owners, when Gauntlet is root, maps root's files to the sandbox's user.
	owners *os.File
}

// Open prepares the machine's sandboxes and proves that they hold.
// Its errors name the cure.
func Open(ctx context.Context, opts Options) (*Host, error) {
	if runtime.GOOS != "linux" {
		return nil, errNotLinux
	}
	bwrap, err := exec.LookPath("bwrap")
	if err != nil {
		return nil, errors.New("bubblewrap is not installed: run `sudo apt-get install bubblewrap`, or your system's equivalent")
	}
	h := &Host{bwrap: bwrap, private: opts.Private}
	if h.dir, err = NewDir(opts.Dir, "sandboxes-"); err != nil {
		return nil, fmt.Errorf("making the sandboxes' folder: %w", err)
	}
	if h.view, err = newView(h.dir, opts); err == nil {
		err = h.selfTest(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, h.Close())
	}
	return h, nil
}

var errNotLinux = errors.New("a round needs Linux for its sandbox: use the Action, the App or a Linux virtual machine")

// Close removes the host's files. Its sandboxes must have ended.
func (h *Host) Close() error {
	if h.owners != nil {
		_ = h.owners.Close()
	}
	return Remove(h.dir)
}

// Run runs a command to its end. A command that fails or reaches a limit is a
// Result. An error is the context's, a [*ServiceError], or a sandbox that could not start.
func (h *Host) Run(ctx context.Context, spec Spec) (Result, error) {
	p, err := h.Start(ctx, spec)
	if err != nil {
		return Result{ExitCode: -1}, err
	}
	return p.Wait()
}
