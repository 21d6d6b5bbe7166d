package loop

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"gauntlet/internal/fence"
	"gauntlet/internal/gate"
	"gauntlet/internal/git"
	"gauntlet/internal/run"
)

// compare measures two commits and returns what got worse. Before anyone is
// blamed, the gate is run again to see whether it is flaky: a command gate on both sides.
func (r *round) compare(ctx context.Context, from, to, head string) (before, after run.Rev, worse []run.Regression, err error) {
	group, measuring := errgroup.WithContext(ctx)
	for rev, commit := range map[*run.Rev]string{&before: from, &after: to} {
		group.Go(func() (err error) {
			if *rev, err = r.rev(measuring, commit); err != nil {
				return err
			}
			return r.measure(measuring, *rev, head)
		})
	}
	if err := group.Wait(); err != nil {
		return before, after, nil, err
	}
	for _, suspect := range []run.Rev{after, before} {
		var checks []run.Check
		for _, w := range run.Worse(r.counted(before), r.counted(after)) {
			if suspect == after || w.After.Route == "" {
				checks = append(checks, w.After)
			}
		}
		if err := r.rerun(ctx, suspect, head, checks); err != nil {
			return before, after, nil, err
		}
	}
	for _, name := range slices.Concat(r.measurement(before).Flaky(), r.measurement(after).Flaky()) {
		r.note(run.NoteUnchecked, "The "+name+" gate is flaky: it passed and failed on the same commit. It is unverified, and no builder is blamed or credited.")
	}
	return before, after, run.Worse(r.counted(before), r.counted(after)), nil
}

// withoutNewTests runs the gates on work with the tests added since head taken out, since a
// new test file can patch or skip the old ones. It returns the exit-code gates that do not pass.
func (r *round) withoutNewTests(ctx context.Context, head, work string) ([]run.Regression, error) {
	if len(r.Gates) == 0 {
		return nil, nil
	}
	changes, err := r.bench.Repo.Changes(ctx, head, work)
	var added []string
	for _, c := range changes {
		if c.OldMode == git.ModeAbsent && fence.IsTest(c.Path) {
			added = append(added, c.Path)
		}
	}
	if len(added) == 0 || len(added) == len(changes) {
		return nil, err
	}
	tree, err := r.bench.Repo.Without(ctx, work, added)
	if err != nil {
		return nil, err
	}
	commit, err := r.bench.Repo.Commit(ctx, tree, work, "Leave out the new tests\n", r.started)
	if err != nil {
		return nil, err
	}
	rev, err := r.measurePart(ctx, commit, head, "commands", gate.Options{Only: r.commandGates()})
	if err == nil {
		err = r.rerun(ctx, rev, head, mustPass(r.measurement(rev)))
	}
	var worse []run.Regression
	for _, c := range mustPass(r.measurement(rev)) {
		if !c.Flaky {
			worse = append(worse, run.Regression{After: c})
		}
	}
	return worse, err
}
