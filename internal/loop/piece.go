package loop

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"gauntlet/internal/browser"
	"gauntlet/internal/fence"
	"gauntlet/internal/git"
	"gauntlet/internal/judge"
	"gauntlet/internal/run"
)

// piece builds p, measures and judges it, has it repaired if it may be, and settles it.
func (r *round) piece(ctx context.Context, p run.Piece) error {
	rd := r.now()
	earlier := slices.DeleteFunc(rd.Pieces, func(o run.Piece) bool { return !slices.Contains(p.After, o.ID) })
	for _, o := range earlier {
		if o.State != run.Accepted {
			r.settle(p.ID, run.Dropped, fmt.Sprintf("It was not built, because it comes after “%s”, which was not accepted.", o.Title))
			return nil
		}
	}
	stacked, err := r.stack(ctx, rd.Head.Commit, earlier)
	if errors.Is(err, git.ErrConflict) {
		r.settle(p.ID, run.Dropped, "It was not built, because the pieces it comes after conflict with each other.")
		return nil
	} else if err != nil {
		return err
	}

	// Attempts that a crash left behind are made again, from the answers that were saved.
	p.Attempts = nil
	for len(p.Attempts) <= r.Repairs {
		r.editPiece(p.ID, func(now *run.Piece) { now.Step = run.StepBuild })
		built, err := r.builder(ctx, p, stacked.tip)
		if err != nil {
			return err
		}
		if len(p.Attempts) > 0 && built.Commit == p.Last().Work.Commit && built.Failure == "" && p.Last().Outcome != "" {
			// Asking again about the same work would only be fishing for a better verdict.
			r.note(run.NoteEvent, fmt.Sprintf("The repair of “%s” changed nothing.", p.Title))
			break
		}
		attempt, err := r.try(ctx, p, stacked.tip, built)
		if err != nil {
			return err
		}
		p.Attempts = append(p.Attempts, attempt)
		r.editPiece(p.ID, func(now *run.Piece) { now.Attempts, now.Step = slices.Clone(p.Attempts), run.StepJudge })
		// No builder can mend a critic that did not answer, or a criterion that nothing can observe.
		if _, paid := r.saved(builderKey(p)); attempt.Status() != run.Fail || r.exhausted() && !paid {
			break
		}
	}
	if last := p.Last(); last.Status() == run.Pass {
		r.settle(p.ID, run.Accepted, "")
	} else {
		r.settle(p.ID, run.Rejected, last.Deciding().Gap)
	}
	return nil
}

func (r *round) editPiece(id string, change func(*run.Piece)) {
	r.edit(func(_ *run.Run, rd *run.Round) { change(rd.Piece(id)) })
}

func (r *round) settle(id string, state run.PieceState, why string) {
	r.editPiece(id, func(p *run.Piece) { p.State, p.Why, p.Step = state, why, "" })
}

