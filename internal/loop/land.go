package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"gauntlet/internal/config"
	"gauntlet/internal/git"
	"gauntlet/internal/run"
)

// land carries out the land command.
func (d *desk) land(ctx context.Context, c run.Command) (said string, err error) {
	next := d.snapshot()
	next.Reported = false
	err = d.underLock(ctx, next, func(ctx context.Context) error {
		r, err := d.reopen(ctx)
		if err != nil {
			return err
		}
		if err := r.unpack(ctx); err != nil {
			return err
		}
		r.asked = c
		return r.land(ctx)
	})
	if err != nil {
		return "", err
	}
	if hold := d.run.Round().Hold; hold != nil {
		return "Nothing landed. " + hold.Why, nil
	}
	return fmt.Sprintf("Landed the accepted work of round %d. The run is %s.", len(d.run.Rounds), d.run.State), nil
}

// landTries is how many times a branch may move while work is being replayed on it.
const landTries = 4

// land ends the round: its accepted work goes on the branch, or is held.
func (r *round) land(ctx context.Context) error {
	if r.asked.Verb == "" {
		r.step(run.StepLand)
		if r.budget.DaySpent() {
			r.edit(func(_ *run.Run, rd *run.Round) { rd.CapSpent = true })
		}
	}
	for range landTries {
		// A stop that overtakes the landing is found by the next try.
		if err := r.tryLanding(ctx); !errors.Is(err, errOvertaken) {
			return err
		}
	}
	return r.hold(ctx, cmp.Or(r.now().Combined.Commit, r.head), run.ReasonConflict, "The branch kept moving while the work was being landed.")
}

func (r *round) tryLanding(ctx context.Context) error {
	rd := r.now()
	pieces := rd.In(run.Accepted)
	stacked, err := r.stack(ctx, rd.Head.Commit, pieces)
	if err != nil && !errors.Is(err, git.ErrConflict) {
		return err
	}
	changes := err != nil || len(stacked.layers) > 0
	if why := r.mustHold(); changes && why != "" {
		return r.hold(ctx, stacked.tip, run.ReasonLand, why)
	}

	head := rd.Head.Commit
	if !r.Target.Subject.Fork {
		if head, err = r.tip(ctx); err != nil {
			return err
		}
	}
	if head == "" && changes {
		return r.hold(ctx, stacked.tip, run.ReasonConflict, "The branch was deleted, and Gauntlet does not bring it back.")
	} else if head == "" {
		head = rd.Head.Commit
	}
	final, why, err := r.together(ctx, head, pieces)
	if refusal := (*run.Refusal)(nil); head != rd.Head.Commit && errors.As(err, &refusal) {
		why, err = refusal.Why, nil
	}
	switch {
	case err != nil:
		return err
	case why != "" && changes:
		return r.hold(ctx, stacked.tip, run.ReasonConflict, "The work no longer fits the branch as it is now. "+why)
	case why != "":
		final = run.Rev{Commit: head}
	}
	if head != rd.Head.Commit {
		if err := r.follow(ctx, final); err != nil {
			return err
		}
		if stacked, err = r.stack(ctx, head, pieces); err != nil {
			return err
		}
	}
	return r.push(ctx, head, final, stacked)
}

// follow moves the round on to final, its work replayed on a branch that has moved. No critic has
// seen the new commits, so if the round would otherwise win, the whole is judged again.
func (r *round) follow(ctx context.Context, final run.Rev) error {
	record := r.snapshot()
	base, err := r.base(ctx, record.Subject.Base)
	if err == nil {
		err = r.bench.Repo.Fetch(ctx, r.Target.Remote, map[string]string{"base " + record.Subject.Base: base})
	}
	if err != nil {
		return err
	}
	mergeBase, err := r.bench.Repo.MergeBase(ctx, base, final.Commit)
	if err != nil {
		return err
	}
	r.edit(func(_ *run.Run, rd *run.Round) {
		rd.Combined, rd.MergeBase.Commit = final, cmp.Or(mergeBase, rd.MergeBase.Commit)
		rd.Note(run.NoteEvent, "The branch moved, so the work was replayed on its new commits and gated again.")
	})
	record = r.snapshot()
	if whole := record.Round().LastWhole(); record.Final() || !record.WinInReach(final) || whole.Status() != run.Pass || whole.Work.Key == final.Key {
		return nil
	}
	if r.crew == nil {
		if err := r.hire(ctx); errors.As(err, new(*run.Refusal)) {
			r.note(run.NoteUnchecked, "The whole could not be judged again: "+err.Error())
			return nil
		} else if err != nil {
			return err
		}
	}
	return r.judgeWhole(ctx, &record)
}

