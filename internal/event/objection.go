package event

import (
	"context"
	"fmt"

	"gauntlet/internal/github"
	"gauntlet/internal/publish"
	"gauntlet/internal/run"
)

// objection returns what stands against the request that only GitHub knows of, or nil.
func (j *job) objection(ctx context.Context, pull github.Pull) (*run.Refusal, error) {
	switch {
	case j.req.Verb == run.Stop:
		return j.lateStop(ctx, pull)
	case !j.req.Long():
		return nil, nil
	case !pull.Open():
		return &run.Refusal{Why: "This pull request is closed.", Cure: "Reopen it, then ask again."}, nil
	case pull.Head.Repo.Name == "":
		return &run.Refusal{Why: "The fork that this pull request came from has been deleted.", Cure: "Open a new pull request from a branch that exists."}, nil
	case j.req.Verb.Buys() && pull.Fork() && j.req.Head != pull.Head.SHA:
		return &run.Refusal{Why: "The fork has been pushed to since this was asked.", Cure: "Read the new commits, then ask again.", Try: j.req.Verb}, nil
	case j.req.Verb == run.Continue:
		return nil, nil // The loop holds it to the report that it saw.
	}
	return j.overtaken(ctx, pull)
}

// overtaken refuses a start, a land or an undo that a round's report has followed, and a start that was called off while it waited.
func (j *job) overtaken(ctx context.Context, pull github.Pull) (*run.Refusal, error) {
	talk, err := j.pub.Conversation(ctx)
	if err != nil {
		return nil, err
	}
	if refusal := j.unread(talk); refusal != nil || j.req.Verb != run.Start {
		return refusal, nil
	}
	end, err := j.calledOff(ctx, pull, talk)
	switch {
	case end == nil:
		return nil, err
	case end.By == "":
		return &run.Refusal{Why: "The label was removed before the run began, so nothing was started."}, nil
	}
	return &run.Refusal{Why: fmt.Sprintf("%s said stop before the run began, so nothing was started.", end.By)}, nil
}

// calledOff returns the close, the removal of the label or the writer's stop that has followed a start, or nil.
func (j *job) calledOff(ctx context.Context, pull github.Pull, talk publish.Posts) (*run.Command, error) {
	switch {
	case !pull.Open():
		return &run.Command{Verb: run.Close}, nil
	case j.req.Via == ViaLabel && !pull.Has(Label):
		return &run.Command{Verb: run.Stop}, nil
	}
	for _, c := range talk.All {
		if verb, _, _ := parseCommand(c.Body); verb != run.Stop || c.Author.Bot() || !j.req.precedes(c) {
			continue
		}
		if writer, err := j.isWriter(ctx, c.Author.Login); err != nil {
			return nil, err
		} else if writer {
			return &run.Command{Verb: run.Stop, By: c.Author.Login}, nil
		}
	}
	return nil, nil
}

// endIfCalledOff looks again once a start has opened its run, before anything is paid for.
// Opening takes a clone, and a stop or a close that came meanwhile found no run to end.
func (j *job) endIfCalledOff(ctx context.Context) error {
	if j.req.Verb != run.Start {
		return nil
	}
	pull, err := j.Repo.Pull(ctx, j.req.Number)
	if err != nil {
		return err
	}
	talk, err := j.pub.Conversation(ctx)
	if err != nil {
		return err
	}
	end, err := j.calledOff(ctx, pull, talk)
	if end == nil {
		return err
	}
	end.Door = j.Repo.Login
	if _, err := j.loop(pull).Do(ctx, *end); err != nil {
		return err
	}
	<-ctx.Done() // The round sees the stop as it would any other.
	return context.Cause(ctx)
}
