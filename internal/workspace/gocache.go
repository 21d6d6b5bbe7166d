package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"gauntlet/internal/sandbox"
)

// goCache is Go's build cache, in a home. Starting without one means compiling
// the standard library again in every workspace, and set-up rarely fills it.
const goCache = ".gocache"

// KeepBuildCache gives later workspaces the Go build cache that w has filled.
// It does so once for a set-up, and only from the commit that was set up:
// nothing a builder wrote may reach another workspace.
func (w *Workspace) KeepBuildCache(ctx context.Context) error {
	filled, kept := filepath.Join(w.dir.home(), goCache), w.setup.dir.join(goCache)
	if w.commit != w.setup.commit || !isDir(filled) || isDir(kept) {
		return nil
	}
	aside, err := sandbox.NewDir(string(w.setup.dir), "")
	if err != nil {
		return err
	}
	defer sandbox.Remove(aside) //nolint:errcheck // it goes with the set-up otherwise
	if err := copyTree(ctx, filled, aside); err != nil {
		return err
	}
	root, err := os.OpenRoot(aside)
	if err != nil {
		return err
	}
	defer root.Close()
	// This is what go clean -testcache does. Gates must run their tests, not recall them.
	const expiry = "testexpire.txt"
	if err := errors.Join(root.RemoveAll(expiry), root.WriteFile(expiry, fmt.Appendln(nil, time.Now().UnixNano()), 0o600)); err != nil {
		return err
	}
	if err := os.Rename(aside, kept); !errors.Is(err, os.ErrExist) {
		return err
	}
	return nil
}

func (w *Workspace) copyHome(ctx context.Context) error {
	if err := copyTree(ctx, w.setup.dir.home(), w.dir.home()); err != nil {
		return err
	}
	kept, own := w.setup.dir.join(goCache), filepath.Join(w.dir.home(), goCache)
	if !isDir(kept) {
		return nil
	}
	if err := sandbox.Remove(own); err != nil {
		return err
	}
	return copyTree(ctx, kept, own)
}

// isDir is false for a link to a folder.
func isDir(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}
