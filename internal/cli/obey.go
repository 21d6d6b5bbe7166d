package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"gauntlet/internal/agent"
	"gauntlet/internal/config"
	"gauntlet/internal/git"
	"gauntlet/internal/loop"
	"gauntlet/internal/run"
	"gauntlet/internal/workbench"
)

// A result is the JSON for a command that was carried out.
type result struct {
	run.Summary
	Said string `json:"said,omitempty"`
	// Page is the path of progress.html.
	Page string `json:"page,omitempty"`
}

// noRun is the state that status gives for a branch that has had none.
const noRun run.State = "none"

// obey carries out c on the current branch, and shows what came of it.
func (e *Env) obey(ctx context.Context, c run.Command, base string) error {
	here, err := e.checkout(ctx)
	if err != nil {
		return err
	}
	target, err := here.target(ctx, c.Verb, base)
	if err != nil {
		return err
	}
	target.Briefing = e.briefing
	l, err := e.loop(target)
	if err != nil {
		return err
	}
	pages := pageFolder{top: here.top, slug: target.Subject.Slug()}
	live := e.watch(ctx, pages, c.Verb.Buys())
	l.Log = slog.New(live)
	l.Say = func(text string) { l.Log.Info(text) }
	l.Progress = live.show
	l.Report = func(_ context.Context, rec workbench.Record) error {
		live.show(rec)
		return nil
	}
	c.By, c.Door = e.Getenv("USER"), "terminal"
	res, err := l.Do(ctx, c)
	// A round that is running elsewhere writes its own pages.
	live.close(res.Record, res.State != run.Running && res.Format != 0)

	_, refused := errors.AsType[*run.Refusal](err)
	switch {
	case c.Verb == run.Show && refused && res.Round() == nil:
		// That there is no run is an answer too.
	case err != nil && ctx.Err() != nil:
		err = interrupted(&live.last.Run)
		fallthrough
	case err != nil:
		e.fail(err, &res.Run)
		return ExitError
	}

	out := result{Summary: res.Summary(), Said: res.Said}
	if res.Round() != nil {
		out.Page = pages.page()
	} else if res.State == "" {
		out.State = noRun
	}
	if err := e.Print(out, e.summary(c.Verb, &res.Run, res.Said, out.Page)); err != nil {
		return err
	}
	if c.Verb.Buys() && (res.State == run.Stopped || res.State == run.Blocked) {
		return ExitUnmet
	}
	return nil
}

func (e *Env) loop(target loop.Target) (*loop.Loop, error) {
	operator, err := config.FromEnv(e.Environ)
	return &loop.Loop{Machine: agent.Machine{Operator: operator}, Target: target}, err
}

// target describes the current branch to the loop. Only a start gives a base and a goal; later commands use the record's.
func (c checkout) target(ctx context.Context, verb run.Verb, base string) (loop.Target, error) {
	branch, err := c.branch(ctx)
	if err != nil {
		return loop.Target{}, err
	}
	t := loop.Target{Remote: git.Remote{URL: c.top}, Subject: run.Subject{Branch: branch}}
	switch verb {
	case run.Show, run.Stop, run.Dismiss:
		return t, nil
	case run.Start:
		if err := c.configCommitted(ctx); err != nil {
			return t, err
		}
		if t.Subject.Base, t.BaseCommit, err = c.base(ctx, base); err != nil {
			return t, err
		}
		if t.Goal, err = c.goal(ctx, t.BaseCommit); err != nil {
			return t, err
		}
	}
	dirty, err := c.dirty(ctx)
	if dirty && (verb == run.Land || verb == run.Undo) {
		return t, &run.Refusal{Why: "You have uncommitted changes, so the branch cannot move.", Cure: "Commit or stash them, then ask again."}
	}
	if dirty {
		t.Hold = "You had uncommitted changes; commit or stash them before you land."
	}
	return t, err
}

func interrupted(r *run.Run) error {
	if r.State != run.Running {
		return errors.New("interrupted")
	}
	return fmt.Errorf("interrupted. Round %d is saved: `%s` resumes it",
		len(r.Rounds), spelling.Command(run.Continue))
}
