package loop

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"gauntlet/internal/git"
	"gauntlet/internal/report"
	"gauntlet/internal/run"
)

// undo takes landed pieces back, with one revert commit for each.
func (d *desk) undo(ctx context.Context, c run.Command) (string, error) {
	pieces, refusal := d.run.Undoable(c.Text)
	if refusal != nil {
		return "", refusal
	}
	next := d.snapshot()
	next.Reported = false
	err := d.underLock(ctx, next, func(ctx context.Context) (err error) {
		for range landTries {
			if err = d.revert(ctx, c, pieces); !errors.Is(err, errOvertaken) {
				break
			}
		}
		return err
	})
	var titles []string
	for _, p := range pieces {
		titles = append(titles, "“"+p.Title+"”")
	}
	if err != nil || d.halted {
		return "", err
	}
	return fmt.Sprintf("Undid %s with a revert. No gate or critic has seen the result.", strings.Join(titles, " and ")), nil
}

func (d *desk) revert(ctx context.Context, c run.Command, pieces []run.Piece) error {
	repo := d.bench.Repo
	head, err := d.tip(ctx)
	if err != nil {
		return err
	}
	s := stack{tip: head}
	for _, p := range pieces {
		// A commit that the mirror does not have is not in the branch's history either.
		if base, _ := repo.MergeBase(ctx, head, p.Commit); base != p.Commit {
			return &run.Refusal{Why: fmt.Sprintf("The commit of “%s” is no longer on the branch, so there is nothing to revert.", p.Title)}
		}
		l := layer{piece: p.ID, message: fmt.Sprintf("Revert \"%s\"\n\nThis reverts commit %s.\n", report.Plain(p.Title), p.Commit)}
		if l.tree, err = repo.Replay(ctx, s.tip, p.Commit, p.Commit+"^"); errors.Is(err, git.ErrConflict) {
			return &run.Refusal{
				Why:  fmt.Sprintf("Later commits changed the same lines as “%s”.", p.Title),
				Cure: fmt.Sprintf("Undo it by hand with `git revert %.12s`.", p.Commit),
			}
		} else if err != nil {
			return err
		}
		if l.commit, err = repo.Commit(ctx, l.tree, s.tip, l.message, time.Now()); err != nil {
			return err
		}
		s.tip, s.layers = l.commit, append(s.layers, l)
	}
	record := d.snapshot()
	if s, err = d.signed(ctx, head, s, d.workRef(record.Branch("undo"))); err != nil {
		return err
	}
	err = d.commit(ctx, func(r *run.Run) {
		r.Obey(c)
		for i, p := range pieces {
			r.Undone(p.Commit, s.layers[i].commit)
		}
	}, git.Update{Ref: d.branchRef(), Old: head, New: s.tip})
	if rejection := (*git.Rejection)(nil); errors.As(err, &rejection) {
		return &run.Refusal{Why: "The revert could not be pushed.", Cure: "In a checkout, commit or stash your changes first.", Log: rejection.Output}
	}
	return err
}
