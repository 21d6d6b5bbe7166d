package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"gauntlet/internal/config"
	"gauntlet/internal/git"
	"gauntlet/internal/run"
)

// A checkout is the user's working tree.
type checkout struct {
	// top is its absolute top folder.
	top string
}

// checkout finds the working tree that the working folder is in.
func (e *Env) checkout(ctx context.Context) (checkout, error) {
	top, err := checkout{cmp.Or(e.Dir, ".")}.git(ctx, "rev-parse", "--show-toplevel")
	if _, ok := errors.AsType[*git.Error](err); ok {
		return checkout{}, &run.Refusal{Why: "This folder is not in a git checkout.", Cure: "Change to the project's folder first."}
	}
	return checkout{top}, err
}

// git asks about the checkout whoever owns it, as it often is someone else in a container.
func (c checkout) git(ctx context.Context, args ...string) (string, error) {
	out, err := (&git.Repo{Dir: c.top}).Run(ctx, append([]string{"-c", "safe.directory=*"}, args...)...)
	if failed, ok := errors.AsType[*git.Error](err); ok {
		failed.Command = args[0]
	}
	return out, err
}

// commit returns the commit that name stands for, or "".
func (c checkout) commit(ctx context.Context, name string) string {
	commit, _ := c.git(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", name+"^{commit}")
	return commit
}

// branch returns the branch that is checked out.
func (c checkout) branch(ctx context.Context) (string, error) {
	branch, err := c.git(ctx, "branch", "--show-current")
	switch {
	case err != nil:
		return "", err
	case branch == "":
		return "", &run.Refusal{Why: "No branch is checked out (HEAD is detached).", Cure: "Switch to one, or make one with `git switch -c NAME`."}
	case c.commit(ctx, "HEAD") == "":
		return "", &run.Refusal{Why: fmt.Sprintf("The branch %s has no commits yet.", branch), Cure: "Gauntlet finishes work and cannot start any: commit yours first."}
	}
	return branch, nil
}

// base returns the name and the commit of what the branch is compared with.
func (c checkout) base(ctx context.Context, given string) (name, commit string, err error) {
	if given != "" {
		for _, name := range []string{given, "origin/" + given} {
			if commit := c.commit(ctx, name); commit != "" {
				return name, commit, nil
			}
		}
		return "", "", &run.Refusal{Why: fmt.Sprintf("There is no branch, tag or commit called %s.", given), Cure: "Check --base, or fetch it first."}
	}
	heads, err := c.git(ctx, "for-each-ref", "--format=%(symref)", "refs/remotes/*/HEAD")
	if err != nil {
		return "", "", err
	}
	refs := append([]string{"refs/remotes/origin/HEAD"}, strings.Fields(heads)...)
	for _, ref := range append(refs, "refs/heads/main", "refs/heads/master", "refs/remotes/origin/main", "refs/remotes/origin/master") {
		if commit := c.commit(ctx, ref); commit != "" {
			name, err := c.git(ctx, "rev-parse", "--abbrev-ref", ref)
			return name, commit, err
		}
	}
	return "", "", &run.Refusal{Why: "There is no default branch, main or master to compare this branch with.", Cure: "Name one with --base."}
}

// goal returns the subjects of the branch's own commits, oldest first.
func (c checkout) goal(ctx context.Context, base string) (string, error) {
	return c.git(ctx, "log", "--reverse", "--no-merges", "--no-show-signature", "--max-count=50", "--format=%s", base+"..HEAD", "--")
}

// dirty reports whether tracked files have changes that are not committed.
// Untracked files do not count: landing never overwrites one.
func (c checkout) dirty(ctx context.Context) (bool, error) {
	changes, err := c.git(ctx, "status", "--porcelain", "--untracked-files=no", "--ignore-submodules")
	return changes != "", err
}

// configCommitted refuses a config that is only on disk, which the round would report as missing.
func (c checkout) configCommitted(ctx context.Context) error {
	if _, err := os.Stat(filepath.Join(c.top, config.Path)); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	listed, err := c.git(ctx, "ls-tree", "HEAD", "--", config.Path)
	if err != nil || listed != "" {
		return err
	}
	return &run.Refusal{
		Why:  config.Path + " is not committed, and a round reads only what is.",
		Cure: "Commit it, with the brief files that it names.",
	}
}
