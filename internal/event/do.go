package event

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"gauntlet/internal/github"
	"gauntlet/internal/loop"
	"gauntlet/internal/report"
	"gauntlet/internal/run"
)

// Do carries out an admitted request and answers it. A refusal is an outcome, not an error.
// After an error it may be called again; a *workbench.Busy says when.
func (h *Handler) Do(ctx context.Context, req Request) (Outcome, error) {
	j := h.job(req)
	switch req.Verb {
	case Help:
		return j.help(ctx)
	case Unknown:
		return j.refuse(ctx, &run.Refusal{Why: fmt.Sprintf("There is no command “%s”.", req.Text), Try: suggest(req.Text)})
	case Prompt, Debate, Decide:
		return j.companion(ctx)
	}
	if req.OnIssue {
		return j.refuse(ctx, &run.Refusal{Why: fmt.Sprintf("“%s” works on a pull request, and this is an issue.", req.Verb), Try: Help})
	}
	return j.command(ctx)
}

func (j *job) help(ctx context.Context) (Outcome, error) {
	var rows []string
	for _, c := range commands {
		if c.anywhere || !j.req.OnIssue {
			rows = append(rows, report.Row(report.Code(strings.TrimSpace(prefix+" "+string(c.verb)+" "+c.args)), c.help))
		}
	}
	text := report.Table([]string{"Command", "What it does"}, rows) +
		"\n\nA command goes on the first line of a new comment, and needs write access. " +
		"On a pull request, adding the label `" + Label + "` starts a run, and removing it stops one."
	return Outcome{Summary: (&run.Run{}).Summary(), Markdown: text}, j.answer(ctx, text)
}

// command gives the request to the loop.
func (j *job) command(ctx context.Context) (Outcome, error) {
	// The request may have waited in a queue, so what Admit read is old.
	pull, err := j.Repo.Pull(ctx, j.req.Number)
	if err != nil {
		return Outcome{}, err
	}
	objection, err := j.objection(ctx, pull)
	if err != nil {
		return Outcome{}, err
	}
	c := j.order()
	if objection != nil {
		// It does not apply to a request that is only being delivered again.
		now, err := j.look(ctx, pull)
		if err != nil {
			return Outcome{}, err
		}
		if !now.Repeats(c) {
			return j.conclude(ctx, now, objection)
		}
	}
	show, stop := j.pub.Follow(ctx)
	defer stop()
	l := j.loop(pull)
	l.Progress = show
	result, err := l.Do(ctx, c)
	refusal, refused := errors.AsType[*run.Refusal](err)
	if err != nil && !refused {
		return Outcome{Summary: result.Summary()}, err
	}
	if err := j.mend(ctx, result, refused); err != nil {
		return Outcome{Summary: result.Summary()}, err
	}
	return j.conclude(ctx, result, refusal)
}

// order is the request as the loop takes it.
func (j *job) order() run.Command {
	c := run.Command{Verb: j.req.Verb, Text: j.req.Text, By: j.req.By, Door: j.Repo.Login, ID: j.req.ID}
	if c.Verb == run.Continue {
		c.Seen = &j.req.Seen
	}
	return c
}

// look returns the run as it stands, which is the zero Run if there is none.
func (j *job) look(ctx context.Context, pull github.Pull) (loop.Result, error) {
	now, err := j.loop(pull).Do(ctx, run.Command{Verb: run.Show, Door: j.Repo.Login})
	if errors.As(err, new(*run.Refusal)) {
		return now, nil
	}
	return now, err
}

// conclude answers whoever asked, if the round's report does not.
func (j *job) conclude(ctx context.Context, result loop.Result, refusal *run.Refusal) (Outcome, error) {
	out, links := Outcome{Summary: result.Summary()}, j.pub.Links(result.Record)
	if result.Round() != nil {
		out.Markdown = report.Progress(&result.Run, links)
	}
	var answer string
	switch {
	case j.req.ends() && !result.Repeats(run.Command{ID: j.req.ID}):
		return out, nil // There was nothing to end, and nobody asked for an answer.
	case refusal != nil:
		answer = j.worded(refusal)
		out.Summary.State, out.Summary.Reason, out.Markdown = run.Refused, "", answer
	case j.req.Verb == run.Show:
		answer = strings.TrimSpace(report.Reply(result.Said) + "\n\n" + report.Status(&result.Run, links))
	case result.Said != "":
		answer = report.Reply(result.Said)
	default:
		return out, nil
	}
	return out, j.answer(ctx, answer)
}

// mend posts what the record counts as reported and the pull request may lack: work that the other door
// landed or undid, or a round's report that someone deleted, without which no continue could follow it.
func (j *job) mend(ctx context.Context, result loop.Result, refused bool) error {
	if !result.Reported || result.State == run.Running {
		return nil
	}
	switch verb := j.req.Verb; {
	case verb == run.Continue && refused && result.State == run.Waiting:
		talk, err := j.pub.Conversation(ctx)
		if err != nil || newestReport(talk, Request{}) == result.Mark() {
			return err
		}
	case (verb == run.Land || verb == run.Undo) && !refused && result.Said == "":
	default:
		return nil
	}
	return j.pub.Report(ctx, result.Record)
}
