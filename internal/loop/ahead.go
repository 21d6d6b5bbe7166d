package loop

import (
	"context"
	"sync"

	"gauntlet/internal/run"
	"gauntlet/internal/workspace"
)

// A lookahead does free work that the round will probably need, while agents think.
// Nothing depends on it: whoever needs the work finds it done or under way, or does it.
type lookahead struct {
	ctx     context.Context
	cancel  context.CancelFunc
	working sync.WaitGroup

	mu sync.Mutex
	// hopeful are the attempts that have passed their gates, by piece.
	hopeful map[string]run.Attempt
}

func newLookahead(ctx context.Context) *lookahead {
	a := &lookahead{hopeful: map[string]run.Attempt{}}
	a.ctx, a.cancel = context.WithCancel(ctx)
	return a
}

// stop ends whatever turned out not to be needed.
func (a *lookahead) stop() {
	a.cancel()
	a.working.Wait()
}

// exportAhead readies the tree that a lead or a critic is about to read.
func (r *round) exportAhead(commit string) {
	r.ahead.working.Go(func() { _, _ = r.project.ReadOnly(r.ahead.ctx, commit, r.head) })
}

// cloneAhead readies builders' workspaces while the lead plans.
func (r *round) cloneAhead() {
	r.ahead.working.Go(func() {
		if setup, err := r.setup(r.ahead.ctx, r.head); err == nil {
			for range r.Pieces {
				setup.Prepare(r.ahead.ctx)
			}
		}
	})
}

// workspace returns a builder's workspace at commit, and readies what its work will be measured with.
func (r *round) workspace(ctx context.Context, commit string) (*workspace.Workspace, error) {
	setup, err := r.setup(ctx, r.head)
	if err != nil {
		return nil, err
	}
	defer r.gates.Prepare(r.ahead.ctx, setup)
	return setup.New(ctx, commit)
}

// combineAhead notes that a has passed its gates. Once that is true of every piece still
// in the running, it measures them together while their critics are still reading.
func (r *round) combineAhead(piece string, a run.Attempt) {
	r.ahead.mu.Lock()
	defer r.ahead.mu.Unlock()
	r.ahead.hopeful[piece] = a
	rd := r.now()
	pieces := rd.In(run.Pending, run.Accepted)
	for i, p := range pieces {
		if attempt, ok := r.ahead.hopeful[p.ID]; ok {
			pieces[i].Attempts = []run.Attempt{attempt}
		} else if p.State == run.Pending {
			return
		}
	}
	ctx := r.ahead.ctx
	r.ahead.working.Go(func() {
		stacked, err := r.stack(ctx, r.head, pieces)
		if err != nil {
			return
		}
		if rev, err := r.rev(ctx, stacked.tip); err == nil && r.measure(ctx, rev, r.head) == nil {
			r.exportAhead(stacked.tip)
		}
	})
}
