package event

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gauntlet/internal/debate"
	"gauntlet/internal/github"
	"gauntlet/internal/publish"
	"gauntlet/internal/report"
	"gauntlet/internal/run"
)

// companion takes the requests that need no run: prompt, debate and decide, on an issue or a pull request.
func (j *job) companion(ctx context.Context) (out Outcome, err error) {
	room := j.room(j.req.Number)
	var issue github.Issue
	if issue, room.Commit, err = j.setting(ctx); err != nil {
		return out, err
	}
	switch j.req.Verb {
	case Prompt:
		out, err = j.design(ctx, room, issue)
	case Debate:
		out, err = j.debate(ctx, room, issue)
	default:
		out, err = j.decide(ctx, room)
	}
	if refusal, ok := errors.AsType[*run.Refusal](err); ok {
		return j.refuse(ctx, refusal)
	}
	return out, err
}

// room describes an issue or a pull request to the debate.
func (j *job) room(number int) *debate.Room {
	return &debate.Room{
		Machine: j.machine(),
		Remote:  j.Repo.Remote(), Name: strconv.Itoa(number), Issues: j.otherIssues, Report: j.pub.Debate,
	}
}

// setting returns the issue as it is now, and the commit that agents read and take their config from. That is never a fork's.
func (j *job) setting(ctx context.Context) (issue github.Issue, commit string, err error) {
	if j.req.OnIssue {
		issue, err = j.Repo.Issue(ctx, j.req.Number)
	} else {
		var pull github.Pull
		if pull, err = j.Repo.Pull(ctx, j.req.Number); err == nil && !pull.Fork() {
			return pull.Issue, pull.Head.SHA, nil
		}
		issue = pull.Issue
	}
	if err == nil {
		commit, err = j.Repo.Tip(ctx)
	}
	return issue, commit, err
}

// searched is how many of the most recently updated issues and pull requests an idea is compared with.
const searched = 1000

func (j *job) otherIssues(ctx context.Context) (others []run.Similar, err error) {
	recent, err := j.Repo.Recent(ctx, searched)
	for _, i := range recent {
		kind := " issue"
		if i.Pull != nil {
			kind = " pull request"
		}
		if i.Number != j.req.Number {
			others = append(others, run.Similar{Number: i.Number, Kind: i.State + kind, Title: i.Title, Text: i.Body})
		}
	}
	return others, err
}

func (j *job) asker() debate.Asker {
	return debate.Asker{ID: j.req.ID, By: j.req.By, Door: j.Repo.Login, At: j.req.At}
}

func (j *job) debate(ctx context.Context, room *debate.Room, issue github.Issue) (Outcome, error) {
	idea, err := debate.ReadIdea(issue.Title, []byte(issue.Body))
	if err != nil {
		return Outcome{}, err
	}
	talk, err := j.pub.Conversation(ctx)
	if err != nil {
		return Outcome{}, err
	}
	rec, err := room.Debate(ctx, j.asker(), idea)
	// Asking for a debate whose comment was already there would otherwise seem to do nothing.
	if menu, found := talk.Find(publish.MenuKey(idea.Key())); err == nil && found && !j.req.precedes(menu) {
		err = j.answer(ctx, "This idea has not changed since [its debate]("+menu.URL+"), so that stands. For a new one, edit the idea and ask again.")
	}
	return j.debated(rec), err
}

// decideAgain lets one comment hold a decide on each of its lines.
var decideAgain = regexp.MustCompile(`(?im)^\s*` + prefix + `\s+decide\b`)

func (j *job) decide(ctx context.Context, room *debate.Room) (Outcome, error) {
	talk, err := j.pub.Conversation(ctx)
	if err != nil {
		return Outcome{}, err
	}
	ballot := debate.Ballot{Asker: j.asker(), Text: decideAgain.ReplaceAllString(j.req.Text, "")}
	if j.req.Via == ViaTick {
		ballot.Text = report.Ticked(j.req.Text)
	}
	ballot.Saw = func(idea string) bool {
		isMenu := func(c github.Comment) bool { return c.Author.Bot() && publish.KeyOf(c.Body) == publish.MenuKey(idea) }
		if j.req.Via == ViaTick {
			return slices.ContainsFunc(talk.All, func(c github.Comment) bool { return isMenu(c) && c.ID == j.req.Comment })
		}
		i := slices.IndexFunc(talk.All, isMenu)
		return i < 0 || !j.req.precedes(talk.All[i])
	}
	rec, err := room.Decide(ctx, ballot)
	return j.debated(rec), err
}

func (j *job) debated(rec debate.Record) Outcome {
	links := report.Links{Repo: j.Repo.URL(), Record: rec.Commit}
	out := Outcome{Summary: (&run.Run{State: rec.State()}).Summary(), Markdown: report.Debate(&rec.Debate, links)}
	out.Summary.Tokens = rec.Spend.Tokens()
	if rec.State() == run.Passed {
		out.Markdown += "\n\n" + report.Tasks(&rec.Debate, links)
	}
	return out
}

// design takes the title and the body for the goal. Words in the command that name no harness add to it.
func (j *job) design(ctx context.Context, room *debate.Room, issue github.Issue) (Outcome, error) {
	wish, more := debate.Wish{ID: j.req.ID}, j.req.Text
	first, rest := cutWord(more)
	if first = strings.Trim(first, "`[].,:"); debate.IsHarness(first) || rest == "" {
		wish.Harness, more = first, rest
	}
	for _, part := range []string{issue.Title, newlines.Replace(issue.Body), more} {
		if part = strings.TrimSpace(part); part != "" && wish.Goal != "" {
			wish.Goal = strings.TrimSuffix(wish.Goal, ".") + ".\n\n"
		}
		wish.Goal += part
	}
	design, err := room.Design(ctx, wish)
	if err != nil {
		return Outcome{}, err
	}
	out := Outcome{Summary: (&run.Run{}).Summary(), Markdown: report.Design(design)}
	out.Summary.Tokens = design.Tokens
	if talk, err := j.pub.Conversation(ctx); err != nil || talk.FromBot(j.answerKey()) {
		return out, err
	}
	return out, j.answer(ctx, out.Markdown)
}
