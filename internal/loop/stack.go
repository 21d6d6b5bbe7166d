package loop

import (
	"context"
	"fmt"

	"gauntlet/internal/report"
	"gauntlet/internal/run"
)

// A stack is pieces committed one on another.
type stack struct {
	tip string
	// layers are the pieces that changed something, from the bottom up.
	layers []layer
}

type layer struct{ piece, tree, message, commit string }

// stack commits each of pieces on onto in turn. The same pieces on the same commit give the same commits.
func (r *round) stack(ctx context.Context, onto string, pieces []run.Piece) (stack, error) {
	s := stack{tip: onto}
	for _, p := range pieces {
		if !p.Last().Changes() {
			continue
		}
		l, err := r.lay(ctx, s.tip, p)
		if err != nil {
			return s, err
		}
		if l.commit != "" {
			s.tip, s.layers = l.commit, append(s.layers, l)
		}
	}
	return s, nil
}

// lay commits p's work on onto. If someone has made the same change there already, the layer has no commit.
func (r *round) lay(ctx context.Context, onto string, p run.Piece) (layer, error) {
	repo, work := r.bench.Repo, p.Last()
	return r.laid.Do([3]string{onto, p.ID, work.Work.Commit}, func() (l layer, err error) {
		l = layer{piece: p.ID, message: fmt.Sprintf("%s\n\nGauntlet-Piece: %s-%s\n", report.Plain(p.Title), r.mark, p.ID)}
		if l.tree, err = repo.Replay(ctx, onto, work.Start.Commit, work.Work.Commit); err != nil {
			return l, err
		}
		below, err := repo.Tree(ctx, onto)
		if err == nil && l.tree != below {
			l.commit, err = repo.Commit(ctx, l.tree, onto, l.message, r.started)
		}
		return l, err
	})
}
