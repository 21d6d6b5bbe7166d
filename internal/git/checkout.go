package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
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
	_, err := (&Repo{Dir: dir}).Run(ctx, "checkout", "--quiet", "-B", "work", commit)
	return err
}

// Export writes the files of commit to dir, with no .git.
func (r *Repo) Export(ctx context.Context, commit, dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return r.withIndex(ctx, commit, func(c call) error {
		c.env = append(c.env, "GIT_DIR="+r.Dir, "GIT_WORK_TREE="+dir)
		_, err := (&Repo{Dir: dir}).run(ctx, c, "checkout-index", "--all", "--force")
		return err
	})
}

// Snapshot stores in r the tree that dir, once a checkout of commit, now holds.
// It leaves out ignored files, and any path for which skip reports true.
//
// Nothing in dir is trusted. Its .git is not read, and only plumbing runs: git add
// would run git status inside a submodule, under a config that anyone could write.
func (r *Repo) Snapshot(ctx context.Context, dir, commit string, skip func(path string) bool) (tree string, err error) {
	work := &Repo{Dir: dir}
	err = r.withIndex(ctx, commit, func(c call) error {
		c.env = append(c.env, "GIT_DIR="+r.Dir, "GIT_WORK_TREE="+dir)
		if _, err := work.run(ctx, c, "update-index", "-q", "--ignore-submodules", "--refresh"); err != nil {
			return err
		}
		changed, err := work.run(ctx, c, "diff-files", "-z", "--name-status", "--ignore-submodules=dirty")
		if err != nil {
			return err
		}
		added, err := work.run(ctx, c, "ls-files", "-z", "--others", "--exclude-standard")
		if err != nil {
			return err
		}
		var entries, files strings.Builder
		for f := fields(changed); len(f) >= 2; f = f[2:] {
			switch status, path := f[0], f[1]; {
			case skip(path):
			case status == "D":
				entries.WriteString(removal(path))
			default:
				files.WriteString(path + "\x00")
			}
		}
		for _, path := range slices.DeleteFunc(fields(added), skip) {
			if nested, ok := strings.CutSuffix(path, "/"); ok {
				// A nested repository is recorded as a submodule, whatever it holds, for the caller to reject.
				entries.WriteString(ModeSubmodule + " " + commit + "\t" + nested + "\x00")
			} else {
				files.WriteString(path + "\x00")
			}
		}
		c.stdin = strings.NewReader(entries.String())
		if _, err := work.run(ctx, c, "update-index", "-z", "--index-info"); err != nil {
			return err
		}
		c.stdin = strings.NewReader(files.String())
		if _, err := work.run(ctx, c, "update-index", "-z", "--add", "--replace", "--stdin"); err != nil {
			return err
		}
		tree, err = work.run(ctx, c, "write-tree")
		return err
	})
	return tree, err
}
