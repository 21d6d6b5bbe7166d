package workspace

import (
	"context"
	"sync"
)

// MostSpare is how many workspaces of one set-up can be waiting for a use.
const MostSpare = 3

// Prepare starts copying the files of a workspace that will be wanted soon. Copying is
// nearly all that one costs, so New then has only to write what its commit changes.
func (s *Setup) Prepare(ctx context.Context) {
	spare := sync.OnceValue(func() *Workspace {
		w, _ := s.copy(ctx, s.commit) // New tries again, and reports
		return w
	})
	select {
	case s.spare <- spare:
		s.project.background.Go(func() { spare() })
	default:
	}
}

// draw returns a copy at commit that nothing has run in: a spare if there is one.
func (s *Setup) draw(ctx context.Context, commit string) (*Workspace, error) {
	var w *Workspace
	select {
	case spare := <-s.spare:
		w = spare()
	default:
	}
	switch repo := s.project.repo; {
	case w == nil:
		return s.copy(ctx, commit)
	case commit == w.commit:
		return w, nil
	case repo.SameAttributes(ctx, w.commit, commit):
		w.commit = commit
		return w, repo.Switch(ctx, commit, w.dir.repo())
	}
	w.Close()
	return s.copy(ctx, commit)
}