// try puts what a builder made before the fence, the gates and the critics, in order of cost. The first to object decides.
func (r *round) try(ctx context.Context, p run.Piece, start string, built built) (run.Attempt, error) {
	a := run.Attempt{Outcome: built.Outcome, Note: built.Note, Start: run.Rev{Commit: start}, Work: run.Rev{Commit: built.Commit}}
	if built.Failure != "" {
		a.Verdicts = []run.Verdict{{By: run.Gates, Status: run.Fail, Gap: "The builder did not finish: " + built.Failure}}
		return a, nil
	}
	diff, err := judge.ReadDiff(ctx, r.bench.Repo, start, built.Commit)
	if errors.Is(err, git.ErrTooLarge) {
		a.Verdicts = []run.Verdict{{By: run.Gates, Status: run.Fail, Gap: "The change is too large to judge."}}
		return a, nil
	} else if err != nil {
		return a, err
	}
	if violations := r.fence.Check(p.Paths, diff.Changes); len(violations) > 0 {
		a.Verdicts = []run.Verdict{judge.Trespass(r.caseOf(p, a), diff, violations)}
		return a, nil
	}

	r.editPiece(p.ID, func(p *run.Piece) { p.Step = run.StepMeasure })
	r.exportAhead(built.Commit)
	var worse, worseAlone []run.Regression
	head := r.head
	group, measuring := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		a.Start, a.Work, worse, err = r.compare(measuring, start, built.Commit, head)
		return err
	})
	group.Go(func() (err error) {
		worseAlone, err = r.withoutNewTests(measuring, head, built.Commit)
		return err
	})
	if err := group.Wait(); err != nil {
		return a, err
	}
	// A flaky gate can fail without the new tests as it can with them.
	flaky := slices.Concat(r.measurement(a.Start).Flaky(), r.measurement(a.Work).Flaky())
	worseAlone = slices.DeleteFunc(worseAlone, func(w run.Regression) bool { return slices.Contains(flaky, w.After.Gate) })
	c := r.caseOf(p, a)
	if a.Pictures, err = browser.Compare(r.pictures, c.Before, c.After, mostPictures); err != nil {
		return a, err
	}
	switch {
	case len(worse) > 0:
		a.Verdicts = []run.Verdict{judge.Regressed(c, diff, worse, "")}
	case len(worseAlone) > 0:
		a.Verdicts = []run.Verdict{judge.Regressed(c, diff, worseAlone, "The original tests must pass without the new ones. ")}
	default:
		r.editPiece(p.ID, func(p *run.Piece) { p.Step = run.StepJudge })
		r.combineAhead(p.ID, a)
		c.Diff, c.Changed = diff, a.Pictures
		a.Verdicts, err = r.panel().Hear(ctx, c)
	}
	return a, err
}

// mostPictures is how many views of an attempt are shown before and after.
const mostPictures = 4

// caseOf gathers what critics may know about an attempt at p.
func (r *round) caseOf(p run.Piece, a run.Attempt) judge.Case {
	record := r.snapshot()
	rd := record.Round()
	return judge.Case{
		Key: fmt.Sprintf("%s/%d/%s", p.ID, len(p.Attempts), a.Work.Commit), Round: rd.Number,
		Piece: p.ID, Title: p.Title, Paths: p.Paths, Bar: record.Bar,
		Criteria: record.CriteriaOf(p), Retest: retests(&record, p), Dismissed: record.Dismissals,
		From: a.Start.Commit, To: a.Work.Commit, Before: record.Counted(rd, a.Start), After: record.Counted(rd, a.Work),
	}
}

// retests returns the open findings that p answers for: those of earlier rounds that
// fall to it, those of its own first attempt and, for the smoother, those of the whole.
func retests(r *run.Run, p run.Piece) []run.Finding {
	rd := r.Round()
	findings := slices.DeleteFunc(r.OpenFindings(), func(f run.Finding) bool { return answerable(rd, f) != p.ID })
	findings = append(findings, p.Last().Findings()...)
	if p.ID == smoothing {
		findings = append(findings, clashes(rd.LastWhole(), p.Paths)...)
	}
	return retestable(r, findings)
}

// retestable returns each of findings once, leaving out those that no critic has a say in.
func retestable(r *run.Run, findings []run.Finding) []run.Finding {
	return slices.DeleteFunc(run.Distinct(findings), func(f run.Finding) bool { return f.Basis == run.BasisGate || r.IsDismissed(f.ID) })
}

// answerable returns the one piece that a finding falls to, or "". Of several that own its file, it is the last.
func answerable(rd *run.Round, f run.Finding) string {
	for _, fits := range []func(run.Piece) bool{
		func(p run.Piece) bool { return p.ID == f.Piece },
		func(p run.Piece) bool { return slices.Contains(p.Criteria, f.Criterion) },
		func(p run.Piece) bool { return f.Path != "" && fence.Owns(p.Paths, f.Path) },
	} {
		for _, p := range slices.Backward(rd.Pieces) {
			if p.ID != smoothing && fits(p) {
				return p.ID
			}
		}
	}
	return ""
}
