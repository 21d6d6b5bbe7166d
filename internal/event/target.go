package event

import (
	"context"
	"strings"

	"gauntlet/internal/github"
	"gauntlet/internal/loop"
	"gauntlet/internal/run"
)

const noCI = "These commits were pushed with the workflow's GITHUB_TOKEN, so CI did not start on them by itself. " +
	"Approve or rerun it, or give the Action an App's id and key."

func (j *job) loop(pull github.Pull) *loop.Loop {
	return &loop.Loop{Machine: j.machine(), Log: j.log, Target: j.target(pull), Report: j.pub.Report}
}

// target describes the pull request to the loop.
func (j *job) target(pull github.Pull) loop.Target {
	t := loop.Target{
		Remote:  j.Repo.Remote(),
		Subject: run.Subject{PR: pull.Number, Branch: pull.Head.Ref, Base: pull.Base.Ref, Fork: pull.Fork()},
		Goal:    strings.TrimSpace(pull.Title + "\n\n" + newlines.Replace(pull.Body)),
		Briefing: func(ctx context.Context) (b loop.Briefing, err error) {
			if err := j.endIfCalledOff(ctx); err != nil {
				return b, err
			}
			if b, err = j.briefing(ctx); err == nil {
				b.Decisions, err = j.decisions(ctx, pull)
			}
			return b, err
		},
		Rules: func(ctx context.Context) (loop.Signer, error) {
			return j.rules(ctx, pull.Head.Ref)
		},
	}
	if pull.Fork() {
		t.ForkHead = j.req.Head
	}
	if !j.Repo.IsApp() {
		t.Caveat = noCI
	}
	return t
}

// briefing gathers what writers have replied to findings. Nobody else's words reach an agent.
func (j *job) briefing(ctx context.Context) (loop.Briefing, error) {
	b := loop.Briefing{Replies: map[string][]string{}}
	notes, err := j.pub.Notes(ctx)
	if err != nil {
		return b, err
	}
	findings := notes.Findings()
	for _, c := range notes.All {
		id, text := findings[c.ReplyTo], strings.TrimSpace(ownWords(newlines.Replace(c.Body)))
		if _, _, command := parseCommand(c.Body); id == "" || text == "" || command || c.Author.Bot() {
			continue
		}
		if writer, err := j.isWriter(ctx, c.Author.Login); err != nil {
			return b, err
		} else if writer {
			b.Replies[id] = append(b.Replies[id], text)
		}
	}
	return b, nil
}
