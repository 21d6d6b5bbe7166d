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

// rev names the measurement of commit: the same tree under the same config is measured once in a run.
func (r *round) rev(ctx context.Context, commit string) (run.Rev, error) {
	tree, err := r.bench.Repo.Tree(ctx, commit)
	if err != nil {
		return run.Rev{}, err
	}
	return run.Rev{Commit: commit, Key: tree[:16] + "-" + r.sum}, nil
}

func (r *round) measurement(rev run.Rev) run.Measurement {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.run.Measurement(rev)
}

// counted is the measurement of rev without what is inherited or dismissed.
func (r *round) counted(rev run.Rev) run.Measurement {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.run.Counted(r.run.Round(), rev)
}

// remember changes what is known of rev. Progress shows it with the next step.
func (r *round) remember(rev run.Rev, change func(run.Measurement) run.Measurement) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.run.Measured == nil {
		r.run.Measured = map[string]run.Measurement{}
	}
	r.run.Measured[rev.Key] = change(r.run.Measured[rev.Key])
}

// alone does work once for key, however many pieces ask and whenever they do.
func (r *round) alone(key string, work func() error) error {
	_, err := r.measuring.Do(key, func() (struct{}, error) { return struct{}{}, work() })
	return err
}

// gate runs gates on commit, with the set-up of head.
func (r *round) gate(ctx context.Context, commit, head string, opts gate.Options) (run.Measurement, error) {
	setup, err := r.setup(ctx, head)
	if err != nil {
		return run.Measurement{}, err
	}
	return r.gates.Measure(ctx, setup, commit, opts)
}

// commandGates names the gates that are commands. They are run together, since one may read what another wrote.
func (r *rules) commandGates() []string {
	names := []string{run.GateBuild}
	for _, g := range r.Gates {
		names = append(names, g.Name)
	}
	return names
}

// measure makes sure that the record has the whole measurement of rev, and this machine its screenshots.
func (r *round) measure(ctx context.Context, rev run.Rev, head string) error {
	return r.alone(rev.Key, func() error {
		known := r.measurement(rev)
		var pictures []run.Picture
		for _, s := range known.Shots {
			pictures = append(pictures, s.Picture)
		}
		restored, err := r.bench.Restore(ctx, r.pictures, pictures)
		if err != nil || restored && len(known.Checks) > 0 {
			return err
		}
		var m run.Measurement
		if len(known.Checks) == 0 {
			known, err = r.gate(ctx, rev.Commit, head, gate.Options{Baseline: rev.Commit == head})
		} else {
			// Only the pictures were lost. Verdicts may already rest on the rest.
			m, err = r.gate(ctx, rev.Commit, head, gate.Options{Only: run.BrowserGates})
			known.Shots = m.Shots
		}
		if err == nil {
			r.remember(rev, func(run.Measurement) run.Measurement { return known })
		}
		return err
	})
}

// rerun runs the gates of suspects on rev again, and marks as flaky those that come out differently.
func (r *round) rerun(ctx context.Context, rev run.Rev, head string, suspects []run.Check) error {
	only := run.BrowserGates
	if slices.ContainsFunc(suspects, func(c run.Check) bool { return c.Route == "" }) {
		only = r.commandGates()
	} else if len(suspects) == 0 {
		return nil
	}
	return r.alone(rev.Key+" again "+only[0], func() error {
		again, err := r.gate(ctx, rev.Commit, head, gate.Options{Only: only})
		if err == nil {
			r.remember(rev, func(m run.Measurement) run.Measurement { return m.Rerun(again) })
		}
		return err
	})
}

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
	commands := gate.Options{Only: r.commandGates()}
	m, err := r.gate(ctx, commit, head, commands)
	if err == nil && len(mustPass(m)) > 0 {
		var again run.Measurement
		again, err = r.gate(ctx, commit, head, commands)
		m = m.Rerun(again)
	}
	var worse []run.Regression
	for _, c := range mustPass(m) {
		if !c.Flaky {
			worse = append(worse, run.Regression{After: c})
		}
	}
	return worse, err
}
