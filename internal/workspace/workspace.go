package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"gauntlet/internal/sandbox"
)

// A Workspace is a private working copy with pristine set-up. Its methods that
// read files must not be called while a sandbox is running in it.
type Workspace struct {
	setup  *Setup
	dir    folder
	commit string
	files  listing
}

// New returns a fresh workspace at commit, which may be a builder's.
func (s *Setup) New(ctx context.Context, commit string) (*Workspace, error) {
	w, err := s.draw(ctx, commit)
	if err == nil {
		err = w.assemble(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("making a workspace at %.7s: %w", commit, err)
	}
	return w, nil
}

// staged is where a workspace's copy of what set-up made waits to be moved into the
// checkout. Copying it straight there could follow one of the commit's links.
const staged = "made"

// copy writes all the files of a workspace at commit. If it fails, they go with the project.
func (s *Setup) copy(ctx context.Context, commit string) (*Workspace, error) {
	dir, err := sandbox.NewDir(s.project.scratch, "")
	if err != nil {
		return nil, err
	}
	w := &Workspace{setup: s, dir: folder(dir), commit: commit}
	steps, ctx := errgroup.WithContext(ctx)
	steps.Go(func() error { return s.project.repo.Checkout(ctx, commit, w.dir.repo()) })
	steps.Go(func() error { return copyTree(ctx, s.dir.repo(), w.dir.join(staged)) })
	steps.Go(func() error { return w.copyHome(ctx) })
	if err := steps.Wait(); err != nil {
		return nil, err
	}
	return w, nil
}

// assemble moves what set-up made into the checkout.
func (w *Workspace) assemble(ctx context.Context) error {
	if len(w.setup.product.Rewrote) > 0 {
		if err := w.list(ctx); err != nil {
			return err
		}
	}
	if err := w.dir.release(ctx); err != nil {
		return err
	}
	root, err := os.OpenRoot(string(w.dir))
	if err != nil {
		return err
	}
	defer root.Close()
	return graft(root, staged, "repo", func(name string) bool { return w.rewritten(strings.TrimPrefix(name, "repo/")) })
}

// list fills in w.files. A large repository's listing is tens of megabytes, so it is made only when needed, and the set-up's is shared.
func (w *Workspace) list(ctx context.Context) (err error) {
	if w.commit == w.setup.commit {
		w.files = w.setup.files
	} else if w.files.files == nil {
		w.files, err = listCommit(ctx, w.setup.project.repo, w.commit)
	}
	return err
}

// rewritten reports whether set-up changed the very version of a file that this commit has.
func (w *Workspace) rewritten(name string) bool {
	blob, ok := w.setup.product.Rewrote[name]
	return ok && blob == w.files.files[name].Blob
}

// Spec returns a sandbox for building, testing or serving in w. The caller adds the command.
func (w *Workspace) Spec() sandbox.Spec {
	p := w.setup.project
	spec := p.spec(w.dir)
	spec.Network = sandbox.Network{Hosts: p.cfg.Network}
	for _, service := range p.cfg.Services {
		spec.Services = append(spec.Services, sandbox.Service{Start: service.Start, Port: service.Port, Dir: p.cfg.Dir})
	}
	return spec
}

// Fork returns a copy of w as it is now, so that two sandboxes can run at once.
func (w *Workspace) Fork(ctx context.Context) (*Workspace, error) {
	dir, err := sandbox.NewDir(w.setup.project.scratch, "")
	if err == nil {
		sandbox.Tidy(string(w.dir))
		err = copyTree(ctx, string(w.dir), dir)
	}
	if err != nil {
		return nil, fmt.Errorf("copying a workspace: %w", err)
	}
	fork := *w
	fork.dir = folder(dir)
	return &fork, nil
}

// ErrNoFolder says that a path is not a folder inside the working tree.
var ErrNoFolder = errors.New("there is no such folder in the repository")

// Extract copies a folder of the working tree out of every sandbox's reach, and
// opens the copy. It can be read while w is in use, until w is closed.
func (w *Workspace) Extract(ctx context.Context, name string) (*os.Root, error) {
	repo, err := os.OpenRoot(w.dir.repo())
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	if info, err := repo.Stat(filepath.Clean(name)); err != nil || !info.IsDir() {
		return nil, ErrNoFolder
	}
	dir, err := sandbox.NewDir(string(w.dir), "")
	if err != nil {
		return nil, err
	}
	// The root has just shown that any link on the way stays inside.
	original, copied := filepath.Join(w.dir.repo(), name)+"/.", filepath.Join(dir, "copy")
	sandbox.Tidy(original)
	if err := copyTree(ctx, original, copied); err != nil {
		return nil, err
	}
	return os.OpenRoot(copied)
}

// Close deletes w in the background. [Project.Close] waits, and reports what could not be deleted.
func (w *Workspace) Close() {
	w.setup.project.background.Go(func() { _ = sandbox.Remove(string(w.dir)) })
}
