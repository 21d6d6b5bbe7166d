package workspace

import (
	"context"
	"fmt"

	"gauntlet/internal/sandbox"
)

// ReadOnly returns a folder with the files of commit and no .git, which the lead and critics
// can share. It must only be mounted read-only, and lasts until Close. Files that are the
// same in the commit near, which may be commit itself, are hard links to those of near's folder.
func (p *Project) ReadOnly(ctx context.Context, commit, near string) (string, error) {
	return p.exports.Do(commit, func() (string, error) {
		dir, err := sandbox.NewDir(p.scratch, "")
		if err == nil {
			err = p.export(ctx, commit, near, dir)
		}
		if err != nil {
			return "", fmt.Errorf("exporting %.7s: %w", commit, err)
		}
		return dir, nil
	})
}

func (p *Project) export(ctx context.Context, commit, near, dir string) error {
	if commit == near || !p.repo.SameAttributes(ctx, near, commit) {
		return p.repo.Export(ctx, commit, dir)
	}
	original, err := p.ReadOnly(ctx, near, near)
	if err != nil {
		return err
	}
	if err := cp(ctx, "--link", original, dir); err != nil {
		return err
	}
	return p.repo.ExportChanges(ctx, near, commit, dir)
}