// mustHold returns why accepted work has to wait for a person, or "".
func (r *round) mustHold() string {
	switch {
	case r.asked.Verb == run.Land:
		return ""
	case r.Target.Subject.Fork:
		return "Gauntlet never pushes to a fork."
	case r.Land == config.LandAsk:
		return "The config says to ask before landing."
	}
	return r.Target.Hold
}

// push moves the branch from head to the top of s, in one push with the record that says so.
func (r *round) push(ctx context.Context, head string, final run.Rev, s stack) error {
	var refs []git.Update
	record := r.snapshot()
	if len(s.layers) > 0 {
		var err error
		if s, err = r.signed(ctx, head, s, r.workRef(record.Branch(""))); ctx.Err() != nil {
			return context.Cause(ctx)
		} else if err != nil {
			return r.hold(ctx, final.Commit, run.ReasonLand, run.Sentence(err))
		}
		final.Commit = s.tip
		refs = append(refs, git.Update{Ref: r.branchRef(), Old: head, New: s.tip})
	}
	commits := map[string]string{}
	for _, l := range s.layers {
		commits[l.piece] = l.commit
	}
	if err := r.save(ctx); err != nil {
		return err
	}
	err := r.commit(ctx, func(record *run.Run) {
		record.Obey(r.asked)
		record.End(time.Now())
		if len(refs) > 0 && r.Target.Caveat != "" {
			record.Round().Note(run.NoteEvent, r.Target.Caveat)
		}
		record.Land(final, commits)
	}, refs...)
	if rejection := (*git.Rejection)(nil); len(refs) > 0 && errors.As(err, &rejection) {
		if r.Target.Remote.Local() {
			return r.hold(ctx, final.Commit, run.ReasonLand, "The checkout has uncommitted changes in the way: commit or stash them. ("+rejection.Output+")")
		}
		return r.hold(ctx, final.Commit, run.ReasonLand, "The branch's rules refused the push: "+rejection.Output)
	}
	return err
}

// signed returns s made again of signed commits, if the branch takes no others. via is a ref that is ours to use.
func (d *desk) signed(ctx context.Context, head string, s stack, via string) (stack, error) {
	sign, err := d.signer(ctx)
	if err != nil || sign == nil {
		return s, err
	}
	// The remote can sign only trees that it has.
	d.keep(via, s.tip)
	if err := d.save(ctx); err != nil {
		return s, err
	}
	s.tip = head
	for i, l := range s.layers {
		if s.tip, err = sign(ctx, l.tree, s.tip, l.message); err != nil {
			return s, fmt.Errorf("the branch takes only signed commits, and signing failed: %w", err)
		}
		s.layers[i].commit = s.tip
	}
	return s, d.bench.Repo.Fetch(ctx, d.Target.Remote, map[string]string{d.branchRef(): s.tip})
}

// hold ends the round with work, its accepted pieces together, waiting on a branch of its own.
func (r *round) hold(ctx context.Context, work string, reason run.Reason, why string) error {
	record := r.snapshot()
	hold := run.Hold{Reason: reason, Why: why, Branch: r.shownBranch(record.Branch(""))}
	r.keep(r.workRef(record.Branch("")), work)
	if record.Subject.Fork {
		patch, err := r.bench.Repo.Patch(ctx, r.head, work)
		if err != nil {
			return err
		}
		hold.Patch = "patches/" + record.Mark().String() + ".patch"
		r.edit(func(*run.Run, *run.Round) { r.desk.files[hold.Patch] = patch })
	}
	r.edit(func(record *run.Run, _ *run.Round) {
		record.Obey(r.asked)
		record.End(time.Now())
		record.Hold(hold)
		r.unsaved = true
	})
	return nil
}
