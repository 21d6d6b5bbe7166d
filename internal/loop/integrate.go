package loop

import (
	"context"
	"errors"
	"slices"

	"gauntlet/internal/fence"
	"gauntlet/internal/git"
	"gauntlet/internal/judge"
	"gauntlet/internal/run"
)

// smoothing is the ID of the piece that the smoother builds.
const smoothing = "smoothing"

// integrate combines the accepted pieces and, if a win is in reach, has the whole judged.
func (r *round) integrate(ctx context.Context) error {
	for {
		r.step(run.StepIntegrate)
		combined, err := r.combine(ctx)
		if err != nil {
			return err
		}
		r.edit(func(record *run.Run, rd *run.Round) {
			rd.Combined, rd.Screens = combined, run.Screens(record.Measurement(rd.Head), record.Measurement(combined), mostPictures)
		})
		record := r.snapshot()
		rd := record.Round()
		if !record.WinInReach(combined) {
			return nil
		}
		if rd.LastWhole().Work != combined {
			if err := r.judgeWhole(ctx, &record); err != nil {
				return err
			}
		}
		if !r.needsSmoothing() {
			return nil
		}
		if err := r.build(ctx); err != nil {
			return err
		}
	}
}

// combine returns the accepted pieces together on the head, having dropped any that breaks the whole.
func (r *round) combine(ctx context.Context) (run.Rev, error) {
	rd := r.now()
	pieces := rd.In(run.Accepted)
	all, why, err := r.together(ctx, rd.Head.Commit, pieces)
	if err != nil || why == "" {
		return all, err
	}
	// Add them one by one, to find which it was.
	var kept []run.Piece
	dropped := map[string]bool{}
	all = rd.Head
	for _, p := range pieces {
		with, why := all, "It comes after a piece that was dropped."
		if !slices.ContainsFunc(p.After, func(id string) bool { return dropped[id] }) {
			if with, why, err = r.together(ctx, rd.Head.Commit, append(slices.Clone(kept), p)); err != nil {
				return all, err
			}
		}
		if dropped[p.ID] = why != ""; dropped[p.ID] {
			r.settle(p.ID, run.Dropped, why)
			continue
		}
		all, kept = with, append(kept, p)
	}
	return all, nil
}

// together stacks pieces on head and gates the result. why is not empty if they do not work together there.
func (r *round) together(ctx context.Context, head string, pieces []run.Piece) (rev run.Rev, why string, err error) {
	stacked, err := r.stack(ctx, head, pieces)
	if errors.Is(err, git.ErrConflict) {
		return rev, "It passed alone, but changes the same lines as other work.", nil
	} else if err != nil {
		return rev, "", err
	}
	_, rev, worse, err := r.compare(ctx, head, stacked.tip, head)
	if len(worse) > 0 {
		why = "It passed alone, but breaks the whole. " + worse[0].Sentence()
	}
	return rev, why, err
}

// judgeWhole has fresh critics judge the whole change against every criterion and open finding.
func (r *round) judgeWhole(ctx context.Context, record *run.Run) error {
	rd := record.Round()
	open := slices.Concat(record.OpenFindings(), rd.LastWhole().Findings())
	for _, p := range rd.Pieces {
		for _, a := range p.Attempts {
			open = append(open, a.Findings()...)
		}
	}
	verdicts, err := r.panel().Hear(ctx, judge.Case{
		Key: "/whole/" + rd.Combined.Commit, Round: rd.Number, Bar: record.Bar,
		Criteria: record.Standing(), Retest: retestable(record, open), Dismissed: record.Dismissals,
		From: rd.MergeBase.Commit, To: rd.Combined.Commit, Before: record.Counted(rd, rd.Head), After: record.Counted(rd, rd.Combined),
	})
	if err == nil {
		r.edit(func(_ *run.Run, rd *run.Round) {
			rd.Whole = append(rd.Whole, run.Attempt{Start: rd.Head, Work: rd.Combined, Pictures: rd.Screens, Verdicts: verdicts})
		})
	}
	return err
}

// needsSmoothing adds the smoother's piece, once, if several pieces changed things and the whole has faults in their paths.
func (r *round) needsSmoothing() bool {
	rd := r.now()
	p := run.Piece{ID: smoothing, Title: "Reconcile the pieces", Task: rd.LastWhole().Deciding().Gap, State: run.Pending}
	changed := 0
	for _, o := range rd.In(run.Accepted) {
		p.After = append(p.After, o.ID)
		if o.Last().Changes() {
			p.Paths, p.Criteria, changed = append(p.Paths, o.Paths...), append(p.Criteria, o.Criteria...), changed+1
		}
	}
	if changed < 2 || rd.Piece(smoothing) != nil || len(clashes(rd.LastWhole(), p.Paths)) == 0 || r.exhausted() {
		return false
	}
	r.edit(func(_ *run.Run, rd *run.Round) { rd.Pieces = append(rd.Pieces, p) })
	return true
}

// clashes returns the findings against the whole that a change within paths could mend.
func clashes(whole run.Attempt, paths []string) []run.Finding {
	return slices.DeleteFunc(whole.Findings(), func(f run.Finding) bool {
		return !f.Rejects() || f.Path != "" && !fence.Owns(paths, f.Path)
	})
}
