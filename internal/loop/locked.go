package loop

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"gauntlet/internal/git"
	"gauntlet/internal/run"
	"gauntlet/internal/wait"
	"gauntlet/internal/workbench"
)

// underLock stores next and takes the lock in one push, does work, reports and lets go.
// Whatever becomes of work, what it finished is saved and the lock is released.
func (d *desk) underLock(ctx context.Context, next run.Run, work func(context.Context) error, refs ...git.Update) error {
	if err := d.put(ctx, &next, workbench.Take, refs...); err != nil {
		return err
	}
	held, letGo := d.bench.Keep(ctx)
	defer letGo()
	working, interrupt := context.WithCancelCause(held)
	defer interrupt(nil)
	d.interrupt = interrupt
	d.edit(func(r *run.Run, _ *run.Round) { *r = next })

	var err error
	if work != nil {
		var watching sync.WaitGroup
		watching.Go(func() { d.watch(working) })
		if err = work(working); err != nil && working.Err() != nil {
			err = context.Cause(working)
		}
		interrupt(nil)
		watching.Wait()
	}
	if errors.Is(err, errHalted) {
		err = nil
	}
	if errors.Is(err, workbench.ErrLost) {
		return err
	}
	if failure := d.finish(held); failure != nil {
		return failure
	}
	return err
}

// watch looks out for a stop or a dismissal, which others write without the lock.
func (d *desk) watch(ctx context.Context) {
	for wait.For(ctx, d.pollTime()) == nil {
		moved, err := d.bench.Moved(ctx)
		if moved {
			d.saving.Lock()
			err = d.absorb(ctx)
			d.saving.Unlock()
		}
		if err != nil && ctx.Err() == nil {
			d.log().Warn("looking for a stop", "error", err)
		}
	}
}

const lastWords = 2 * time.Second

// finish reports the record and releases the lock.
func (d *desk) finish(ctx context.Context) error {
	for {
		var unreported error
		if err := d.save(ctx); err != nil {
			return err
		}
		record := d.record()
		if record.Reason == run.ReasonClosed {
			unreported = d.tidy(ctx)
		}
		if record.State == run.Running {
			record.Round().Interrupted = true
			// Whoever interrupted us will not wait long, and the record matters more than the telling.
			hurried, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastWords)
			_ = d.report(hurried, record)
			cancel()
		} else if unreported == nil {
			unreported = d.report(ctx, record)
			record.Reported = unreported == nil
		}
		err := d.put(ctx, &record.Run, workbench.Release)
		if errors.Is(err, workbench.ErrMoved) {
			// A stop or a dismissal came while we reported, and its author left the telling to us.
			if err = d.absorb(ctx); err == nil {
				d.unsaved = true
				continue
			}
		}
		if unreported != nil {
			return fmt.Errorf("reporting: %w", unreported)
		}
		if err != nil && !errors.Is(err, workbench.ErrLost) {
			return fmt.Errorf("releasing the lock: %w", err)
		}
		d.run = record.Run
		return nil
	}
}

func (d *desk) report(ctx context.Context, record workbench.Record) error {
	if d.Report == nil {
		return nil
	}
	// Reviews are placed by the round's diff. If its commits are gone, they can still be posted.
	if err := d.recall(ctx); err != nil {
		d.log().Warn("reporting without the round's commits", "error", err)
	}
	record.Held = d.bench.Held
	return d.Report(ctx, record)
}

// Locked runs job while holding the branch's lock for holder. If the lock is lost, job's context ends.
func (l *Loop) Locked(ctx context.Context, holder string, job func(context.Context) error) error {
	store, err := workbench.Open(ctx, l.Operator, l.Target.Remote)
	if err != nil {
		return err
	}
	defer store.Close()
	bench := store.For(l.Target.Subject)
	for err = workbench.ErrMoved; errors.Is(err, workbench.ErrMoved); {
		if _, err = bench.Look(ctx); err == nil {
			err = bench.Put(ctx, workbench.Put{Lock: workbench.Take, Holder: holder})
		}
	}
	if busy := (*workbench.Busy)(nil); errors.As(err, &busy) {
		return lockedOut(busy)
	} else if err != nil {
		return fmt.Errorf("taking the lock: %w", err)
	}
	held, letGo := bench.Keep(ctx)
	err = job(held)
	lost := errors.Is(context.Cause(held), workbench.ErrLost)
	letGo()
	if lost {
		return workbench.ErrLost
	}
	if failure := bench.Put(ctx, workbench.Put{Lock: workbench.Release}); failure != nil {
		l.log().Warn("releasing the lock, which will lapse by itself", "error", failure)
	}
	return err
}
