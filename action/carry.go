package action

import (
	"context"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v5"

	"gauntlet/internal/event"
	"gauntlet/internal/github"
	"gauntlet/internal/report"
	"gauntlet/internal/run"
	"gauntlet/internal/wait"
	"gauntlet/internal/workbench"
)

// carryOut admits req and does it.
func carryOut(ctx context.Context, h *event.Handler, asked event.Request) (outcome event.Outcome, err error) {
	var req event.Request
	var admitted bool
	if err := persist(ctx, h, func() (err error) {
		req, admitted, err = h.Admit(ctx, asked)
		return err
	}); err != nil {
		return outcome, err
	}
	switch {
	case admitted:
		err = persist(ctx, h, func() (err error) {
			outcome, err = do(ctx, h, req)
			return err
		})
	case asked.Comment != 0 || asked.Long(): // Not a close or an unlabel, which only found no run to end.
		outcome.Summary.State = run.Refused
		outcome.Markdown = report.Reply("Nothing was done: the sender has no write access, or the request was already answered or withdrawn.")
	}
	return outcome, err
}

// persist tries step a few times, since there is no queue behind a job to do so.
func persist(ctx context.Context, h *event.Handler, step func() error) error {
	_, err := backoff.Retry(ctx, func() (any, error) {
		err := step()
		if github.Refused(err) {
			return nil, backoff.Permanent(err)
		}
		return nil, err
	}, backoff.WithMaxTries(4), backoff.WithMaxElapsedTime(0), backoff.WithNotify(func(err error, _ time.Duration) {
		h.Log.Warn("trying again", "error", err)
	}))
	return err
}

// do waits while the lock's holder may be dead. One who renews the lock is alive, and is doing this very request.
func do(ctx context.Context, h *event.Handler, req event.Request) (event.Outcome, error) {
	var first *workbench.Busy
	for {
		outcome, err := h.Do(ctx, req)
		busy, ok := errors.AsType[*workbench.Busy](err)
		switch {
		case !ok:
			return outcome, err
		case first == nil:
			first = busy
			h.Log.Info("waiting for the lock", "holder", busy.Holder)
		case busy.Until.After(first.Until) && req.Long():
			outcome.Markdown = report.Reply("Another job, or the App, is already doing this.")
			return outcome, nil
		}
		if err := wait.For(ctx, min(max(time.Until(busy.Until), time.Second), 5*time.Second)); err != nil {
			return outcome, err
		}
	}
}
