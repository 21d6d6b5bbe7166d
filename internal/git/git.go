// Package git runs the real git on repositories that Gauntlet trusts.
//
// Every call has a deadline and an environment of its own: nobody's git config,
// hooks or credentials take part, and paths are never read as patterns.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// deadline bounds any one call. The first fetch of a large repository is the slowest.
const deadline = 15 * time.Minute

// A Repo is a repository on this machine.
type Repo struct {
	// Dir is a bare repository, or any folder of a checkout.
	Dir string

	// trees remembers the tree of each commit that has been made or asked about.
	trees sync.Map
}

// Init opens the bare repository in dir, making it if need be.
func Init(ctx context.Context, dir string) (*Repo, error) {
	if _, err := os.Stat(dir); err == nil {
		return &Repo{Dir: dir}, nil
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return nil, err
	}
	// Made aside and then moved, so that no crash or rival leaves half a repository.
	aside, err := os.MkdirTemp(filepath.Dir(dir), "init-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(aside)
	if _, err := (&Repo{Dir: aside}).Run(ctx, "init", "--quiet", "--bare", "--template=", "repo"); err != nil {
		return nil, err
	}
	if err := os.Rename(filepath.Join(aside, "repo"), dir); err != nil && !errors.Is(err, os.ErrExist) {
		return nil, err
	}
	return &Repo{Dir: dir}, nil
}

// Litter lists the temporary folders of the bare repository in dir. If nothing is using it, a crash left them.
func Litter(dir string) []string {
	inits, _ := filepath.Glob(filepath.Join(filepath.Dir(dir), "init-*"))
	indexes, _ := filepath.Glob(filepath.Join(dir, "index-*"))
	return append(inits, indexes...)
}

// Objects is the folder that a shared clone of r needs to read.
func (r *Repo) Objects() string { return filepath.Join(r.Dir, "objects") }

// Run runs git in r and returns its output without the final newline.
func (r *Repo) Run(ctx context.Context, args ...string) (string, error) {
	return r.run(ctx, call{}, args...)
}

// An Error is a git command that failed.
type Error struct {
	Command string
	// Code is git's exit code, and Output what it said.
	Code   int
	Output string
}

func (e *Error) Error() string { return fmt.Sprintf("git %s: %s", e.Command, e.Output) }

// exited reports whether err is git ending with code.
func exited(err error, code int) bool {
	var e *Error
	return errors.As(err, &e) && e.Code == code
}

// call is what a command needs besides its arguments.
type call struct {
	env    []string
	stdin  io.Reader
	stdout io.Writer // if set, output goes here and is not returned
}

// settings keep git from running a repository's programs or doing work behind our back.
var settings = []string{
	"-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor=false", "-c", "core.quotePath=false",
	"-c", "gc.auto=0", "-c", "maintenance.auto=false", "-c", "checkout.workers=0",
}

// inherited are the variables that say how this machine reaches the network.
var inherited = []string{
	"PATH", "TMPDIR", "SSL_CERT_FILE", "SSL_CERT_DIR", "GIT_SSL_CAINFO",
	"HTTPS_PROXY", "https_proxy", "http_proxy", "NO_PROXY", "no_proxy",
}

func (r *Repo) run(ctx context.Context, c call, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()
	cmd := exec.CommandContext(ctx, "git", slices.Concat(settings, args)...)
	cmd.Dir, cmd.Stdin, cmd.WaitDelay = r.Dir, c.stdin, time.Second
	// Asked to end, git removes its lock files; killed, it leaves them.
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.Env = append([]string{
		"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_ATTR_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0",
		"GIT_LITERAL_PATHSPECS=1", "GIT_NO_REPLACE_OBJECTS=1", "GIT_OPTIONAL_LOCKS=0", "LC_ALL=C",
	}, c.env...)
	for _, name := range inherited {
		if v, ok := os.LookupEnv(name); ok {
			cmd.Env = append(cmd.Env, name+"="+v)
		}
	}
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if c.stdout != nil {
		cmd.Stdout = c.stdout
	}
	err := cmd.Run()
	out := strings.TrimSuffix(stdout.String(), "\n")
	var exit *exec.ExitError
	switch {
	case err == nil:
		return out, nil
	case ctx.Err() != nil:
		return out, fmt.Errorf("git %s: %w", args[0], context.Cause(ctx))
	case errors.As(err, &exit):
		return out, &Error{Command: args[0], Code: exit.ExitCode(), Output: strings.TrimSpace(stderr.String())}
	}
	return out, fmt.Errorf("running git %s: %w", args[0], err)
}

// fields splits the output of a command run with -z.
func fields(out string) []string {
	if out == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(out, "\x00"), "\x00")
}
