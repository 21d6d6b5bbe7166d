// Package publish brings a pull request up to date with the record of a run.
//
// GitHub has no way to say "post this once", and it can fail after succeeding.
// So every post ends with a hidden key, and publishing is looking at what is
// there and adding what is missing. A key counts only on a post by our own
// account, since anyone can copy one.
package publish

import (
	"context"
	"log/slog"
	"slices"

	"gauntlet/internal/github"
	"gauntlet/internal/report"
	"gauntlet/internal/run"
	"gauntlet/internal/workbench"
)

// A Publisher posts on one pull request or issue, for the length of one request.
type Publisher struct {
	Repo   *github.Repo
	Number int
	// Live is set where GitHub's webhooks reach us. The check run then shows a round in progress,
	// and has buttons. A workflow can hear no button, and may not be let finish a check it began.
	Live bool
	Log  *slog.Logger

	feed  feed
	shown shown
}

// Report posts whatever rec holds that the pull request does not. Two must not run at once.
// A round is reported by the account that began it, so that an App and an Action never both do.
func (p *Publisher) Report(ctx context.Context, rec workbench.Record) error {
	defer p.feed.interrupt(rec)()
	ctx = github.While(ctx, rec.Held)
	talk, err := p.Conversation(ctx)
	if err != nil {
		return err
	}
	p.shown.find(talk)
	// The comment that ends a round is posted last, so where it stands the reviews do too.
	var owed []*run.Round
	for i := range rec.Rounds {
		if rd := &rec.Rounds[i]; p.ours(rd) && finished(&rec.Run, rd) && !talk.Has(reportKey(mark(rec, rd))) {
			owed = append(owed, rd)
		}
	}
	for _, rd := range owed {
		if err := p.review(ctx, rec, rd); err != nil {
			return err
		}
	}
	p.resolve(ctx, rec)
	if err := p.check(ctx, rec); err != nil {
		return err
	}
	if err := p.progress(ctx, rec); err != nil {
		return err
	}
	for _, rd := range owed {
		if _, err := p.comment(ctx, reportKey(mark(rec, rd)), report.Closing(&rec.Run, rd, p.Links(rec))); err != nil {
			return err
		}
	}
	return nil
}

// Links says how a body that is posted here points at the files of rec.
func (p *Publisher) Links(rec workbench.Record) report.Links {
	return report.Links{Repo: p.Repo.URL(), Record: rec.Commit}
}

func (p *Publisher) ours(rd *run.Round) bool { return rd != nil && rd.Door == p.Repo.Login }

func finished(r *run.Run, rd *run.Round) bool {
	return rd.Step == run.StepDone && (rd.Number < len(r.Rounds) || r.State != run.Running)
}

func mark(rec workbench.Record, rd *run.Round) run.Mark {
	return run.Mark{Run: rec.Number, Round: rd.Number}
}

// resolve closes the threads of findings that are fixed or dismissed. It is a courtesy, and holds no report up.
func (p *Publisher) resolve(ctx context.Context, rec workbench.Record) {
	if len(rec.Dismissals) == 0 && !slices.ContainsFunc(rec.Findings, func(f run.Finding) bool { return f.State == run.Fixed }) {
		return
	}
	if err := p.resolveThreads(ctx, &rec.Run); err != nil {
		p.Log.WarnContext(ctx, "threads were left open", "error", err)
	}
}

func (p *Publisher) resolveThreads(ctx context.Context, r *run.Run) error {
	notes, err := p.Notes(ctx)
	if err != nil {
		return err
	}
	settled := map[int64]bool{}
	for thread, id := range notes.Findings() {
		if f := r.Finding(id); r.IsDismissed(id) || f != nil && f.State == run.Fixed {
			settled[thread] = true
		}
	}
	if len(settled) == 0 {
		return nil
	}
	threads, err := p.Repo.Threads(ctx, p.Number)
	for _, t := range threads {
		if err == nil && settled[t.First] && !t.Resolved {
			err = p.Repo.Resolve(ctx, t.ID)
		}
	}
	return err
}
