package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"gauntlet/internal/git"
	"gauntlet/internal/loop"
	"gauntlet/internal/run"
)

func lockCommand(env *Env) *cobra.Command {
	var remote, branch string
	c := &cobra.Command{
		Use:   "lock [flags] -- CMD [ARG...]",
		Short: "Run another job while no round can run on the branch",
		Long: `Run another job under the branch's lock, so that it never overlaps a round.

By default the lock is in this repository, where "gauntlet run" takes it. With --remote, and by
default in a GitHub Actions job, it is the one the App and the Action take, which needs GITHUB_TOKEN.

Exits as the job does, or with 2 if the lock is held.`,
		Example: "  gauntlet lock -- make format\n  gauntlet lock --remote origin -- ./scripts/update-snapshots.sh",
		RunE: func(c *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("no job was given: write `gauntlet lock -- CMD`")
			}
			target, err := env.lockTarget(c.Context(), remote, branch)
			if err != nil {
				return err
			}
			return env.locked(c.Context(), target, args)
		},
	}
	c.Flags().SetInterspersed(false)
	c.Flags().StringVar(&remote, "remote", "", "the `NAME` or URL of the repository that holds the lock (. is this one)")
	c.Flags().StringVar(&branch, "branch", "", "the `NAME` of the branch to lock (default: the current one)")
	return c
}

// grace is how long a job has to end after it is asked to.
const grace = 10 * time.Second

func (e *Env) locked(ctx context.Context, target loop.Target, args []string) error {
	l, err := e.loop(target)
	if err != nil {
		return err
	}
	code := 0
	// Everyone who can read the repository can read the holder, and arguments may hold secrets.
	err = l.Locked(ctx, "the job "+filepath.Base(args[0]), func(held context.Context) error {
		job := exec.CommandContext(held, args[0], args[1:]...)
		job.Dir, job.Env, job.Stdin, job.Stdout, job.Stderr = e.Dir, e.Environ, e.In, e.Out, e.Err
		if e.JSON {
			job.Stdout = e.Err
		}
		job.Cancel, job.WaitDelay = func() error { return job.Process.Signal(syscall.SIGTERM) }, grace
		err := job.Run()
		switch {
		case job.ProcessState == nil:
			return fmt.Errorf("starting the job: %w", err)
		case held.Err() != nil && ctx.Err() == nil:
			return fmt.Errorf("the job was ended: %w", context.Cause(held))
		}
		code = job.ProcessState.ExitCode()
		if status, ok := job.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
			code = 128 + int(status.Signal()) // As a shell reports it.
		}
		return nil
	})
	if err != nil {
		return err
	}
	if e.JSON {
		if err := e.Print(map[string]int{"exit_code": code}, ""); err != nil {
			return err
		}
	}
	return Exit(code)
}

// lockTarget works out which branch of which repository is meant.
func (e *Env) lockTarget(ctx context.Context, remote, branch string) (loop.Target, error) {
	if e.Getenv("GITHUB_ACTIONS") == "true" {
		remote = cmp.Or(remote, cmp.Or(e.Getenv("GITHUB_SERVER_URL"), "https://github.com")+"/"+e.Getenv("GITHUB_REPOSITORY")+".git")
		branch = cmp.Or(branch, e.Getenv("GITHUB_HEAD_REF"))
		if pushed, ok := strings.CutPrefix(e.Getenv("GITHUB_REF"), "refs/heads/"); ok && e.Getenv("GITHUB_EVENT_NAME") == "push" {
			branch = cmp.Or(branch, pushed)
		}
	}
	address := webAddress(remote)
	if address == "" || branch == "" {
		here, err := e.checkout(ctx)
		if err == nil && branch == "" {
			branch, err = here.branch(ctx)
		}
		if err == nil && address == "" {
			address, err = here.remote(ctx, remote)
		}
		if err != nil {
			return loop.Target{}, err
		}
	}
	t := loop.Target{Remote: git.Remote{URL: address}, Subject: run.Subject{Branch: strings.TrimPrefix(branch, "refs/heads/")}}
	if t.Remote.Local() {
		return t, nil
	}
	token := strings.TrimSpace(e.Getenv("GITHUB_TOKEN"))
	if token == "" {
		return t, &run.Refusal{
			Why:  "The lock is kept in " + address + ", and GITHUB_TOKEN is not set.",
			Cure: "Set it to a token that can write to the repository's contents.",
		}
	}
	t.Remote.Token = func(context.Context) (string, error) { return token, nil }
	return t, nil
}

// remote returns the address of the remote called name: the checkout's own for "" and ".".
func (c checkout) remote(ctx context.Context, name string) (string, error) {
	if name == "" || name == "." {
		return c.top, nil
	}
	if filepath.IsAbs(name) {
		return name, nil
	}
	address, err := c.git(ctx, "remote", "get-url", "--", name)
	if err != nil {
		return "", &run.Refusal{Why: fmt.Sprintf("There is no remote called %s.", name), Cure: "Give --remote a name that `git remote` lists, or a URL."}
	}
	if address = strings.TrimPrefix(address, "file://"); webAddress(address) == "" && !filepath.IsAbs(address) {
		return filepath.Join(c.top, address), nil
	}
	return cmp.Or(webAddress(address), address), nil
}

// scpLike matches git's short form of an SSH address, user@host:path.
var scpLike = regexp.MustCompile(`^((?:[^@/:]+@)?[^@/:]+):([^/].*)$`)

// webAddress returns the address at which a token reaches a remote, or "" if remote is not an address.
func webAddress(remote string) string {
	u, err := url.Parse(scpLike.ReplaceAllString(remote, "ssh://$1/$2"))
	if err != nil || u.Host == "" {
		return ""
	}
	if u.Scheme != "http" && u.Scheme != "https" {
		u.Scheme, u.Host = "https", u.Hostname()
	}
	u.User = nil
	return u.String()
}
