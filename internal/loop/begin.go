package loop

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"gauntlet/internal/git"
	"gauntlet/internal/run"
	"gauntlet/internal/workbench"
)

// cut returns as much of a goal or of guidance as a run keeps.
func cut(text string) string { return strings.ToValidUTF8(text[:min(len(text), 20_000)], "") }

// begin checks everything that is free to check, opens a round and carries it out.
func (d *desk) begin(ctx context.Context, c run.Command) error {
	if busy := d.bench.Busy(); busy != nil {
		return busy
	}
	pin, err := d.pin(ctx)
	if err != nil {
		return err
	}
	rules, err := readRules(ctx, d.bench.Repo, pin.rules, pin.head, pin.subject.Fork)
	if err != nil {
		return err
	}
	if c.Verb == run.Start {
		c.Text = cmp.Or(strings.TrimSpace(c.Text), d.Target.Goal)
	}
	c.Text = cut(c.Text)

	before, next := d.snapshot(), d.snapshot()
	next.Begin(c, pin.subject, rules.Rounds, time.Now())
	if next.State != run.Running {
		return d.underLock(ctx, next, nil)
	}
	rd := next.Round()
	rd.Head.Commit, rd.MergeBase.Commit, rd.Rules = pin.head, pin.mergeBase, pin.rules
	rd.Tokens, rd.Minutes = d.Allows(rules.Budget.Tokens), rules.Budget.Minutes
	diff, err := rules.survey(ctx, d.bench.Repo, rd)
	if err != nil {
		return err
	}
	trial, err := d.trial(ctx, &next)
	if err != nil {
		return err
	}

	opened := false
	err = d.underLock(ctx, next, func(ctx context.Context) error {
		opened = true
		for _, u := range trial {
			d.keep(u.Ref, "")
		}
		r := d.newRound(rules)
		r.diff = diff
		return d.play(ctx, c, r, &before)
	}, trial...)
	if rejection := (*git.Rejection)(nil); !opened && errors.As(err, &rejection) {
		return pushRefused(rejection)
	}
	return err
}

// trial checks that builders' branches can be pushed, and returns the push that proves it.
// Some rules, such as the one on workflow files, can be found out no other way.
func (d *desk) trial(ctx context.Context, next *run.Run) ([]git.Update, error) {
	if err := d.room(); err != nil {
		return nil, err
	}
	if _, err := d.signer(ctx); err != nil || d.Target.Remote.Local() {
		return nil, err
	}
	rd := next.Round()
	tree, err := d.bench.Repo.Tree(ctx, rd.Head.Commit)
	if err != nil {
		return nil, err
	}
	commit, err := d.bench.Repo.Commit(ctx, tree, rd.Head.Commit, "Check that Gauntlet can push [skip ci]\n", rd.Started)
	return []git.Update{{Ref: d.workRef(next.Branch("")), New: commit, Force: true}}, err
}

// signer checks the branch's rules, and returns the way to sign if they call for it.
func (d *desk) signer(ctx context.Context) (Signer, error) {
	if d.Target.Rules == nil || d.Target.Subject.Fork {
		return nil, nil
	}
	return d.Target.Rules(ctx)
}

func pushRefused(rejection *git.Rejection) *run.Refusal {
	cure := "Let Gauntlet write contents and create branches under gauntlet/, or add it to the rule's bypass list."
	if strings.Contains(rejection.Output, "workflow") {
		cure = "This branch's workflow files differ from the default branch's, and Gauntlet may not push such files. Merge the default branch in, or move the workflow change to a pull request of its own."
	}
	return &run.Refusal{Why: "A trial push of a builder's branch was refused.", Cure: cure, Log: rejection.Output}
}

// resume finishes whatever a crash left undone: the round, or only its report.
func (d *desk) resume(ctx context.Context, c run.Command) error {
	if d.run.State != run.Running && !d.owesReport(c) {
		return nil
	}
	if busy := d.bench.Busy(); busy != nil {
		return busy
	}
	if d.run.State != run.Running {
		return d.catchUp(ctx, c)
	}
	next := d.snapshot()
	next.Obey(c)
	rd := next.Round()
	rd.Door, rd.Interrupted = cmp.Or(c.Door, rd.Door), false
	if c.Verb == run.Continue && !d.run.Repeats(c) && c.Text != "" {
		// If this round is planned already, the next round's lead reads it.
		rd.Guidance = strings.TrimSpace(rd.Guidance + "\n" + cut(c.Text))
	}
	return d.underLock(ctx, next, func(ctx context.Context) error {
		r, err := d.reopen(ctx)
		if err != nil {
			return err
		}
		if trial := d.workRef(next.Branch("")); d.refs[trial] != "" {
			d.keep(trial, "")
		}
		return d.play(ctx, c, r, nil)
	})
}

// reopen returns the latest round, ready to be worked on again.
func (d *desk) reopen(ctx context.Context) (*round, error) {
	if err := d.recall(ctx); err != nil {
		return nil, err
	}
	r := d.snapshot()
	rules, err := readRules(ctx, d.bench.Repo, r.Round().Rules, r.Round().Head.Commit, r.Subject.Fork)
	return d.newRound(rules), err
}

// play carries out the latest round for c. One that is refused before anything was paid for is taken back.
func (d *desk) play(ctx context.Context, c run.Command, r *round, before *run.Run) error {
	var sweeping sync.WaitGroup
	defer sweeping.Wait()
	sweeping.Go(func() { workbench.Sweep(d.Operator.CacheDir) })

	err := r.play(ctx)
	if refusal, ok := errors.AsType[*run.Refusal](err); ok {
		d.edit(func(r *run.Run, rd *run.Round) {
			if len(rd.Calls) == 0 {
				r.Withdraw(c, refusal, before)
				d.unsaved = true
			}
		})
	}
	return err
}
