package event

import (
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"gauntlet/internal/run"
	"gauntlet/internal/testbed/hub"
)

func TestWhoMayAsk(t *testing.T) {
	s := newScene(t, nil)
	label := s.pull.Label(hub.Triager, Label)
	for range 2 {
		_, ok := s.admit(s.app, label)
		s.equal("the triager is admitted", ok, false)
	}
	s.equal("replies", len(s.posts("")), 1)
	s.said("no-access/", "write access", "/gauntlet start")

	_, ok := s.admit(s.app, s.pull.Comment(hub.HiddenWriter, "/gauntlet start"))
	s.equal("the private member is admitted", ok, true)
	s.equal("reaction", s.pull.Comments()[1].Reactions[0].Content, "eyes")
}

func TestOutsidersCauseNoFlood(t *testing.T) {
	s := newScene(t, nil)
	var together sync.WaitGroup
	for range 20 {
		e := s.pull.Comment(hub.Outsider, "/gauntlet start")
		together.Go(func() { s.deliver(s.app, e) })
	}
	together.Wait()
	s.equal("replies to one", len(s.posts("")), 1)
	for i := range 5 {
		s.deliver(s.app, s.pull.Comment(fmt.Sprint("outsider-", i), "/gauntlet help"))
	}
	s.equal("replies to many", len(s.posts("")), maxTurnedAway)
	s.equal("git calls and reactions", s.hub.Calls(`\.git/|reactions`), []hub.Call{})
}

func TestALabelHasOneIDThroughEitherDoor(t *testing.T) {
	s := newScene(t, nil, func(p *hub.Proposal) { p.Labels = []string{"Gauntlet"} })
	ids := map[string]bool{}
	for _, e := range s.hub.Events() {
		for _, door := range []*Handler{s.app, s.action, s.app} {
			if req, ok := s.admit(door, e); ok {
				ids[req.ID] = true
			}
		}
	}
	s.equal("requests from opening with the label on", len(ids), 1)
	s.pull.Unlabel(hub.Writer, "Gauntlet")
	again, _ := s.admit(s.app, s.pull.Label(hub.Writer, Label))
	s.equal("labelling again is the same request", ids[again.ID], false)
}

func TestAStaleLabelStartsNothing(t *testing.T) {
	s := newScene(t, nil)
	label := s.pull.Label(hub.Writer, Label)
	s.pull.Unlabel(hub.Writer, Label)
	_, ok := s.admit(s.app, label)
	s.equal("admitted after the label was removed", ok, false)
	s.pull.Label(hub.Triager, Label)
	_, ok = s.admit(s.app, label)
	s.equal("admitted after a triager put it back", ok, false)
}

func TestEndingWhereThereWasNoRunIsOneLookAndNoWord(t *testing.T) {
	s := newScene(t, nil)
	s.pull.Label(hub.Writer, Label)
	s.deliver(s.app, s.pull.Unlabel(hub.Writer, Label))
	s.deliver(s.action, s.pull.Close(hub.Writer))
	s.equal("looks with git", len(s.hub.Calls("info/refs")), 2)
	s.equal("calls to the API", s.hub.Calls("repos/kitchen/recipes"), []hub.Call{})
	s.equal("comments", len(s.pull.Comments()), 0)
}

func TestAContinueKnowsWhichReportItFollows(t *testing.T) {
	s := newScene(t, nil)
	report := func(by, mark string) { s.pull.Comment(by, "Done\n\n<!-- gauntlet:report/"+mark+" -->") }
	early := s.pull.Comment(hub.Writer, "/gauntlet continue")
	report(hub.Bot, "run1-r1")
	report(hub.ActionsBot, "run1-r2")
	report(hub.OtherBot, "run1-r1")
	report(hub.Outsider, "run1-r3")
	late := s.pull.Comment(hub.Writer, "/gauntlet continue")
	report(hub.Bot, "run1-r3")
	for _, door := range []*Handler{s.app, s.action} {
		first, _ := s.admit(door, early)
		second, _ := s.admit(door, late)
		s.equal("seen", []run.Mark{first.Seen, second.Seen}, []run.Mark{{}, {Run: 1, Round: 2}})
	}
}

