package event

import (
	"cmp"
	"context"
	"log/slog"

	"gauntlet/internal/agent"
	"gauntlet/internal/config"
	"gauntlet/internal/github"
	"gauntlet/internal/meter"
	"gauntlet/internal/publish"
	"gauntlet/internal/report"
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
	// Hide lists folders of the door's own that no sandbox may see.
	Hide []string
}

// An Outcome is what came of a request.
type Outcome struct {
	// Summary's state is run.Refused after a refusal, and empty where there is no run.
	Summary run.Summary
	// Markdown tells the same to a person. It is empty if there is nothing to tell.
	Markdown string
}

// A job is one request in the hands of a Handler.
type job struct {
	*Handler
	req Request
	pub *publish.Publisher
	log *slog.Logger
	// writers remembers who was found to have write access, and who not.
	writers map[string]bool
}

func (h *Handler) job(req Request) *job {
	log := cmp.Or(h.Log, slog.New(slog.DiscardHandler))
	return &job{h, req, &publish.Publisher{Repo: h.Repo, Number: req.Number, Live: h.Webhooks, Log: log}, log, map[string]bool{}}
}

func (j *job) machine() agent.Machine {
	return agent.Machine{Operator: j.Operator, Day: j.Day, Hide: j.Hide, Say: func(text string) { j.log.Info(text) }}
}

func (j *job) isWriter(ctx context.Context, login string) (bool, error) {
	writer, known := j.writers[login]
	if known {
		return writer, nil
	}
	writer, err := j.Repo.CanWrite(ctx, login)
	if err == nil {
		j.writers[login] = writer
	}
	return writer, err
}

func (j *job) answerKey() string { return "answer/" + j.req.ID }

// answer gives the request its one answer, where it was asked.
func (j *job) answer(ctx context.Context, body string) error {
	return j.pub.Say(ctx, j.req.Thread, j.answerKey(), body)
}

// refuse answers with a refusal.
func (j *job) refuse(ctx context.Context, refusal *run.Refusal) (Outcome, error) {
	out := Outcome{Summary: (&run.Run{State: run.Refused}).Summary(), Markdown: j.worded(refusal)}
	return out, j.answer(ctx, out.Markdown)
}

func (j *job) worded(refusal *run.Refusal) string {
	return report.Refusal(refusal, report.Links{Repo: j.Repo.URL()})
}

// Queued tells people that an admitted request is waiting for a free worker.
func (h *Handler) Queued(ctx context.Context, req Request) error {
	text := "⏳ Queued: every worker is busy. This will begin by itself when one is free."
	return h.job(req).pub.Say(ctx, req.Thread, "queued/"+req.ID, report.Reply(text))
}

// Failed tells people that a door has given up on a request because of cause.
func (h *Handler) Failed(ctx context.Context, req Request, cause error) error {
	j := h.job(req)
	if req.Via == ViaClose {
		return nil // Nobody is waiting for an answer.
	}
	if writer, err := j.isWriter(ctx, req.By); !writer {
		return err
	}
	failure := &run.Refusal{Why: "Gauntlet met an error that it could not get past.", Cure: "Ask again once it is mended.", Log: cause.Error()}
	if req.Verb.Buys() {
		failure.Cure = "If a round had begun, its finished steps are saved and it can be resumed. Otherwise, ask again."
		failure.Try = run.Continue
	}
	return j.pub.Say(ctx, req.Thread, "failed/"+req.ID, j.worded(failure))
}
