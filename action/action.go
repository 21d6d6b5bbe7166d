// Package action is the GitHub Action's door to Gauntlet.
//
// One job takes one event, and so does one round at most. It needs no checkout and
// keeps nothing: the run, the lock and the day's tokens are refs in the repository.
//
// A refusal is a reply on the pull request and leaves the job green. The job is
// red only when Gauntlet could not do what was asked.
package action

import (
	"context"
	"errors"
	"log/slog"
	"strconv"

	"github.com/spf13/cobra"

	"gauntlet/internal/cli"
	"gauntlet/internal/event"
	"gauntlet/internal/report"
	"gauntlet/internal/workbench"
)

// Command returns `gauntlet action`.
func Command(env *cli.Env) *cobra.Command {
	var needsSandbox bool
	c := &cobra.Command{
		Use:   "action",
		Short: "Take the event of a GitHub Actions job",
		Long:  "Take the event of a GitHub Actions job. action.yml runs this; docs/action.md has its inputs and outputs.",
		Args:  cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error {
			r := runner{env.Out, env.Getenv}
			if needsSandbox {
				if req, asks, _ := readEvent(r); asks && req.Long() {
					return nil
				}
				return cli.ExitUnmet
			}
			outcome, err := take(c.Context(), r, env.Environ)
			if err != nil {
				outcome.Markdown = "### Gauntlet could not finish\n\n" + report.Fence("text", err.Error())
			}
			if err = errors.Join(err, publish(r, outcome)); err != nil {
				r.Errorf("%v", err)
				return cli.ExitError
			}
			return nil
		},
	}
	c.Flags().BoolVar(&needsSandbox, "needs-sandbox", false, "do nothing, and exit 0 only if the event may start a sandbox")
	return c
}

var errCancelled = errors.New("The job was cancelled. Finished steps are saved: comment `/gauntlet continue` to resume the round.")

// take carries out the job's event.
func take(ctx context.Context, r runner, environ []string) (event.Outcome, error) {
	in := readInputs(r)
	log := slog.New(slog.NewTextHandler(r, &slog.HandlerOptions{ReplaceAttr: withoutTime}))
	req, asks, err := readEvent(r)
	if err != nil {
		return event.Outcome{}, err
	}
	if !asks {
		log.Info("this event asks for nothing")
		return event.Outcome{}, nil
	}
	log.Info("request", "verb", req.Verb, "number", req.Number, "by", req.By)
	h := &event.Handler{Log: log}
	if h.Repo, err = in.signIn(ctx, r, log, req.Repo); err != nil {
		return event.Outcome{}, err
	}
	if h.Operator, err = in.operator(r, environ); err != nil {
		return event.Outcome{}, errors.Join(err, h.Failed(ctx, req, err))
	}
	if h.Operator.DayTokens > 0 && req.Long() {
		day, err := workbench.OpenDay(ctx, h.Operator, h.Repo.Remote())
		if err != nil {
			return event.Outcome{}, errors.Join(err, h.Failed(ctx, req, err))
		}
		h.Day = day
		defer func() {
			if err := day.Close(); err != nil {
				log.Warn("this job's tokens were not counted against the day", "error", err)
			}
		}()
	}

	outcome, err := carryOut(ctx, h, req)
	switch {
	case err == nil:
		s := outcome.Summary
		log.Info("done", "state", s.State, "reason", s.Reason, "round", s.Round, "tokens", s.Tokens)
		return outcome, nil
	case ctx.Err() != nil:
		return outcome, errCancelled
	}
	return outcome, errors.Join(err, h.Failed(ctx, req, err))
}

func publish(r runner, outcome event.Outcome) error {
	s := outcome.Summary
	err := errors.Join(r.SetOutput("state", string(s.State)), r.SetOutput("reason", string(s.Reason)), r.SetOutput("round", strconv.Itoa(s.Round)))
	if outcome.Markdown == "" {
		return err
	}
	return errors.Join(err, r.AddStepSummary(outcome.Markdown))
}

// withoutTime drops the time from a line of the log, which the runner stamps itself.
func withoutTime(_ []string, a slog.Attr) slog.Attr {
	if a.Key == slog.TimeKey {
		return slog.Attr{}
	}
	return a
}
