package event

import (
	"context"
	"errors"
	"log/slog"

	"gauntlet/internal/config"
	"gauntlet/internal/github"
	"gauntlet/internal/meter"
	"gauntlet/internal/run"
)

// A Handler takes the requests of one repository. It keeps no state, so one can be made for each.
type Handler struct {
	Repo     *github.Repo
	Operator config.Operator
	// Day counts tokens against the operator's daily ceiling. If nil, a file in the cache does.
	Day meter.Day
	Log *slog.Logger
	// Webhooks is set by the App: a press of a check run's button will reach it.
	Webhooks bool
}

// An Outcome is what came of a request.
type Outcome struct {
	// Summary's state is run.Refused after a refusal, and empty where there is no run.
	Summary run.Summary
	// Markdown tells the same to a person. It is empty if there is nothing to tell.
	Markdown string
}

// Admit is the quick step. It returns the request to give to Do, or false if
// there is nothing more to do; whoever needed telling has then been told.
func (h *Handler) Admit(ctx context.Context, req Request) (Request, bool, error) {
	return req, false, errors.ErrUnsupported
}

// Do carries out an admitted request and answers it. A refusal is an outcome, not an error.
// After an error it may be called again; a *workbench.Busy says when.
func (h *Handler) Do(ctx context.Context, req Request) (Outcome, error) {
	return Outcome{}, errors.ErrUnsupported
}

// Queued tells people that an admitted request is waiting for a free worker.
func (h *Handler) Queued(ctx context.Context, req Request) error { return errors.ErrUnsupported }

// Failed tells people that a door has given up on a request because of cause.
func (h *Handler) Failed(ctx context.Context, req Request, cause error) error {
	return errors.ErrUnsupported
}
