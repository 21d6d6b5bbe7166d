package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// EmptyTree is the tree with nothing in it, which every repository has.
const EmptyTree = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"

// Commit makes a commit by Gauntlet. The same arguments give the same commit, so repeating it is harmless.
func (r *Repo) Commit(ctx context.Context, tree, parent, message string, at time.Time) (string, error) {
	c := call{stdin: strings.NewReader(message)}
	for _, who := range []string{"AUTHOR", "COMMITTER"} {
		c.env = append(c.env, "GIT_"+who+"_NAME=Gauntlet", "GIT_"+who+"_EMAIL=gauntlet@noreply.invalid",
			fmt.Sprintf("GIT_%s_DATE=@%d +0000", who, at.Unix()))
	}
	args := []string{"commit-tree", tree}
	if parent != "" {
		args = append(args, "-p", parent)
	}
	commit, err := r.run(ctx, c, args...)
	if err == nil {
		r.trees.Store(commit, tree)
	}
	return commit, err
}

// Without returns the tree of commit with paths removed.
func (r *Repo) Without(ctx context.Context, commit string, paths []string) (string, error) {
	var entries strings.Builder
	for _, path := range paths {
		entries.WriteString(removal(path))
	}
	return r.amend(ctx, commit, entries.String())
}

// removal is the index entry that removes path.
func removal(path string) string { return "0 " + EmptyTree + "\t" + path + "\x00" }

// amend returns the tree of base with entries, as update-index --index-info reads them, written over it.
func (r *Repo) amend(ctx context.Context, base, entries string) (tree string, err error) {
	err = r.withIndex(ctx, base, func(c call) error {
		c.stdin = strings.NewReader(entries)
		if _, err := r.run(ctx, c, "update-index", "-z", "--index-info"); err != nil {
			return err
		}
		tree, err = r.run(ctx, c, "write-tree")
		return err
	})
	return tree, err
}

// Pick returns a commit that holds only the given paths of commit.
func (r *Repo) Pick(ctx context.Context, commit string, paths []string) (string, error) {
	entries, err := r.Run(ctx, append([]string{"ls-tree", "-r", "-z", commit, "--"}, paths...)...)
	if err != nil {
		return "", err
	}
	tree, err := r.amend(ctx, EmptyTree, entries)
	if err != nil {
		return "", err
	}
	return r.Commit(ctx, tree, "", "Part of "+commit, time.Unix(0, 0))
}

// ErrConflict is a change that does not fit where it is being replayed.
var ErrConflict = errors.New("the changes conflict")

// Replay returns the tree of onto with the change from one commit to another made in it.
func (r *Repo) Replay(ctx context.Context, onto, from, to string) (tree string, err error) {
	if onto == from {
		return r.Tree(ctx, to)
	}
	patch, err := r.Patch(ctx, from, to)
	if errors.Is(err, ErrTooLarge) {
		return "", fmt.Errorf("%w: %w", ErrConflict, err)
	} else if err != nil {
		return "", err
	}
	if len(patch) == 0 {
		return r.Tree(ctx, onto)
	}
	err = r.withIndex(ctx, onto, func(c call) error {
		c.stdin = bytes.NewReader(patch)
		_, err := r.run(ctx, c, "apply", "--cached", "--3way", "--whitespace=nowarn")
		if exited(err, 1) || exited(err, 128) && strings.Contains(err.Error(), "both a file and as a directory") {
			return ErrConflict
		} else if err != nil {
			return err
		}
		tree, err = r.run(ctx, c, "write-tree")
		return err
	})
	return tree, err
}

// withIndex gives use a private index that holds tree.
func (r *Repo) withIndex(ctx context.Context, tree string, use func(call) error) error {
	dir, err := os.MkdirTemp(r.Dir, "index-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	c := call{env: []string{"GIT_INDEX_FILE=" + filepath.Join(dir, "index")}}
	if _, err := r.run(ctx, c, "read-tree", tree); err != nil {
		return err
	}
	return use(c)
}
