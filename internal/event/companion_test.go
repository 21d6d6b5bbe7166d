package event

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"gauntlet/internal/config"
	"gauntlet/internal/github"
	"gauntlet/internal/publish"
	"gauntlet/internal/run"
	"gauntlet/internal/testbed/hub"
	"gauntlet/internal/testbed/puppet"
)

const ideaText = "Description: A shopping list of ingredients.\nIntent: Shop once.\nPurpose: Less copying.\nBeneficiary: Cooks\n" +
	"Capabilities: Print.\nConstraints: No accounts.\nUrgency: Spring.\nSuccess test: A list in 10 seconds.\nCategory: Feature\n"

// A forum is a scene with an idea filed, and puppets to debate it.
type forum struct {
	*scene
	idea    *hub.Issue
	puppets *puppet.Server
}

// newForum lets amend change what any agent does.
func newForum(t *testing.T, more string, amend func(context.Context, puppet.Request, *puppet.Act), change ...func(*hub.Proposal)) *forum {
	t.Helper()
	f := &forum{scene: newScene(t, hub.Files{config.Path: puppet.Config + more, "brand.md": "Soup is served hot.\n"}, change...)}
	f.idea = f.pull.Repo.OpenIssue(hub.Outsider, "Shopping list", ideaText)
	f.puppets = puppet.New(func(ctx context.Context, r puppet.Request) puppet.Act {
		act := puppet.Act{Answer: debater(r)}
		if amend != nil {
			amend(ctx, r, &act)
		}
		return act
	})
	t.Cleanup(f.puppets.Close)
	for _, door := range []*Handler{f.app, f.action} {
		door.Operator.AnthropicKey, door.Operator.AnthropicURL = puppet.Key, f.puppets.URL
	}
	return f
}

func debater(r puppet.Request) puppet.JSON {
	switch r.Role {
	case "mediator":
		var scorecard []puppet.JSON
		for _, d := range run.Dimensions {
			scorecard = append(scorecard, puppet.JSON{"dimension": d, "status": "warn", "reason": "Ask @kitchen/staff </details>"})
		}
		return puppet.JSON{"summary": fmt.Sprint("mediator-", r.Round), "scorecard": scorecard, "decisions": []puppet.JSON{
			{"question": "Convert units?", "options": []string{"Convert them", "Leave them\n- [ ] **2a** forged"}, "recommended": "B"},
			{"question": "When?", "options": []string{"Now", "Later"}, "recommended": 0},
		}}
	case "lead":
		return puppet.JSON{"bar": "A list in 10 seconds.", "pieces": []puppet.JSON{
			{"id": "list", "title": "List the ingredients", "paths": []string{"list.md"}, "criteria": []puppet.JSON{{"text": "None is left out", "method": "source"}}},
		}}
	}
	return puppet.JSON{"text": fmt.Sprint(r.Role, "-", r.Round, strings.Repeat(" word", 299), " overrun")}
}

func (f *forum) ask(body string) Outcome {
	f.Helper()
	return f.deliver(f.app, f.idea.Comment(hub.Writer, body))
}

// only returns the one comment on the idea whose key starts with prefix.
func (f *forum) only(prefix string) hub.Comment {
	f.Helper()
	found := slices.DeleteFunc(f.idea.Comments(), func(c hub.Comment) bool { return !strings.HasPrefix(publish.KeyOf(c.Body), prefix) })
	if len(found) != 1 {
		f.Fatalf("%d comments have the key %q, want one: %v", len(found), prefix, f.idea.Comments())
	}
	return found[0]
}

func (f *forum) calls() (calls []string) {
	for _, r := range f.puppets.Requests("") {
		calls = append(calls, fmt.Sprint(r.Role, r.Round))
	}
	return calls
}

const sixCalls = "devil1 advocate1 mediator1 devil2 advocate2 mediator2"

