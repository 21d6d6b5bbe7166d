package loop

import (
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"gauntlet/internal/judge"
	"gauntlet/internal/memo"
	"gauntlet/internal/run"
)

// A round is the work of the latest round, done under the lock.
type round struct {
	*desk
	*rules
	// diff is the pull request's own, if preflight has read it.
	diff *judge.Diff
	// asked is the land command that reopened the round. It counts as obeyed only with its outcome, so a crash repeats it.
	asked run.Command
	// head is the commit that the round began from, and started is the date on all its commits.
	head    string
	mark    run.Mark
	started time.Time
	// opened is when work on the round began, and began when its time budget did, both moved on by any interruption.
	opened, began time.Time

	ahead *lookahead
	// saves are the pushes that run beside the next free step.
	saves sync.WaitGroup
	// measuring holds the one measurement of each tree, under way or done.
	measuring memo.Map[string, struct{}]
	// laid holds each piece as it was committed on each parent.
	laid memo.Map[[3]string, layer]
}

// newRound takes up the latest round of the desk's run.
func (d *desk) newRound(rules *rules) *round {
	record := d.snapshot()
	rd := record.Round()
	opened := time.Now().Add(-rd.Worked)
	return &round{desk: d, rules: rules, head: rd.Head.Commit, mark: record.Mark(), started: rd.Started, opened: opened, began: opened.Add(rd.Prepared)}
}

// edit also keeps the round's time.
func (r *round) edit(change func(*run.Run, *run.Round)) {
	r.desk.edit(func(record *run.Run, rd *run.Round) {
		if rd.Step != run.StepDone {
			rd.Worked = time.Since(r.opened)
		}
		change(record, rd)
	})
}

// play takes the round from wherever it stands to its end.
func (r *round) play(ctx context.Context) error {
	defer r.saves.Wait()
	if err := r.unpack(ctx); err != nil {
		return err
	}
	if err := r.hire(ctx); err != nil {
		return err
	}
	r.ahead = newLookahead(ctx)
	defer r.ahead.stop()
	switch r.now().Step {
	case run.StepBaseline:
		r.exportAhead(r.head)
		if err := r.baseline(ctx); err != nil {
			return err
		}
		r.began = time.Now()
		r.edit(func(_ *run.Run, rd *run.Round) { rd.Step, rd.Prepared = run.StepPlan, rd.Worked })
		fallthrough
	case run.StepPlan:
		r.cloneAhead()
		if ok, err := r.plan(ctx); err != nil {
			return err
		} else if !ok {
			break
		}
		fallthrough
	case run.StepBuild, run.StepIntegrate:
		if err := r.build(ctx); err != nil {
			return err
		}
		if err := r.integrate(ctx); err != nil {
			return err
		}
	}
	return r.land(ctx)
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
