//go:build linux

package event

import (
	"testing"
	"time"

	"gauntlet/internal/run"
	"gauntlet/internal/testbed/hub"
)

// earlier admits e as if it had happened a minute sooner, for GitHub's clock is to the second.
func (s *scene) earlier(e hub.Event) Request {
	s.Helper()
	req, ok := s.admit(s.app, e)
	s.equal("admitted", ok, true)
	req.At = req.At.Add(-time.Minute)
	return req
}

// press returns the request of one press of a button.
func (s *scene) press(e hub.Event) Request {
	req, _, _ := Parse(e.Name, e.Payload)
	req, _, _ = s.app.Admit(s.Context(), req.In(e.GUID))
	return req
}

func TestWhatWasMeantForAnEarlierRunLeavesALaterOneAlone(t *testing.T) {
	s := newScene(t, project("land: ask\n"))
	s.waiting(s.deliver(s.app, s.pull.Label(hub.Writer, Label)), 1)
	stop, land := s.earlier(s.pull.Comment(hub.Writer, "/gauntlet stop")), s.earlier(s.pull.Comment(hub.Writer, "/gauntlet land"))
	stopButton, landButton := s.press(s.pull.Click(hub.Writer, "Stop")), s.press(s.pull.Click(hub.Writer, "Land"))
	closed := s.pull.Close(hub.Writer)
	s.pull.Reopen(hub.Writer)
	unlabel := s.earlier(s.pull.Unlabel(hub.Writer, Label))

	// A start that bought nothing makes no stop late.
	inTime := s.pull.Comment(hub.Writer, "/gauntlet stop")
	s.refused(s.say("/gauntlet start"), "already under way")
	s.equal("state", s.deliver(s.app, inTime).Summary.State, run.Stopped)
	s.waiting(s.say("/gauntlet start"), 1)

	s.deliver(s.app, closed)
	s.waiting(s.do(s.app, unlabel), 1)
	s.refused(s.do(s.app, stop), "before run 2", "/gauntlet stop")
	s.refused(s.do(s.app, land), "before the report")
	s.refused(s.do(s.app, stopButton), "before run 2")
	s.refused(s.do(s.app, landButton), "before the report")
	s.equal("soup", s.file("soup.md"), "Cold soup\n")

	s.pull.Label(hub.Writer, Label)
	s.equal("state", s.deliver(s.app, s.pull.Unlabel(hub.Writer, Label)).Summary.State, run.Stopped)
}

func TestALateStopKnowsEveryWayToStart(t *testing.T) {
	s := newScene(t, nil)
	s.pull.Comment(hub.Writer, "/gauntlet start")
	stop := s.earlier(s.pull.Comment(hub.Writer, "/gauntlet stop"))
	s.pull.Comment(hub.Writer, "/gauntlet status")
	var want []string
	for _, e := range []hub.Event{
		s.pull.Comment(hub.Writer, "/gauntlet start"), s.pull.CommentOnLine(hub.Writer, "soup.md", 1, "/gauntlet start"), s.pull.Label(hub.Writer, Label),
	} {
		start, _ := s.admit(s.app, e)
		want = append(want, start.ID)
	}
	s.equal("the starts since", must(s.app.job(stop).startsSince(t.Context())), want)
}

func TestABaselinesRefusalIsToldWhateverFails(t *testing.T) {
	s := newScene(t, project("gates: {tests: '! grep Salt soup.md'}\n"))
	untold := func(e hub.Event) {
		t.Helper()
		req, _ := s.admit(s.app, e)
		req.At = req.At.Add(time.Second) // A round may have begun within this second.
		// The loop's refusal is dropped, as by a crash or an outage before it was posted.
		j := s.app.job(req)
		_, err := j.loop(must(s.app.Repo.Pull(t.Context(), req.Number))).Do(t.Context(), j.order())
		s.contains(err.Error(), "tests gate fails")
		answers := len(s.posts("answer/"))
		s.refused(s.do(s.app, req), "tests gate fails", "Salt to taste")
		pushes := s.pull.Repo.Pushes()
		s.do(s.app, req)
		s.equal("answers and pushes after a repeat", []int{len(s.posts("answer/")), s.pull.Repo.Pushes()}, []int{answers + 1, pushes})
	}
	spoil := func() { s.pull.Push(hub.Writer, "Spoil it", hub.Files{"soup.md": "Salt to taste\n"}) }
	spoil()
	untold(s.pull.Label(hub.Writer, Label))
	s.pull.Push(hub.Writer, "Mend it", hub.Files{"soup.md": "Cold soup\n"})
	s.waiting(s.say("/gauntlet start"), 1)
	spoil()
	untold(s.pull.Comment(hub.Writer, "/gauntlet continue"))
	s.say("/gauntlet stop")
	untold(s.pull.Comment(hub.Writer, "/gauntlet start"))
}
