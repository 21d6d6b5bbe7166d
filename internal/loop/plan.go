package loop

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"gauntlet/internal/agent"
	"gauntlet/internal/judge"
	"gauntlet/internal/run"
)

// plan has the lead split the work. It reports false if no usable plan came of it.
func (r *round) plan(ctx context.Context) (bool, error) {
	plan, err := once(ctx, r, "lead", func() (plan agent.Plan, err error) {
		task, err := r.leadTask(ctx)
		if err != nil {
			return plan, err
		}
		return ask(ctx, r, task, r.planCheck())
	})
	if failure := judge.Failure(""); errors.As(err, &failure) {
		r.note(run.NoteEvent, "The lead gave no usable plan, so nothing was built: "+string(failure))
		return false, nil
	} else if err != nil {
		return false, err
	}
	pieces, err := r.order(plan)
	if err != nil {
		return false, fmt.Errorf("reading the saved plan: %w", err)
	}
	r.edit(func(record *run.Run, rd *run.Round) {
		if bar := run.Normalise(plan.Bar); record.Bar != "" && bar != record.Bar {
			rd.Note(run.NoteEvent, "The lead reworded the bar. It was: "+record.Bar)
		}
		record.Bar, rd.Step = run.Normalise(plan.Bar), run.StepBuild
		for _, w := range plan.Withdraw {
			record.Retire(w.ID, w.Why)
		}
		for _, text := range plan.NeedsPerson {
			rd.Note(run.NotePerson, text)
		}
		for _, planned := range pieces {
			p := run.Piece{ID: planned.ID, Title: planned.Title, Task: planned.Task, Paths: planned.Paths, After: planned.After, State: run.Pending}
			for _, c := range planned.Criteria {
				p.Criteria = append(p.Criteria, record.Require(r.criterion(c)))
			}
			if closed := r.closedPaths(p.Paths); len(closed) > 0 {
				rd.Note(run.NotePerson, fmt.Sprintf("“%s” needs a person for %s, which builders may not change.", p.Title, strings.Join(closed, ", ")))
				if len(closed) == len(p.Paths) {
					p.State, p.Why = run.Rejected, "It needs a person: every path it would change is protected."
				}
			}
			rd.Pieces = append(rd.Pieces, p)
		}
	})
	return true, nil
}

// closedPaths returns those of a piece's paths that are protected.
func (r *round) closedPaths(paths []string) []string {
	var closed []string
	for _, path := range paths {
		if _, ok := r.fence.Protects(path); ok {
			closed = append(closed, "`"+path+"`")
		}
	}
	return closed
}
