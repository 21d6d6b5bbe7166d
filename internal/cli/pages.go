package cli

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"gauntlet/internal/report"
	"gauntlet/internal/run"
	"gauntlet/internal/workbench"
)

// ownFolder is where Gauntlet writes in a checkout. It ignores itself.
const ownFolder = ".gauntlet"

// A pageFolder is a readable copy of a branch's record, laid out as the record is. Deleting it loses nothing.
type pageFolder struct{ top, slug string }

func (p pageFolder) page() string { return filepath.Join(p.top, ownFolder, p.slug, report.PageFile) }

// write brings the folder up to date with rec.
func (p pageFolder) write(ctx context.Context, rec workbench.Record) error {
	// A branch can commit a link in the folder's place, which must not lead our writes out of the checkout.
	root, err := os.OpenRoot(p.top)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := replace(root, filepath.Join(ownFolder, ".gitignore"), []byte("*\n")); err != nil {
		return err
	}
	dir := filepath.Join(ownFolder, p.slug)
	for _, picture := range rec.Pictures() {
		name := filepath.Join(dir, picture.File())
		if _, err := root.Stat(name); err == nil || rec.Commit == "" {
			continue
		}
		data, err := rec.File(ctx, picture.File())
		if errors.Is(err, fs.ErrNotExist) {
			continue // It will be in a later commit of the record.
		}
		if err == nil {
			err = replace(root, name, data)
		}
		if err != nil {
			return err
		}
	}
	files := map[string]string{run.ProgressFile: report.Progress(&rec.Run, report.Links{}), report.PageFile: report.Page(&rec.Run)}
	for i := range rec.Rounds {
		for _, review := range rec.Reviews(&rec.Rounds[i]) {
			files[review.File()] = report.Critique(&rec.Run, review)
		}
	}
	for name, text := range files {
		if err := replace(root, filepath.Join(dir, name), []byte(text)); err != nil {
			return err
		}
	}
	return nil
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
