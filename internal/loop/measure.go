package loop

import (
	"context"
	"slices"

	"gauntlet/internal/gate"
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

func (r *round) measured(rev run.Rev) bool { return len(r.measurement(rev).Checks) > 0 }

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

// measurePart runs some of the gates on commit, unless the record has their results: in the whole measurement, or under part.
func (r *round) measurePart(ctx context.Context, commit, head, part string, opts gate.Options) (run.Rev, error) {
	rev, err := r.rev(ctx, commit)
	if err != nil || r.measured(rev) {
		return rev, err
	}
	rev.Key += "-" + part
	return rev, r.alone(rev.Key, func() error {
		if r.measured(rev) {
			return nil
		}
		m, err := r.gate(ctx, commit, head, opts)
		if err == nil {
			r.remember(rev, func(run.Measurement) run.Measurement { return m })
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
