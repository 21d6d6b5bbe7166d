package publish

import (
	"context"
	"fmt"
	"slices"

	"gauntlet/internal/github"
	"gauntlet/internal/report"
	"gauntlet/internal/run"
	"gauntlet/internal/workbench"
)

const checkName = "gauntlet"

// check brings the check run up to date. A refusal, as for want of the permission, holds no report up.
func (p *Publisher) check(ctx context.Context, rec workbench.Record) error {
	err := p.setChecks(ctx, rec)
	if github.Refused(err) {
		p.Log.WarnContext(ctx, "the check run was refused: is the checks permission set to write?", "error", err)
		return nil
	}
	return err
}

func (p *Publisher) setChecks(ctx context.Context, rec workbench.Record) error {
	want := github.Check{Name: checkName, Key: checkKey(p.Number, rec.Mark()), Commit: p.shown.running.Commit, Conclusion: conclusion(&rec.Run)}
	want.Title, want.Summary = report.Check(&rec.Run, p.Links(rec))
	// A check in progress is on the commit that its round began from, which may not be where it ended.
	begun := []string{p.shown.running.Commit}
	if rd := rec.Round(); p.ours(rd) {
		want.Commit, begun = rd.Tip().Commit, append(begun, rd.Head.Commit)
	}
	if want.Commit == "" || !p.Live && rec.State == run.Running {
		return nil
	}
	if p.Live {
		want.Buttons = buttons(&rec.Run)
		for _, commit := range slices.Compact(begun) {
			if err := p.leave(ctx, commit, want); err != nil {
				return err
			}
		}
	}
	err := p.setCheck(ctx, &want)
	p.shown.running = github.Check{}
	if rec.State == run.Running && !github.Unsure(err) {
		p.shown.running = want
	}
	return err
}

// retitle keeps the check in progress saying which step its round is at.
func (p *Publisher) retitle(ctx context.Context, rec workbench.Record) error {
	c := p.shown.running
	if c.Title, c.Summary = report.Check(&rec.Run, p.Links(rec)); c.ID == 0 || c.Title == p.shown.running.Title {
		return nil
	}
	_, err := p.Repo.SetCheck(ctx, c)
	if err == nil {
		p.shown.running = c
	}
	return err
}

// leave ends the check in progress on a commit that the run has moved on from.
func (p *Publisher) leave(ctx context.Context, commit string, next github.Check) error {
	if commit == "" || commit == next.Commit {
		return nil
	}
	c, err := p.latestCheck(ctx, commit)
	if err != nil || c.ID == 0 || c.Conclusion != "" {
		return err
	}
	c.Conclusion, c.Title = "neutral", "See "+report.Short(next.Commit)
	c.Summary = fmt.Sprintf("The run's result is on [%s](%s/commit/%s).", report.Short(next.Commit), p.Repo.URL(), next.Commit)
	_, err = p.Repo.SetCheck(ctx, c)
	return err
}

// setCheck makes want the newest check run on its commit, and fills in its ID.
func (p *Publisher) setCheck(ctx context.Context, want *github.Check) error {
	same := func(c github.Check) bool {
		return c.Key == want.Key && c.Conclusion == want.Conclusion && c.Title == want.Title
	}
	c, err := p.latestCheck(ctx, want.Commit)
	// A workflow could bring a summary up to date only by adding a check.
	if err != nil || same(c) && (!p.Live || c.Summary == want.Summary) {
		want.ID = c.ID
		return err
	}
	// A finished check that is put back in progress displays badly, so each round has its own.
	if p.Live && (c.Conclusion == "" || c.Key == want.Key && want.Conclusion != "") {
		want.ID = c.ID
	}
	return once(ctx, func() (err error) {
		want.ID, err = p.Repo.SetCheck(ctx, *want)
		return err
	}, func() (bool, error) {
		c, err := p.latestCheck(ctx, want.Commit)
		if same(c) {
			want.ID = c.ID
		}
		return same(c), err
	})
}

// latestCheck returns this pull request's newest check run on commit, or the zero Check.
func (p *Publisher) latestCheck(ctx context.Context, commit string) (github.Check, error) {
	checks, err := p.Repo.Checks(ctx, commit, checkName)
	var latest github.Check
	if p.shown.running.Commit == commit {
		latest = p.shown.running // The list may lag, or be closed to us.
	}
	for _, c := range checks {
		if number, _, ok := ParseCheckKey(c.Key); ok && number == p.Number && c.ID >= latest.ID {
			latest = c
		}
	}
	return latest, err
}

// conclusion is never "neutral", which would satisfy a rule that requires the check.
func conclusion(r *run.Run) string {
	switch {
	case r.State == run.Running:
		return ""
	case r.State == run.Won:
		return "success"
	case r.Halted():
		return "cancelled"
	case r.Final():
		return "failure"
	}
	return "action_required"
}

func buttons(r *run.Run) []github.Button {
	var (
		next = github.Button{ID: string(run.Continue), Label: "Continue", Description: "Do the next round"}
		land = github.Button{ID: string(run.Land), Label: "Land", Description: "Put the accepted work on the branch"}
		stop = github.Button{ID: string(run.Stop), Label: "Stop", Description: "End this run"}
	)
	if r.State != run.Waiting {
		return nil
	}
	return slices.DeleteFunc([]github.Button{land, next, stop}, func(b github.Button) bool {
		return r.Admit(run.Command{Verb: run.Verb(b.ID)}) != nil
	})
}
