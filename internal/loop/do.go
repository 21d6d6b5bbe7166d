package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"gauntlet/internal/run"
	"gauntlet/internal/wait"
	"gauntlet/internal/workbench"
)

// Do carries out c, and for start and continue returns when the round is over and reported.
//
// A *run.Refusal is to be shown to whoever asked; the Result still has the
// record. A *workbench.Busy comes from a command that was carried out
// before, while someone else holds the lock: ask again later.
// If ctx ends, the round is saved and its lock released, ready to be resumed.
func (l *Loop) Do(ctx context.Context, c run.Command) (Result, error) {
	store, err := workbench.Open(ctx, l.Operator, l.Target.Remote)
	if err != nil {
		return Result{}, err
	}
	defer store.Close()
	d := &desk{Loop: l, bench: store.For(l.Target.Subject)}
	defer d.kit.close()
	patience := time.Now().Add(reportTime + l.Operator.LockLease) // The holder may die on the way.
	for {
		if err := d.load(ctx); err != nil {
			return Result{}, err
		}
		said, err := d.carryOut(ctx, c)
		var busy *workbench.Busy
		switch locked := errors.As(err, &busy); {
		case errors.Is(err, workbench.ErrMoved):
			continue // Someone else wrote first. Decide again on what they wrote.
		case !locked || d.run.Repeats(c):
		case d.run.Number > 0 && !d.run.Reported && time.Now().Before(patience):
			// The holder is posting its report, or has just begun a round that will answer for this command.
			if err := wait.For(ctx, d.pollTime()/4); err != nil {
				return Result{}, err
			}
			continue
		default:
			err = lockedOut(busy)
		}
		return Result{Record: d.record(), Said: said}, err
	}
}

// reportTime is how long a command waits for the last round's report to be posted and the lock let go.
const reportTime = 2 * time.Minute

func lockedOut(busy *workbench.Busy) *run.Refusal {
	return &run.Refusal{Why: fmt.Sprintf("The branch is locked by %s.", busy.Holder), Cure: "Ask again when that is done. A lock whose holder has died lapses within minutes."}
}

func (d *desk) carryOut(ctx context.Context, c run.Command) (said string, err error) {
	r := &d.run
	switch {
	case r.Repeats(c) && r.Owed(c) != nil:
		return "", cmp.Or[error](d.catchUp(ctx, c), r.Owed(c))
	case c.Verb.Buys() && r.Repeats(c):
		return "", d.resume(ctx, c)
	case r.Repeats(c):
		return "", d.catchUp(ctx, c)
	case c.Verb == run.Continue && d.interrupted():
		return "", d.resume(ctx, c)
	case c.Verb == run.Close:
		return "", d.close(ctx, c)
	}
	if refusal := r.Admit(c); refusal != nil {
		if d.interrupted() {
			refusal = &run.Refusal{Why: fmt.Sprintf("Round %d was interrupted.", len(r.Rounds)), Cure: "Resume it, or stop it.", Try: run.Continue}
		}
		if err := d.catchUp(ctx, c); err != nil {
			return "", err
		}
		return "", refusal
	}
	switch c.Verb {
	case run.Start, run.Continue:
		return "", d.begin(ctx, c)
	case run.Stop:
		return d.stop(ctx, c)
	case run.Land:
		return d.land(ctx, c)
	case run.Undo:
		return d.undo(ctx, c)
	case run.Dismiss:
		return d.dismiss(ctx, c)
	case run.Show:
		// A holder that was killed could not say so.
		r.Round().Interrupted = d.interrupted()
		return "", d.catchUp(ctx, c)
	}
	return "", fmt.Errorf("there is no command %q", c.Verb)
}

// interrupted reports whether a round is unfinished with nobody at work on it.
func (d *desk) interrupted() bool { return d.run.State == run.Running && d.bench.Busy() == nil }

func (l *Loop) log() *slog.Logger {
	if l.Log == nil {
		return slog.New(slog.DiscardHandler)
	}
	return l.Log
}

// pollTime is how often to look at the remote for what others have done.
func (l *Loop) pollTime() time.Duration {
	if l.Target.Remote.Local() {
		return 500 * time.Millisecond
	}
	return 2 * time.Second
}
