package agent

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"gauntlet/internal/run"
)

// The two ways in which an agent itself can let a call down.
var (
	// ErrMalformed says that two answers in a row were missing, misshapen or refused by the caller's check.
	ErrMalformed = errors.New("gave no usable answer")
	// ErrFailed says that the agent crashed or reached a limit, or that its model's API failed.
	ErrFailed = errors.New("failed")
)

// Ask gives a task to a fresh agent. The answer must fit T's schema, in which
// fields without omitempty are required, and then pass check, which may be nil.
// One that does not gets one more call, in the same Box, with the reason.
//
// The error may be [ErrMalformed], [ErrFailed], meter.ErrKey, meter.ErrBudget,
// meter.ErrDay, or the context's cause. The spend is true either way.
func Ask[T any](ctx context.Context, crew *Crew, task Task, check func(T) error) (T, run.Spend, error) {
	var none T
	spend := run.Spend{Role: task.Role}
	shape, err := shapeOf[T]()
	if err != nil {
		return none, spend, err
	}
	for retried := false; ; retried = true {
		text, cost, err := crew.call(ctx, task, shape)
		if spend = spend.Add(cost); err != nil {
			return none, spend, err
		}
		var answer T
		if err = shape.decode(text, &answer); err == nil && check != nil {
			err = check(answer)
		}
		switch {
		case err == nil:
			return answer, spend, nil
		case retried:
			return none, spend, fmt.Errorf("the %s %w: %w", task.Role, ErrMalformed, err)
		}
		task.Prompt += correction(text, err)
	}
}

// correction tells the second agent what became of the first one's answer.
func correction(answer string, reason error) string {
	const mostRepeated = 32 << 10
	var p Prompt
	p.Add("earlier_answer", answer[:min(len(answer), mostRepeated)])
	p.Add("why_it_was_refused", reason.Error())
	return "\n\n" + p.String() + "That was an earlier attempt at this task, and the files are as it left them. Put it right and give the whole answer."
}

// paragraphs joins the texts that are not blank.
func paragraphs(texts ...string) string {
	var kept []string
	for _, text := range texts {
		if text = strings.TrimSpace(text); text != "" {
			kept = append(kept, strings.ToValidUTF8(text, "\uFFFD"))
		}
	}
	return strings.Join(kept, "\n\n")
}