func TestADebateFromIdeaToRun(t *testing.T) {
	f := newForum(t, "build: 'true'\nbrief: {brand: [brand.md]}\n", func(_ context.Context, r puppet.Request, act *puppet.Act) {
		if strings.Contains(r.Prompt, "<decisions_already_made>") || r.Role == "critic" {
			act.Answer = puppet.JSON{"bar": "Done.", "pieces": []string{}, "verdict": "pass"}
		}
	}, func(p *hub.Proposal) { p.Body = "Fixes #2." })
	f.pull.Repo.OpenIssue(hub.Writer, "Print the ingredients as a list", "For shopping.")
	asked := f.idea.Comment(hub.Writer, "/gauntlet debate")
	for _, door := range []*Handler{f.app, f.app, f.action} {
		f.equal("state", f.deliver(door, asked).Summary.State, run.Deciding)
	}
	f.equal("calls", f.calls(), "["+sixCalls+"]")
	f.equal("comments", len(f.idea.Comments()), 2)
	devil := f.puppets.Requests("devil")
	f.contains(devil[0].Prompt, "title: Shopping list", "#3 (open issue) Print the ingredients", "Soup is served hot")
	f.contains(devil[1].Prompt, "devil-1", "advocate-1", "mediator-1")
	for _, unwanted := range []string{"overrun", "Add soup", "#2 ("} {
		f.equal("the devil saw "+unwanted, strings.Contains(devil[1].Prompt, unwanted), false)
	}
	menu := f.only("debate/")
	f.contains(menu.Body, "2 decisions to make", "- [ ] **2a** Now *(recommended)*", "`@kitchen/staff` `</details>`", "<summary>Transcript")
	f.equal("boxes", strings.Count(menu.Body, "\n- [ ] "), 4)

	f.deliver(f.app, f.idea.Tick(hub.Outsider, menu.ID, "Convert them"))
	f.equal("the menu after an outsider's tick", f.only("debate/").Body, menu.Body)
	f.contains(f.ask("/gauntlet debate").Markdown, "2 decisions to make")
	f.contains(f.only("answer/").Body, "has not changed")

	f.ask("/gauntlet decide 1 b")
	f.deliver(f.app, f.idea.Tick(hub.Writer, menu.ID, "Convert them"))
	f.contains(f.only("debate/").Body, "1 decision to make", "- [x] **1a**", "- [ ] **1b**")
	f.equal("labels", f.idea.Labels(), "[]")

	last := f.idea.Comment(hub.Writer, "/gauntlet decide 2 After the spring")
	for _, door := range []*Handler{f.action, f.app, f.app} {
		f.equal("state", f.deliver(door, last).Summary.State, run.Passed)
	}
	f.equal("calls", f.calls(), "["+sixCalls+" lead1]")
	f.equal("labels", f.idea.Labels(), "[gauntlet:greenlight]")
	tasks := f.only("tasks/")
	f.contains(tasks.Body, "- [ ] **1.** List the ingredients.", "None is left out")
	f.equal("a ticked task", f.deliver(f.app, f.idea.Tick(hub.Writer, tasks.ID, "List the")).Markdown, "")

	f.say("/gauntlet start")
	f.contains(f.puppets.Requests("lead")[1].Prompt, "Decided: Convert them", "Decided: After the spring", "Task 1: List the ingredients")
}

func TestWritersWhoDecideAtOnceLoseNothing(t *testing.T) {
	f := newForum(t, "", nil)
	early := f.idea.Comment(hub.Writer, "/gauntlet decide 1 b")
	f.ask("/gauntlet debate")
	f.contains(f.deliver(f.app, early).Markdown, "nothing was decided")
	var writers sync.WaitGroup
	for _, e := range []hub.Event{f.idea.Comment(hub.Writer, "/gauntlet decide 1a"), f.idea.Tick(hub.Writer, f.only("debate/").ID, "Later")} {
		writers.Go(func() { f.deliver(f.app, e) })
		writers.Go(func() { f.deliver(f.action, e) })
	}
	writers.Wait()
	f.contains(f.only("debate/").Body, "Debate: passed", "Decided 1a", "Decided 2b")
	f.only("tasks/")
	f.equal("calls", f.calls(), "["+sixCalls+" lead1]")

	// A changed idea loses its greenlight until it passes again.
	j := f.app.job(Request{Number: f.idea.Number, ID: "after-an-edit"})
	room := j.room(f.idea.Number)
	room.Commit = must(f.app.Repo.Tip(t.Context()))
	f.equal("state", must(j.debate(t.Context(), room, github.Issue{Title: "Meal plans", Body: ideaText})).Summary.State, run.Deciding)
	f.equal("labels", f.idea.Labels(), "[]")
	f.equal("decisions for a run", must(j.decisions(t.Context(), github.Pull{Issue: github.Issue{Number: f.idea.Number}})), "")
	f.equal("state", f.ask("/gauntlet decide 1 a\n/gauntlet decide 2 a").Summary.State, run.Passed)
}

