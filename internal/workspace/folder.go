package workspace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"

	"gauntlet/internal/git"
)

// objectsDir is where a sandbox finds the objects that its clone borrows.
const objectsDir = "/sandbox/objects"

// A folder holds a working tree, the home that goes with it, and the index that the tree was checked out with.
type folder string

func (f folder) join(name string) string { return filepath.Join(string(f), name) }
func (f folder) repo() string            { return f.join("repo") }
func (f folder) home() string            { return f.join("home") }
func (f folder) index() string           { return f.join("index") }

// release readies f's checkout for a sandbox, after which its .git cannot be trusted or used from outside.
func (f folder) release(ctx context.Context) error {
	if err := copyTree(ctx, f.join("repo/.git/index"), f.index()); err != nil {
		return err
	}
	return os.WriteFile(f.join("repo/.git/objects/info/alternates"), []byte(objectsDir+"\n"), 0o600)
}

// copyTree copies from to the new name to, links as links. Hard links would be
// quicker, but a write through one changes the original.
func copyTree(ctx context.Context, from, to string) error { return cp(ctx, "--reflink=auto", from, to) }

func cp(ctx context.Context, how, from, to string) error {
	said, err := exec.CommandContext(ctx, "cp", "-a", how, "-T", "--", from, to).CombinedOutput()
	if err != nil && ctx.Err() == nil {
		first, _, _ := bytes.Cut(said, []byte("\n"))
		return fmt.Errorf("copying files: %w: %s", err, first)
	}
	return context.Cause(ctx)
}

// graft moves what is in from into to, merging folders. A file that is there
// already stays, unless replace says otherwise. No link is followed.
func graft(root *os.Root, from, to string, replace func(name string) bool) error {
	entries, err := list(root, from)
	for _, entry := range entries {
		source, target := path.Join(from, entry.Name()), path.Join(to, entry.Name())
		switch there, missing := root.Lstat(target); {
		case missing == nil && there.IsDir() && entry.IsDir():
			err = errors.Join(err, graft(root, source, target, replace))
		case missing != nil || replace(target) && !entry.IsDir():
			err = errors.Join(err, root.Rename(source, target))
		}
	}
	return err
}

// list is fs.ReadDir for any name, UTF-8 or not.
func list(root *os.Root, dir string) ([]fs.DirEntry, error) {
	sub, err := root.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer sub.Close()
	return fs.ReadDir(sub.FS(), ".")
}

// A listing is the files of a commit, and the folders that hold them.
type listing struct {
	files map[string]git.File
	dirs  map[string]bool
}

func listCommit(ctx context.Context, repo *git.Repo, commit string) (listing, error) {
	files, err := repo.Files(ctx, commit)
	l := listing{files: make(map[string]git.File, len(files)), dirs: map[string]bool{".": true}}
	for _, f := range files {
		l.files[f.Path] = f
		for dir := path.Dir(f.Path); !l.dirs[dir]; dir = path.Dir(dir) {
			l.dirs[dir] = true
		}
	}
	return l, err
}

func (l listing) has(name string) bool {
	_, ok := l.files[name]
	return ok
}

// outermostNew returns the first folder on the way to name that the commit lacks, or else name.
func (l listing) outermostNew(name string) string {
	for !l.dirs[path.Dir(name)] {
		name = path.Dir(name)
	}
	return name
}
