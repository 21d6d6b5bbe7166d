package workspace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"gauntlet/internal/sandbox"
)

// A change beyond these is build output or a mistake, and GitHub refuses a file of 100 MB.
const (
	mostChangedFiles = 10_000
	mostChangedBytes = 95 << 20
)

// ErrTooLarge is a change that Snapshot will not store. It is the builder's doing.
var ErrTooLarge = errors.New("the change is larger than 10,000 files or 95 MiB")

// Snapshot stores what w now holds as a tree in the trusted repository. It leaves
// out ignored files, what set-up made, and new files at or below leftovers.
func (w *Workspace) Snapshot(ctx context.Context, leftovers ...string) (tree string, err error) {
	if err := w.list(ctx); err != nil {
		return "", err
	}
	sandbox.Tidy(w.dir.repo())
	root, err := os.OpenRoot(w.dir.repo())
	if err != nil {
		return "", err
	}
	defer root.Close()
	generated := w.generated(leftovers)
	var files, size int64
	tooLarge := func() bool { return files > mostChangedFiles || size > mostChangedBytes }
	tree, err = w.setup.project.repo.Snapshot(ctx, w.dir.repo(), w.commit, w.dir.index(), func(name string) bool {
		if generated(name) || w.rewritten(name) && w.asSetUp(root, name) {
			return true
		}
		if info, err := root.Lstat(name); err == nil {
			files, size = files+1, size+info.Size()
		}
		return tooLarge()
	})
	if err != nil {
		return "", fmt.Errorf("reading the changes in a workspace: %w", err)
	}
	if tooLarge() {
		return "", ErrTooLarge
	}
	return tree, nil
}

// Leftovers lists the outermost new files and folders that git does not ignore
// and set-up did not make. After a build, that is its un-ignored output.
func (w *Workspace) Leftovers(ctx context.Context) ([]string, error) {
	if err := w.list(ctx); err != nil {
		return nil, err
	}
	changed, err := w.setup.project.changed(ctx, w.dir, w.commit)
	if err != nil {
		return nil, fmt.Errorf("listing what was left in a workspace: %w", err)
	}
	generated, found := w.generated(nil), map[string]bool{}
	for _, name := range changed {
		if !w.files.has(name) && !generated(name) {
			found[w.files.outermostNew(name)] = true
		}
	}
	return slices.Sorted(maps.Keys(found)), nil
}

// changed lists the paths in f that differ from commit, ignored files aside. It stores nothing.
func (p *Project) changed(ctx context.Context, f folder, commit string) (names []string, err error) {
	sandbox.Tidy(f.repo())
	_, err = p.repo.Snapshot(ctx, f.repo(), commit, f.index(), func(name string) bool {
		names = append(names, strings.TrimSuffix(name, "/"))
		return true
	})
	return names, err
}

// generated returns a test for new paths at or below what set-up made, or one of extra.
func (w *Workspace) generated(extra []string) func(name string) bool {
	roots := map[string]bool{}
	for _, name := range slices.Concat(w.setup.product.Made, extra) {
		roots[name] = !w.files.dirs[name] // a folder that the commit has is everyone's
	}
	return func(name string) bool {
		for at := path.Clean(name); at != "."; at = path.Dir(at) {
			if roots[at] {
				return !w.files.has(name)
			}
		}
		return false
	}
}

// asSetUp reports whether a file that set-up rewrote is still as set-up left it.
func (w *Workspace) asSetUp(repo *os.Root, name string) bool {
	pristine, err := os.OpenRoot(w.setup.dir.repo())
	if err != nil {
		return false
	}
	defer pristine.Close()
	if info, err := repo.Stat(name); err != nil || info.Size() > mostChangedBytes {
		return false
	}
	was, wasErr := pristine.ReadFile(name)
	now, nowErr := repo.ReadFile(name)
	return wasErr == nil && nowErr == nil && bytes.Equal(was, now)
}
