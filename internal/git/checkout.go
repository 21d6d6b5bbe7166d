package git

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// Checkout makes dir a shared clone of r at commit, with no refs, remote or hooks of r's.
// Once anyone else has written there, its .git must not be trusted.
func (r *Repo) Checkout(ctx context.Context, commit, dir string) error {
	if _, err := r.Run(ctx, "init", "--quiet", "--template=", "--initial-branch=work", dir); err != nil {
		return err
	}
	// This is what clone --shared does, less the refs, which name other people's work.
	if err := os.WriteFile(filepath.Join(dir, ".git", "objects", "info", "alternates"), []byte(r.Objects()+"\n"), 0o644); err != nil {
		return err
	}
	if shallow, err := os.ReadFile(filepath.Join(r.Dir, "shallow")); err == nil {
		if err := os.WriteFile(filepath.Join(dir, ".git", "shallow"), shallow, 0o644); err != nil {
			return err
		}
	}
	return r.Switch(ctx, commit, dir)
}

// Switch moves a checkout that nobody else has written to on to commit. See [Repo.SameAttributes].
func (r *Repo) Switch(ctx context.Context, commit, dir string) error {
	// Forced, because git takes a file for changed if it was committed with other line endings than its attributes ask for.
	_, err := (&Repo{Dir: dir}).Run(ctx, "checkout", "--quiet", "--force", "-B", "work", commit)
	return err
}

// Export writes the files of commit to dir, with no .git.
func (r *Repo) Export(ctx context.Context, commit, dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return r.writeFiles(ctx, commit, dir, "checkout-index", "--all", "--force")
}

// ExportChanges turns dir, an export of from, into one of to. A file that differs is
// replaced and never written to, so it may be a hard link. See [Repo.SameAttributes].
func (r *Repo) ExportChanges(ctx context.Context, from, to, dir string) error {
	return r.writeFiles(ctx, from, dir, "read-tree", "--reset", "-u", from, to)
}

func (r *Repo) writeFiles(ctx context.Context, commit, dir string, args ...string) error {
	return r.withIndex(ctx, commit, func(c call) error {
		c.env = append(c.env, "GIT_DIR="+r.Dir, "GIT_WORK_TREE="+dir)
		_, err := (&Repo{Dir: dir}).run(ctx, c, args...)
		return err
	})
}

// SameAttributes reports whether a file that two commits share is sure to be checked out alike in both.
// If not, writing only what differs between them could leave it with the wrong line endings.
func (r *Repo) SameAttributes(ctx context.Context, a, b string) bool {
	out, err := r.Run(ctx, "diff-tree", "-r", "-z", "--name-only", "--no-renames", a, b)
	return err == nil && !slices.ContainsFunc(fields(out), func(name string) bool { return path.Base(name) == ".gitattributes" })
}
