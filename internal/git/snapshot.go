package git

import (
	"context"
	"crypto/rand"
	"os"
	"slices"
	"strings"
)

// Snapshot stores in r the tree that dir, once a checkout of commit, now holds.
// It leaves out ignored files, and any path for which skip reports true. index is
// a copy, time and all, of the one that Checkout wrote: it saves reading untouched files.
//
// Nothing in dir is trusted. Its .git is not read, and only plumbing runs: git add
// would run git status inside a submodule, under a config that anyone could write.
func (r *Repo) Snapshot(ctx context.Context, dir, commit, index string, skip func(path string) bool) (string, error) {
	// Git replaces an index rather than writing to it, so a link is as good as a copy.
	own := index + "-" + rand.Text()
	if err := os.Link(index, own); err != nil {
		return "", err
	}
	defer os.Remove(own)
	work, c := &Repo{Dir: dir}, call{env: []string{"GIT_INDEX_FILE=" + own, "GIT_DIR=" + r.Dir, "GIT_WORK_TREE=" + dir}}
	if _, err := work.run(ctx, c, "update-index", "-q", "--ignore-submodules", "--refresh"); err != nil {
		return "", err
	}
	changed, err := work.run(ctx, c, "diff-files", "-z", "--name-status", "--ignore-submodules=dirty")
	if err != nil {
		return "", err
	}
	added, err := work.run(ctx, c, "ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return "", err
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
	if entries.Len()+files.Len() == 0 {
		return r.Tree(ctx, commit)
	}
	c.stdin = strings.NewReader(entries.String())
	if _, err := work.run(ctx, c, "update-index", "-z", "--index-info"); err != nil {
		return "", err
	}
	c.stdin = strings.NewReader(files.String())
	if _, err := work.run(ctx, c, "update-index", "-z", "--add", "--replace", "--stdin"); err != nil {
		return "", err
	}
	return work.run(ctx, c, "write-tree")
}
