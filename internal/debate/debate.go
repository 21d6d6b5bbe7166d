package debate

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"gauntlet/internal/run"
	"gauntlet/internal/workbench"
)

// An Asker is who makes a request, and when.
type Asker struct {
	// ID is the same each time the request is delivered, and empty where it cannot be repeated.
	ID       string
	By, Door string
	At       time.Time
}

// Debate tests idea, or takes up its debate where that was left. If the error
// is a *run.Refusal, the record still says how far the debate has come.
func (r *Room) Debate(ctx context.Context, asker Asker, idea run.Idea) (Record, error) {
	if missing := idea.Missing(); len(missing) > 0 {
		return Record{}, &run.Refusal{
			Why:  "The idea does not give its `" + strings.Join(missing, "`, `") + "`.",
			Cure: "Nothing was spent. Add this to it, fill it in, and ask again:", Log: idea.Template(),
		}
	}
	bench, err := r.open(ctx, debates)
	if err != nil {
		return Record{}, err
	}
	defer bench.Close()
	return r.sit(ctx, bench, asker, func(ctx context.Context, d *run.Debate) error {
		err := recall(ctx, bench, d, idea)
		d.Door = asker.Door
		return err
	})
}

// recall makes d the debate of idea: the one that it has had, or else a new one.
func recall(ctx context.Context, bench *workbench.Bench, d *run.Debate, idea run.Idea) error {
	earlier, err := read(ctx, bench, ideaFile(idea.Key()))
	if earlier.Format == 0 {
		earlier = run.Debate{Format: run.DebateFormat, Idea: idea}
	}
	earlier.Obeyed = d.Obeyed
	*d = earlier
	return err
}

// A Ballot is a writer's answer to a menu.
type Ballot struct {
	Asker
	// Text is what followed "decide".
	Text string
	// Idea, if set, picks the debate. Otherwise it is the room's latest.
	Idea run.Idea
	// Saw, if set, reports whether the writer had before them the menu of the idea with this key.
	Saw func(key string) bool
}

// ErrNoDebate refuses a ballot that has no debate to go to.
var ErrNoDebate = &run.Refusal{Why: "There is no debate here yet, so there is nothing to decide.", Try: "debate"}

var (
	errUnfinished = &run.Refusal{Why: "The debate is not over, so there is nothing to decide yet.", Cure: "Wait for it or, if it was interrupted, take it up again.", Try: "debate"}
	errOtherMenu  = &run.Refusal{Why: "That does not answer the latest debate's decisions, so nothing was decided.", Cure: "Read them, then decide again."}
)

// Decide records a ballot. The one that makes the last decision has the lead write the tasks.
func (r *Room) Decide(ctx context.Context, b Ballot) (Record, error) {
	bench, err := r.open(ctx, debates)
	if err != nil {
		return Record{}, err
	}
	defer bench.Close()
	// What the writer answers is what stood before any wait for the lock.
	seen, err := look(ctx, bench)
	if err == nil && b.Idea != nil {
		err = recall(ctx, bench, &seen.Debate, b.Idea)
	}
	switch {
	case err != nil:
		return seen, err
	case len(seen.Transcript) == 0 && bench.Busy() == nil:
		return seen, ErrNoDebate
	case seen.State() == run.Debating:
		return seen, errUnfinished
	}
	return r.sit(ctx, bench, b.Asker, func(ctx context.Context, d *run.Debate) error {
		if b.Idea != nil {
			if err := recall(ctx, bench, d, b.Idea); err != nil {
				return err
			}
		}
		if key := d.Idea.Key(); key != seen.Idea.Key() || b.Saw != nil && !b.Saw(key) {
			return errOtherMenu
		}
		choices, err := run.ParseChoices(b.Text)
		if err != nil {
			return err
		}
		return d.Decide(choices, b.By, b.At)
	})
}

// sit takes the lock, makes a request's change unless it has been made, makes the calls that are then due, and reports.
func (r *Room) sit(ctx context.Context, bench *workbench.Bench, asker Asker, change func(context.Context, *run.Debate) error) (Record, error) {
	s := &sitting{Room: r, bench: bench, held: bench.Held}
	defer s.close()
	err := r.locked(ctx, bench, func(ctx context.Context) (err error) {
		if s.d, err = read(ctx, bench, run.DebateFile); err != nil {
			return err
		}
		if !slices.Contains(s.d.Obeyed, asker.ID) {
			err = s.obey(ctx, asker, change)
		}
		if err == nil {
			err = s.advance(ctx)
		}
		// A refused tick is put back by this too.
		if err == nil || errors.As(err, new(*run.Refusal)) {
			if failure := s.report(ctx); failure != nil {
				return failure
			}
		}
		return err
	})
	return Record{Debate: s.d, Commit: bench.Commit()}, err
}

func (s *sitting) obey(ctx context.Context, asker Asker, change func(context.Context, *run.Debate) error) error {
	next := s.d
	if err := change(ctx, &next); err != nil {
		return err
	}
	// A debate that cannot even begin must not displace the one before it.
	if next.State() == run.Debating {
		if err := s.hire(ctx, next.Spend, run.Devil, run.Advocate, run.Mediator, run.Lead); err != nil {
			return err
		}
	}
	if next.Failure = nil; asker.ID != "" {
		next.Obeyed = append(next.Obeyed, asker.ID)
	}
	s.d = next
	return save(ctx, s.bench, &s.d)
}

func (s *sitting) report(ctx context.Context) error {
	if s.d.Format == 0 {
		return nil
	}
	return s.Report(ctx, Record{s.d, s.bench.Commit(), s.bench.Held})
}
