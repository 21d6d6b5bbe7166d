package loop

import (
	"context"
	"errors"
	"slices"

	"gauntlet/internal/gate"
	"gauntlet/internal/run"
)

// baseline measures the head, refuses it unless it works, and finds out which of its faults it was born with.
func (r *round) baseline(ctx context.Context) error {
	rd := r.now()
	head, err := r.rev(ctx, rd.Head.Commit)
	if err != nil {
		return err
	}
	r.edit(func(record *run.Run, _ *run.Round) {
		if worthRepeating(record.Measurement(head)) {
			delete(record.Measured, head.Key)
		}
	})
	// Most heads have some fault in the browser, so the merge base is begun before that is known.
	early, abandon := context.WithCancel(r.ahead.ctx)
	defer abandon()
	if r.Web != nil && !r.measured(head) {
		// A set-up that the two commits share is to be made from the head's files.
		if _, err := r.setup(ctx, head.Commit); err != nil {
			return err
		}
		r.ahead.working.Go(func() { _, _ = r.measureBase(early, rd.MergeBase.Commit, head) })
	}
	if err := r.measure(ctx, head, head.Commit); err != nil {
		return err
	}
	if broken := mustPass(r.measurement(head)); len(broken) > 0 {
		if err := r.rerun(ctx, head, head.Commit, broken); err != nil {
			return err
		}
		return unfit(mustPass(r.measurement(head))[0])
	}
	r.edit(func(_ *run.Run, rd *run.Round) { rd.Head = head })

	m := r.measurement(head)
	if !slices.ContainsFunc(m.Faults, func(f run.Fault) bool { return f.Gate != run.GateRoute }) {
		return nil
	}
	base, err := r.measureBase(ctx, rd.MergeBase.Commit, head)
	if err != nil {
		return err
	}
	r.edit(func(record *run.Run, rd *run.Round) {
		rd.MergeBase, rd.Inherited = base, run.Inherit(record.Measurement(base), m)
		if len(record.Measurement(base).Only(run.GateRoute, "").Checks) == 0 || len(mustPass(record.Measurement(base))) > 0 {
			rd.Note(run.NoteUnchecked, "The merge base could not be built, so no browser finding counts as inherited.")
		}
	})
	return nil
}

// measureBase looks at the merge base in the browser, unless it is the head.
func (r *round) measureBase(ctx context.Context, commit string, head run.Rev) (run.Rev, error) {
	base, err := r.rev(ctx, commit)
	if err != nil || base.Key == head.Key {
		return base, err
	}
	base, err = r.measurePart(ctx, commit, commit, "browser", gate.Options{Only: run.BrowserGates, NoPictures: true})
	if errors.As(err, new(*run.Refusal)) {
		return base, nil // Its set-up failed, which is no fault of the head's.
	}
	return base, err
}

// worthRepeating reports whether something that could not be measured last round may be measurable now.
// A flaky command is still flaky, and nothing can be seen behind a broken route.
func worthRepeating(m run.Measurement) bool {
	return !slices.ContainsFunc(mustPass(m), func(c run.Check) bool { return c.Flaky }) &&
		slices.ContainsFunc(m.Unmet(), func(c run.Check) bool {
			return c.Status == run.Unverified && (c.Route == "" || c.Gate == run.GateRoute || m.Shows(c.View))
		})
}

// mustPass returns the checks of m that have to pass before a round can begin, and do not.
func mustPass(m run.Measurement) []run.Check {
	return slices.DeleteFunc(m.Unmet(), func(c run.Check) bool { return c.Limited() || c.Route != "" })
}

func unfit(c run.Check) *run.Refusal {
	refusal := &run.Refusal{Why: c.Sentence(), Log: c.Log,
		Cure: "Gauntlet finishes work that already builds and passes its tests. Fix this, commit, and ask again."}
	if c.Flaky {
		refusal.Cure = "No builder could be judged by it. Make it reliable or mark it advisory, commit, and ask again."
	}
	return refusal
}
