package loop

import (
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"gauntlet/internal/judge"
	"gauntlet/internal/run"
)

// A round is the work of the latest round, done under the lock.
type round struct {
	*desk
	*rules
	kit
	// diff is the pull request's own, if preflight has read it.
	diff *judge.Diff
	// began is when the time budget started to run, moved on by any time spent interrupted.
	began time.Time

	// saves are the pushes that run beside the next free step.
	saves sync.WaitGroup
	// measuring holds the one measurement of each tree, under way or done.
	measuring sync.Map
}

// play takes the round from wherever it stands to its end.
func (r *round) play(ctx context.Context) error {
	defer r.saves.Wait()
	defer r.kit.close()
	if err := r.unpack(ctx); err != nil {
		return err
	}
	if err := r.hire(ctx); err != nil {
		return err
	}
	rd := r.now()
	planned := rd.Step != run.StepBaseline && rd.Step != run.StepPlan
	if !planned {
		if err := r.baseline(ctx); err != nil {
			return err
		}
	}
	r.began = time.Now().Add(-rd.Worked)
	if !planned {
		if ok, err := r.plan(ctx); err != nil {
			return err
		} else if !ok {
			return r.land(ctx, false)
		}
	}
	if err := r.build(ctx); err != nil {
		return err
	}
	if err := r.integrate(ctx); err != nil {
		return err
	}
	return r.land(ctx, false)
}

// now returns a copy of the round as it stands.
func (r *round) now() run.Round {
	record := r.snapshot()
	return *record.Round()
}

func (r *round) step(s run.Step) {
	r.edit(func(_ *run.Run, rd *run.Round) { rd.Step = s })
}

func (r *round) note(kind run.NoteKind, text string) {
	r.edit(func(_ *run.Run, rd *run.Round) { rd.Note(kind, text) })
}

// build settles every pending piece. Each moves at its own pace, and waits only for those it comes after.
func (r *round) build(ctx context.Context) error {
	pieces := r.now().Pieces
	if slices.ContainsFunc(pieces, func(p run.Piece) bool { return p.State == run.Pending }) {
		r.step(run.StepBuild)
	}
	settled := map[string]chan struct{}{}
	for _, p := range pieces {
		settled[p.ID] = make(chan struct{})
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, p := range pieces {
		group.Go(func() error {
			for _, id := range p.After {
				select {
				case <-settled[id]:
				case <-ctx.Done():
					return context.Cause(ctx)
				}
			}
			if p.State == run.Pending {
				if err := r.piece(ctx, p); err != nil {
					return err
				}
			}
			close(settled[p.ID])
			return nil
		})
	}
	return group.Wait()
}