func TestQuickAnswers(t *testing.T) {
	s := newScene(t, nil)
	s.hub.SetPermission("issues", "") // so that no reaction is allowed
	help := s.pull.Comment(hub.Writer, "/gauntlet")
	s.deliver(s.app, help)
	s.said("answer/", "`/gauntlet continue [guidance]`", "`/gauntlet debate`")
	_, ok := s.admit(s.app, help)
	s.equal("admitted again once answered", ok, false)

	s.refused(s.say("/gauntlet contniue"), "contniue", "`/gauntlet continue`")
	s.refused(s.say("/gauntlet status"), "no run", "`/gauntlet start`")
	s.equal("answers", len(s.posts("")), 3)

	asked := s.pull.CommentOnLine(hub.Writer, "soup.md", 1, "/gauntlet help")
	s.deliver(s.app, asked)
	s.deliver(s.app, asked)
	notes := s.pull.ReviewComments()
	s.equal("the thread", []int64{int64(len(notes)), notes[1].InReplyTo}, []int64{2, asked.CommentID})
	s.equal("reactions on the diff", len(notes[0].Reactions), 1)
}

func TestARunsCommandOnAnIssue(t *testing.T) {
	s := newScene(t, nil)
	issue := s.pull.Repo.OpenIssue(hub.Writer, "An idea", "")
	s.deliver(s.app, issue.Comment(hub.Writer, "/gauntlet start"))
	s.contains(issue.Comments()[1].Body, "works on a pull request")
}

func TestATickCountsOnlyInOurOwnComment(t *testing.T) {
	s := newScene(t, nil)
	for author, want := range map[string]bool{hub.Bot: true, hub.OtherBot: false} {
		menu := s.pull.Comment(author, "- [ ] Soup\n\n<!-- gauntlet:debate -->")
		_, ok := s.admit(s.app, s.pull.Tick(hub.Writer, menu.CommentID, "Soup"))
		s.equal(author, ok, want)
	}
}

func TestAStartThatWaitedIsCheckedAgain(t *testing.T) {
	for says, meanwhile := range map[string]func(*hub.Pull){
		"is closed":         func(p *hub.Pull) { p.Close(hub.Writer) },
		"said stop":         func(p *hub.Pull) { p.Comment(hub.Writer, "/gauntlet stop") },
		"has been pushed":   func(p *hub.Pull) { p.Push(hub.Outsider, "Unseen", hub.Files{"more": "more"}) },
		"has been deleted":  func(p *hub.Pull) { p.DeleteFork() },
		"report of round 2": func(p *hub.Pull) { p.Comment(hub.ActionsBot, "Won\n\n<!-- gauntlet:report/run1-r2 -->") },
	} {
		t.Run(says, func(t *testing.T) {
			s := newScene(t, project("forks: true\n"), fromFork)
			req, _ := s.admit(s.app, s.pull.Comment(hub.Writer, "/gauntlet start"))
			meanwhile(s.pull)
			s.refused(s.do(s.app, req), says)
			s.equal("pushes", s.pull.Repo.Pushes(), 0)
		})
	}
}

func TestACommentDoesNotVouchForAForksLaterPush(t *testing.T) {
	s := newScene(t, project("forks: true\n"), fromFork)
	e := s.pull.Comment(hub.Writer, "/gauntlet start")
	req, _, _ := Parse(e.Name, e.Payload)
	s.pull.Push(hub.Outsider, "Unseen", hub.Files{"more": "more"})
	req.At = req.At.Add(-time.Minute) // GitHub's clock is to the second.
	req, _, _ = s.app.Admit(t.Context(), req)
	s.refused(s.do(s.app, req), "has been pushed")
}

func TestQueuedAndFailedAreSaidOnce(t *testing.T) {
	s := newScene(t, nil)
	req, _ := s.admit(s.app, s.pull.Comment(hub.Writer, "/gauntlet start"))
	for range 2 {
		must(0, s.app.Queued(t.Context(), req))
		must(0, s.app.Failed(t.Context(), req, errors.New("the disk is full")))
	}
	s.equal("comments", len(s.posts("")), 2)
	s.said("queued/", "Queued")
	s.said("failed/", "the disk is full")

	req.ID, req.By = "another", hub.Outsider
	must(0, s.app.Failed(t.Context(), req, errors.New("the disk is full")))
	s.equal("comments after an outsider's request failed", len(s.posts("")), 2)
}
