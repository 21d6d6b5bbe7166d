package event

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gauntlet/internal/github"
	"gauntlet/internal/publish"
	"gauntlet/internal/run"
	"gauntlet/internal/workbench"
)

// Admit is the quick step. It returns the request to give to Do, or false if
// there is nothing more to do; whoever needed telling has then been told.
func (h *Handler) Admit(ctx context.Context, req Request) (Request, bool, error) {
	j := h.job(req)
	admit := j.admitCommand
	if req.ends() {
		admit = j.admitEnd
	}
	ok, err := admit(ctx)
	return j.req, ok && err == nil, err
}

// admitEnd admits a close or the removal of the label, if it still stands and there is a run.
// Whoever GitHub let do either may end the run: that spends nothing, and loses nothing.
func (j *job) admitEnd(ctx context.Context) (bool, error) {
	if ran, err := j.Repo.HasRef(ctx, workbench.PullRef(j.Operator, j.req.Number)); !ran {
		return false, err
	}
	pull, err := j.Repo.Pull(ctx, j.req.Number)
	if j.req.Via == ViaClose {
		return !pull.Open(), err
	}
	return !pull.Has(Label), err
}

func (j *job) admitCommand(ctx context.Context) (bool, error) {
	if writer, err := j.isWriter(ctx, j.req.By); err != nil {
		return false, err
	} else if !writer && j.req.Via == ViaTick {
		return false, errors.Join(j.untick(ctx), j.turnAway(ctx))
	} else if !writer {
		return false, j.turnAway(ctx)
	}
	j.react(ctx)
	if j.req.Via == ViaLabel {
		if current, err := j.identifyLabel(ctx); !current {
			return false, err
		}
	}
	talk, asked, err := j.posts(ctx)
	// What was refused once is not granted on a redelivery.
	if err != nil || asked.Has(j.answerKey()) {
		return false, err
	}
	switch {
	case j.req.Via == ViaTick:
		return slices.ContainsFunc(talk.All, func(c github.Comment) bool { return c.ID == j.req.Comment && c.Author.Login == j.Repo.Login }), nil
	case j.req.Verb.Buys() && j.req.Via != ViaButton:
		j.req.Seen = newestReport(talk, j.req)
	case j.req.Verb == run.Dismiss:
		j.req.Text = naming(asked.Findings()[j.req.Thread], j.req.Text)
	}
	if j.req.OnIssue || !j.req.Verb.Buys() {
		return true, nil
	}
	return j.pin(ctx)
}

// posts reads the conversation, and the posts among which the request is answered.
func (j *job) posts(ctx context.Context) (talk, asked publish.Posts, err error) {
	talk, err = j.pub.Conversation(ctx)
	if err != nil || j.req.Thread == 0 {
		return talk, talk, err
	}
	asked, err = j.pub.Notes(ctx)
	return talk, asked, err
}

// react shows at once that a comment was heard. Without the permission for that, the answer will do.
func (j *job) react(ctx context.Context) {
	if j.req.Via != ViaComment && j.req.Via != ViaDiff {
		return
	}
	reaction := "eyes"
	if j.req.Verb == Unknown {
		reaction = "confused"
	}
	if err := j.Repo.React(ctx, j.req.Comment, j.req.Via == ViaDiff, reaction); err != nil {
		j.log.WarnContext(ctx, "the command got no reaction", "error", err)
	}
}

// maxTurnedAway is how many people without access are told so on one pull request.
const maxTurnedAway = 3

// turnAway tells someone without write access so, the first time that they ask.
func (j *job) turnAway(ctx context.Context) error {
	const keyPrefix = "no-access/"
	talk, err := j.pub.Conversation(ctx)
	if err != nil {
		return err
	}
	told := 0
	for key := range talk.Ours() {
		if strings.HasPrefix(key, keyPrefix) {
			told++
		}
	}
	// Their commands may all be in hand at once, when no key has been posted yet to tell by.
	askedBefore := j.req.Via == ViaComment && slices.ContainsFunc(talk.All, func(c github.Comment) bool {
		_, _, command := parseCommand(c.Body)
		return command && c.Author.Login == j.req.By && c.ID < j.req.Comment
	})
	if askedBefore || told >= maxTurnedAway {
		return nil
	}
	refusal := &run.Refusal{Why: fmt.Sprintf("Gauntlet takes commands only from people with write access, which %s does not have.", j.req.By)}
	if j.req.Via == ViaLabel {
		refusal.Cure, refusal.Try = "The label started nothing: someone with write access can start the run.", run.Start
	}
	return j.pub.Say(ctx, 0, keyPrefix+j.req.By, j.worded(refusal))
}

// identifyLabel names the request after the entry that the label left in the pull request's
// history. It reports false if someone else has put the label on since: that has its own event.
func (j *job) identifyLabel(ctx context.Context) (bool, error) {
	history, err := j.labelHistory(ctx)
	// Where the history is closed to us, or has not caught up, the ID from the payload stands.
	if len(history) == 0 || history[len(history)-1].Event != "labeled" {
		return err == nil, err
	}
	change := history[len(history)-1]
	j.req.ID, j.req.At = requestID(ViaLabel, change.ID), change.At
	return change.Actor.Login == j.req.By || change.Actor.Login == "", nil
}

// labelHistory returns each time that the label was put on or taken off, oldest first, as far as GitHub will say.
func (j *job) labelHistory(ctx context.Context) ([]github.Change, error) {
	history, err := j.Repo.History(ctx, j.req.Number)
	if github.Refused(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(history, func(c github.Change) bool { return !strings.EqualFold(c.Label.Name, Label) }), nil
}

// pin reads the pull request as it is now and, for a fork, fixes the commit that the writer vouched for.
func (j *job) pin(ctx context.Context) (bool, error) {
	pull, err := j.Repo.Pull(ctx, j.req.Number)
	if err != nil || j.req.Via == ViaLabel && !pull.Has(Label) {
		return false, err
	}
	// A comment does not say which commit was before its writer, so any push since is one too many.
	if j.req.Head == "" && !pull.Head.Repo.Pushed.After(j.req.At) {
		j.req.Head = pull.Head.SHA
	}
	return true, nil
}

// naming makes the text of a dismiss name the finding whose thread it is in, unless it names one itself.
func naming(finding, text string) string {
	if finding == "" || strings.HasPrefix(strings.ToLower(strings.TrimLeft(text, "`'\"“")), "f-") {
		return text
	}
	return strings.TrimSpace(finding + " " + text)
}
