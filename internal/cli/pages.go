package cli

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"

	"gauntlet/internal/report"
	"gauntlet/internal/run"
	"gauntlet/internal/workbench"
)

// A pageFolder is a readable copy of a branch's record, laid out as the record is. Deleting it loses nothing.
type pageFolder struct{ top, slug string }

func (p pageFolder) page() string { return filepath.Join(p.top, ownFolder, p.slug, report.PageFile) }

// write brings the folder up to date with rec.
func (p pageFolder) write(ctx context.Context, rec workbench.Record) error {
	root, err := openOwn(p.top, p.slug)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, picture := range rec.Pictures() {
		name := picture.File()
		if _, err := root.Stat(name); err == nil || rec.Commit == "" {
			continue
		}
		data, err := rec.File(ctx, name)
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
		if err := replace(root, name, []byte(text)); err != nil {
			return err
		}
	}
	return nil
}
