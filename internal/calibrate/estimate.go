package calibrate

import (
	"context"
	"sync"

	"gauntlet/internal/agent"
	"gauntlet/internal/judge"
	"gauntlet/internal/run"
)

// An Estimate is what a trial is expected to cost.
type Estimate struct {
	Cases, Calls int
	Tokens       int64
}

// Rules of thumb, not measurements: no tokenizer is run.
const (
	bytesPerToken = 4
	pictureTokens = 600
	// A harness adds its tools and the answer's schema to each request, and the model thinks and answers.
	requestTokens = 2500
	// A source critic reads a file or two before it answers.
	criticRequests = 3
)

// Estimate builds every prompt, and sends none.
func (t *Trial) Estimate(ctx context.Context) (Estimate, error) {
	e := Estimate{Cases: len(t.cases)}
	var mu sync.Mutex
	count := func(task agent.Task) error {
		tokens := len(task.Instructions+task.Context+task.Prompt)/bytesPerToken + len(task.Images)*pictureTokens + requestTokens
		if task.Role == run.Critic {
			tokens *= criticRequests
		}
		mu.Lock()
		defer mu.Unlock()
		e.Calls, e.Tokens = e.Calls+1, e.Tokens+int64(tokens)
		return judge.Failure("it was not asked")
	}
	panel := t.panel
	panel.Browses, panel.Critic, panel.Judge = true, counting[agent.Critique](count), counting[agent.Preference](count)
	for _, c := range t.cases {
		if _, err := c.judged(ctx, &panel); err != nil {
			return e, err
		}
	}
	return e, nil
}

func counting[T any](count func(agent.Task) error) func(context.Context, judge.Question, func(T) error) (T, error) {
	return func(_ context.Context, q judge.Question, _ func(T) error) (none T, _ error) {
		return none, count(q.Task)
	}
}
