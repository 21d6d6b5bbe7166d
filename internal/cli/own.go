package cli

import (
	"crypto/rand"
	"os"
	"path/filepath"
)

// ownFolder is where Gauntlet writes in a checkout. It ignores itself.
const ownFolder = ".gauntlet"

// openOwn makes and opens a folder within Gauntlet's own, under top. A branch can
// commit a link in its place, which must not lead our writes out of the checkout.
func openOwn(top, name string) (*os.Root, error) {
	root, err := os.OpenRoot(top)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if err := replace(root, filepath.Join(ownFolder, ".gitignore"), []byte("*\n")); err != nil {
		return nil, err
	}
	name = filepath.Join(ownFolder, name)
	if err := root.MkdirAll(name, 0o755); err != nil {
		return nil, err
	}
	return root.OpenRoot(name)
}

// replace writes a file whole or not at all, since a browser may be reloading it.
func replace(root *os.Root, name string, data []byte) error {
	if old, err := root.ReadFile(name); err == nil && string(old) == string(data) {
		return nil
	}
	if err := root.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	aside := name + "." + rand.Text()
	if err := root.WriteFile(aside, data, 0o644); err != nil {
		return err
	}
	return root.Rename(aside, name)
}