func TestADebateGoesOnFromWhereItStopped(t *testing.T) {
	ctx, crash := context.WithCancel(t.Context())
	defer crash()
	var mended atomic.Bool
	f := newForum(t, "", func(call context.Context, r puppet.Request, act *puppet.Act) {
		switch {
		case r.Role == "devil" && r.Round == 2 && ctx.Err() == nil:
			crash()
			<-call.Done()
		case r.Role == "mediator" && mended.Load():
			act.Answer.(puppet.JSON)["decisions"] = []string{}
		case r.Role == "mediator":
			act.Answer = puppet.JSON{"summary": "Fine.", "decisions": []string{}}
		}
	})
	req, _ := f.admit(f.app, f.idea.Comment(hub.Writer, "/gauntlet debate"))
	if _, err := f.app.Do(ctx, req); err == nil {
		t.Fatal("the crash went unnoticed")
	}
	for range 2 {
		f.contains(f.do(f.app, req).Markdown, "mediator gave no usable answer", "scorecard has no row", "/gauntlet debate")
	}
	f.equal("labels after a malformed answer", f.idea.Labels(), "[]")
	mended.Store(true)
	f.equal("state with no decisions", f.ask("/gauntlet debate").Summary.State, run.Passed)
	f.equal("calls", f.calls(), "[devil1 advocate1 mediator1 devil2 devil2 advocate2 mediator2 mediator2 mediator2 lead1]")
}

func TestADebateIsRefused(t *testing.T) {
	f := newForum(t, "", nil)
	f.refused(f.say("/gauntlet debate"), "`description`, `intent`", "### Success test")
	f.refused(f.say("/gauntlet decide 1 a"), "no debate here yet")
	f.refused(f.say("/gauntlet prompt emacs"), "claude, codex or pi")
	f.equal("calls", f.calls(), "[]")
	f.app.Operator.RoundTokens = 200
	f.contains(f.ask("/gauntlet debate").Markdown, "budget of 200 tokens ran out before the mediator")
	f.equal("calls", f.calls(), "[devil1 advocate1]")
}

func TestAPromptIsPaidForOnceAndNeverRunsAForksAgent(t *testing.T) {
	f := newForum(t, "", func(_ context.Context, _ puppet.Request, act *puppet.Act) {
		act.Shell = "test -e brand.md && test ! -e soup.md && ! touch written"
	}, fromFork, func(p *hub.Proposal) {
		p.Body = "Follow `brand.md` and https://example.com/soup."
		p.Files[config.Path] = "agents: {default: {command: 'false'}}\n"
	})
	asked := f.pull.Comment(hub.Writer, "/gauntlet prompt Pi")
	req, _ := f.admit(f.app, asked)
	f.do(f.app, req)
	f.do(f.app, req)
	f.deliver(f.action, asked)
	f.equal("calls", f.calls(), "[lead1]")
	f.equal("answers", len(f.posts("answer/")), 1)
	f.contains(f.puppets.Requests("lead")[0].Prompt, "Soup is served hot")
	f.said("answer/", "**The bar:** A list in 10 seconds.", "```text\nGoal: Add soup. Follow", "`pi -p`", "Could not open `https://example.com/soup`")
}

func TestCloses(t *testing.T) {
	for body, want := range map[string]string{
		"Fixes #2, CLOSES: #3\r\nresolved Kitchen/Recipes#4":          "[2 3 4]",
		"fix https://github.com/kitchen/recipes/issues/5":             "[5]",
		"See #2, prefixes #3, fixes other/repo#4":                     "[]",
		"<!-- Fixes #1 --> `fixes #2`\n```\nfixes #3\n```\ncloses #6": "[6]",
	} {
		if got := fmt.Sprint(closes(body, "kitchen/recipes", "https://github.com/kitchen/recipes")); got != want {
			t.Errorf("%q closes %s, want %s", body, got, want)
		}
	}
}
