package git

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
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
	var edited []string
	for f := fields(changed); len(f) >= 2; f = f[2:] {
		switch status, path := f[0], f[1]; {
		case status == "M":
			edited = append(edited, path)
		case skip(path):
		case status == "D":
			entries.WriteString(removal(path))
		default:
			files.WriteString(path + "\x00")
		}
	}
	if edited, err = work.touched(ctx, c, edited, own+"-files"); err != nil {
		return "", err
	}
	for _, path := range slices.DeleteFunc(edited, skip) {
		files.WriteString(path + "\x00")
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

// touched returns those of paths that differ from a fresh checkout of them, which it makes in scratch. Git alone would
// also name a file that was committed with other line endings than its attributes ask for, as gradlew.bat often is.
func (r *Repo) touched(ctx context.Context, c call, paths []string, scratch string) ([]string, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	defer os.RemoveAll(scratch)
	c.stdin = strings.NewReader(strings.Join(paths, "\x00"))
	if _, err := r.run(ctx, c, "checkout-index", "--prefix="+scratch+"/", "-z", "--stdin"); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(paths, func(path string) bool {
		fresh := fingerprint(scratch, path)
		return fresh != "" && fresh == fingerprint(r.Dir, path)
	}), nil
}

// fingerprint sums up an ordinary file's bytes, and whether it can be run. For anything else, or anything huge, it is "".
func fingerprint(dir, path string) string {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return ""
	}
	defer root.Close()
	info, err := root.Lstat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > MaxRead {
		return ""
	}
	data, err := root.ReadFile(path)
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%x %o", sha256.Sum256(data), info.Mode()&0o100)
}
