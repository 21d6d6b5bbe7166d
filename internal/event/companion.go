package event

import (
	"context"
	"fmt"

	"gauntlet/internal/run"
)

// companion takes the requests that need no run: prompt, debate and decide, on an issue or a pull request.
func (j *job) companion(ctx context.Context) (Outcome, error) {
	return j.refuse(ctx, &run.Refusal{Why: fmt.Sprintf("This release cannot carry out “%s” on GitHub.", j.req.Verb), Try: Help})
}
