package publish

import (
	"context"
	"net/http"
	"strings"
	"time"

	"gauntlet/internal/github"
	"gauntlet/internal/report"
	"gauntlet/internal/run"
	"gauntlet/internal/wait"
	"gauntlet/internal/workbench"
)

const (
	// maxNotes keeps a review below the size at which GitHub is known to time out.
	maxNotes = 20
	// maxLag is how long after our push GitHub is given to count the commit as the pull request's.
	maxLag = 20 * time.Second
)

// A draft is a review to post, and the body that stands for all of it if its notes are refused.
type draft struct {
	key, body, whole string
	notes            []github.Note
}

// review posts those reviews of rd that are missing.
func (p *Publisher) review(ctx context.Context, rec workbench.Record, rd *run.Round) error {
	drafts := p.drafts(ctx, rec, rd)
	if len(drafts) == 0 {
		return nil
	}
	posted, err := p.reviews(ctx)
	if err != nil {
		return err
	}
	var patience time.Time
	if rd.Tip().Commit != rd.Head.Commit {
		patience = time.Now().Add(maxLag)
	}
	for _, d := range drafts {
		if !posted.Has(d.key) {
			if err := p.submit(ctx, d, rd.Tip().Commit, patience); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *Publisher) drafts(ctx context.Context, rec workbench.Record, rd *run.Round) []draft {
	reviews, links := rec.Reviews(rd), p.Links(rec)
	if len(reviews) == 0 {
		return nil
	}
	shown, err := readDiff(ctx, rec.Repo, rd.MergeBase.Commit, rd.Tip().Commit)
	if err != nil {
		p.Log.WarnContext(ctx, "findings go in the reviews' bodies, for want of the diff", "error", err)
	}
	var drafts []draft
	for _, v := range reviews {
		d := draft{key: reviewPrefix + v.Key, whole: report.Review(&rec.Run, v, links, nil)}
		var inline []string
		for _, f := range report.Fresh(&rec.Run, v) {
			if line, exact := shown.place(f); line != 0 && len(inline) < maxNotes {
				f.Review = v.Key
				body := report.Comment(f, links, !exact || !onBranch(rd, v))
				d.notes = append(d.notes, github.Note{Path: f.Path, Line: line, Body: keyed(body, findingPrefix+f.ID)})
				inline = append(inline, f.ID)
			}
		}
		d.body = report.Review(&rec.Run, v, links, inline)
		drafts = append(drafts, d)
	}
	if d, ok := p.suggestions(ctx, rec, rd, shown); ok {
		drafts = append(drafts, d)
	}
	return drafts
}

// onBranch reports whether the work that v judged is what the pull request now has.
func onBranch(rd *run.Round, v run.Review) bool {
	switch {
	case v.Work.Commit == rd.Head.Commit:
		return true
	case v.Piece.ID == "":
		return v.Work.Commit == rd.Combined.Commit && rd.Final.Commit != ""
	}
	return v.Last && v.Piece.State == run.Landed
}

// submit posts d on commit. GitHub refuses a whole review for one note, and does not say
// which; and it refuses a commit that was pushed away. So each refusal is met with a plainer review.
func (p *Publisher) submit(ctx context.Context, d draft, commit string, patience time.Time) error {
	forms := []github.Review{{Commit: commit, Body: d.body, Notes: d.notes}, {Commit: commit, Body: d.whole}, {Body: d.whole}}
	if len(d.notes) == 0 {
		forms = forms[1:]
	}
	there := has(ctx, p.reviews, d.key)
	for {
		review := forms[0]
		review.Body = keyed(review.Body, d.key)
		refusal := once(ctx, func() error { return p.Repo.Review(ctx, p.Number, review) }, there)
		if github.Status(refusal) != http.StatusUnprocessableEntity || len(forms) == 1 {
			return refusal
		}
		if made, err := there(); made || err != nil {
			return err
		}
		if time.Now().After(patience) || !p.lagging(ctx, commit, refusal) {
			forms = forms[1:]
		} else if err := wait.For(ctx, time.Second); err != nil {
			return err
		}
	}
}

// lagging reports whether refusal may be only that GitHub has not caught up with our push of commit.
func (p *Publisher) lagging(ctx context.Context, commit string, refusal error) bool {
	if strings.Contains(refusal.Error(), "not part of the pull request") {
		return true
	}
	pull, err := p.Repo.Pull(ctx, p.Number)
	return err == nil && pull.Head.SHA != commit
}
