package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
)

// NewDir makes a folder in parent that only Gauntlet's user can enter, as
// every folder that holds a sandbox's files must be. The path is absolute.
func NewDir(parent, prefix string) (string, error) {
	if parent == "" {
		parent = os.TempDir()
	}
	parent, err := filepath.Abs(parent)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return "", err
	}
	return os.MkdirTemp(parent, prefix)
}

// Remove deletes a folder that a sandbox wrote to, read-only parts included.
func Remove(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	Tidy(dir)
	return os.RemoveAll(dir)
}

// Tidy makes a folder that a sandbox wrote to safe to read: it gives the owner
// back its access to everything, and deletes pipes and sockets, on which a reader
// would wait for ever. Whatever it cannot mend, the reader reports.
func Tidy(dir string) {
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		return
	}
	_ = os.Chmod(dir, 0o700)
	walk(dir, func(root *os.Root, name string, entry fs.DirEntry) {
		var needs fs.FileMode
		switch entry.Type() {
		case fs.ModeDir:
			needs = 0o700
		case 0: // a regular file
			needs = 0o400
		case fs.ModeNamedPipe, fs.ModeSocket:
			_ = root.Remove(name)
		}
		if info, err := entry.Info(); err == nil && info.Mode()&needs != needs {
			_ = root.Chmod(name, info.Mode().Perm()|needs)
		}
	})
}

// Size adds up the files below dir. Each counts for a block at least, so that empty ones are not free.
func Size(dir string) (total int64) {
	walk(dir, func(_ *os.Root, _ string, entry fs.DirEntry) {
		if info, err := entry.Info(); err == nil {
			total += max(info.Size(), 4096)
		}
	})
	return total
}

// walk visits what can be read below dir, parents first, and follows no link out of it.
func walk(dir string, visit func(root *os.Root, name string, entry fs.DirEntry)) {
	if root, err := os.OpenRoot(dir); err == nil {
		descend(root, visit)
		_ = root.Close()
	}
}

// descend is not fs.WalkDir because that skips names that are not UTF-8.
func descend(root *os.Root, visit func(root *os.Root, name string, entry fs.DirEntry)) {
	entries, _ := fs.ReadDir(root.FS(), ".")
	for _, entry := range entries {
		visit(root, entry.Name(), entry)
		if !entry.IsDir() {
			continue
		}
		if sub, err := root.OpenRoot(entry.Name()); err == nil {
			descend(sub, visit)
			_ = sub.Close()
		}
	}
}
