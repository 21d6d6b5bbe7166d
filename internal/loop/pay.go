package loop

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"gauntlet/internal/agent"
	"gauntlet/internal/judge"
	"gauntlet/internal/meter"
	"gauntlet/internal/run"
)

// once returns the answer saved under key, or else pays for it and saves it.
// A judge.Failure is saved like an answer, so that no agent is asked twice.
func once[T any](ctx context.Context, r *round, key string, pay func() (T, error)) (answer T, err error) {
	call, saved := r.saved(key)
	if saved && call.Failure != "" {
		return answer, judge.Failure(call.Failure)
	} else if saved {
		err = json.Unmarshal(call.Answer, &answer)
		return answer, err
	}

	answer, err = pay()
	if failure := judge.Failure(""); errors.As(err, &failure) {
		call.Failure = string(failure)
	} else if err != nil {
		return answer, err
	} else if call.Answer, err = json.Marshal(answer); err != nil {
		return answer, err
	}
	r.edit(func(_ *run.Run, rd *run.Round) {
		if rd.Calls == nil {
			rd.Calls = map[string]run.Call{}
		}
		rd.Calls[key], r.unsaved = call, true
	})
	// The push runs beside whatever is free to do next. If it fails, the next save says so.
	r.saves.Go(func() { _ = r.save(ctx) })
	return answer, err
}

// saved returns the answer that was paid for under key, if there is one.
func (r *round) saved(key string) (run.Call, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	call, ok := r.run.Round().Calls[key]
	return call, ok
}

// ask has a fresh agent do task within the round's budget. If the agent is at fault, the error is a judge.Failure.
func ask[T any](ctx context.Context, r *round, task agent.Task, check func(T) error) (answer T, err error) {
	// Nothing more is bought until what was bought before is safe, which also proves that the lock is still ours.
	if err := r.save(ctx); err != nil {
		return answer, err
	}
	timed, cancel := context.WithDeadline(ctx, r.deadline(task.Role))
	defer cancel()
	var spend run.Spend
	if err = timed.Err(); err == nil {
		answer, spend, err = agent.Ask(timed, r.crew, task, check)
		spend.Role = task.Role
		r.charge(spend)
	}
	switch {
	case err == nil:
		return answer, nil
	case ctx.Err() != nil:
		return answer, context.Cause(ctx)
	case timed.Err() != nil:
		r.note(run.NoteEvent, "The round's time budget ran out.")
		return answer, judge.Failure("it ran out of time.")
	}
	return answer, r.blame(task.Role, err)
}

// charge counts even when the run has been stopped: the money is spent all the same.
func (r *round) charge(spend run.Spend) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.run.Round().Charge(spend)
}

// heldBack is the share of the time budget that only critics may use, so that built work is always judged.
const heldBack = 0.25

func (r *round) deadline(role run.Role) time.Time {
	budget := time.Duration(r.Budget.Minutes * float64(time.Minute))
	reserve := time.Duration(float64(budget) * heldBack)
	if role == run.Lead || role == run.Builder || role == run.Smoother {
		return r.began.Add(budget - reserve)
	}
	// Slow gates must not eat the critics' share.
	return r.began.Add(max(budget, time.Since(r.began)+reserve))
}

// blame turns an agent's error into a Failure, noting what concerns the whole round.
func (r *round) blame(role run.Role, err error) error {
	switch {
	case errors.Is(err, meter.ErrDay):
		r.note(run.NoteEvent, "The operator's ceiling on tokens for the day was reached.")
	case errors.Is(err, meter.ErrBudget):
		r.note(run.NoteEvent, "The round's token budget ran out.")
	case errors.Is(err, meter.ErrKey) && role == run.Lead:
		return &run.Refusal{Why: run.Sentence(err)}
	case errors.Is(err, meter.ErrKey):
		r.note(run.NotePerson, run.Sentence(err))
	}
	r.log().Warn("an agent gave no answer", "role", role, "error", err)
	return judge.Failure(fmt.Sprintf("%.1000s", err.Error()))
}

// exhausted reports whether there is no time or no money left to build with.
func (r *round) exhausted() bool {
	return time.Now().After(r.deadline(run.Builder)) || r.budget.Check(run.Builder) != nil
}

// question lets a panel ask an agent, once.
func question[T any](r *round) func(context.Context, judge.Question, func(T) error) (T, error) {
	return func(ctx context.Context, q judge.Question, check func(T) error) (T, error) {
		return once(ctx, r, q.Key, func() (answer T, err error) {
			if q.Task.Box, err = r.readOnly(ctx, q.Task.Role, q.Commit); err != nil {
				return answer, err
			}
			return ask(ctx, r, q.Task, check)
		})
	}
}

func (r *round) panel() *judge.Panel {
	return &judge.Panel{
		Repo: r.bench.Repo, Brief: r.brief, Pictures: r.pictures, Browses: r.crew.Browses(run.Critic),
		Critic: question[agent.Critique](r), Judge: question[agent.Preference](r),
	}
}
