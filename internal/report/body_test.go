package report

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"gauntlet/internal/run"
)

// writers returns a way to write each thing that r puts on a pull request.
func writers(r *run.Run) []func() string {
	all := []func() string{
		func() string { return Progress(r, onGitHub) },
		func() string { return Status(r, onGitHub) },
		func() string { return Closing(r, r.Round(), onGitHub) },
		func() string { _, summary := Check(r, onGitHub); return summary },
	}
	for _, v := range r.Reviews(r.Round()) {
		all = append(all,
			func() string { return Review(r, v, onGitHub, nil) },
			func() string { return Comment(v.Verdict.Findings[0], onGitHub, true) })
	}
	return all
}

func bodies(r *run.Run) (all []string) {
	for _, write := range writers(r) {
		all = append(all, write())
	}
	return all
}

// saying returns a run in which every model, page and person said text.
func saying(text string) *run.Run {
	r := judged()
	rd := r.Round()
	r.Bar, r.StoppedBy = text, text
	rd.Notes = []run.Note{{Kind: run.NoteRules, Text: text}, {Kind: run.NotePerson, Text: text}, {Kind: run.NoteEvent, Text: text}}
	for key, m := range r.Measured {
		m.Faults = append(m.Faults[len(m.Faults)-1:], run.Fault{Gate: run.GateNames, View: run.View{Route: text}, Selector: text, Text: text})
		if key == "2" {
			m.Checks[1].Status, m.Checks[1].Reason, m.Checks[1].Log = run.Fail, text, text
		}
		r.Measured[key] = m
	}
	for i := range rd.Pieces {
		p := &rd.Pieces[i]
		p.Title, p.Why, p.Attempts[0].Note = text, text, text
		v := &p.Attempts[0].Verdicts[0]
		v.Gap, v.Summary = text, text+" more"
		v.Criteria = []run.Assessment{{Text: text, Evidence: text, Status: run.Unverified}}
		v.Duels, v.Discarded = []run.Duel{{Reference: text, Why: text}}, []run.Discard{{Text: text, Why: text}}
		f := &v.Findings[0]
		f.Text, f.Path, f.Line, f.Hunk = text, text, 1, text
	}
	r.End(noon)
	r.Hold(run.Hold{Reason: run.ReasonLand, Why: text, Branch: text})
	return r
}

func TestNothingSaidChangesABodysShape(t *testing.T) {
	t.Parallel()
	var want []string
	for _, body := range bodies(saying("word")) {
		want = append(want, render(body).tags)
	}
	rapid.Check(t, func(t *rapid.T) {
		text := hostile.Filter(func(s string) bool { return ink(Clean(s)) != "" }).Draw(t, "text")
		i := rapid.IntRange(0, len(want)-1).Draw(t, "body")
		body := writers(saying(text))[i]()
		got := checkInert(t, body)
		if got.tags != want[i] {
			t.Fatalf("got  %s\nwant %s\nfrom %s", got.tags, want[i], body)
		}
		for _, address := range got.addresses {
			if !strings.HasPrefix(address, onGitHub.Repo+"/") {
				t.Fatalf("%s leads to %s", body, address)
			}
		}
	})
}

func checkFits(t *testing.T, body string) {
	t.Helper()
	tags := render(body).tags
	if len(body) > Limit || !utf8.ValidString(body) || strings.Count(tags, "<details>") != strings.Count(tags, "</details>") {
		t.Errorf("a body of %d bytes is too long or is cut badly: %.200q", len(body), body)
	}
}

func TestHugeTextIsShortened(t *testing.T) {
	t.Parallel()
	text := strings.Repeat("é`@ |", Limit/5)
	for _, body := range bodies(saying(text[:maxFence+6])) {
		checkFits(t, body)
		if !strings.Contains(body, "[read the rest](") {
			t.Errorf("no link to the rest in %.200q", body)
		}
	}
	refusal := Refusal(&run.Refusal{Why: text, Log: text + "the cause", Config: text}, onGitHub)
	checkFits(t, refusal)
	checkFits(t, Reply(text))
	if !strings.Contains(refusal, "the cause") {
		t.Error("the end of the log was lost")
	}
}

func TestManyFindingsLeaveRoomForTheVerdictAndTheNextStep(t *testing.T) {
	t.Parallel()
	r := judged()
	verdict := &r.Round().Pieces[2].Attempts[0].Verdicts[0]
	for i := range 200 {
		f := verdict.Findings[0]
		f.ID, f.Text = fmt.Sprintf("f-%08x", i), strings.Repeat("Too long. ", 50)
		verdict.Findings = append(verdict.Findings, f)
	}
	r.End(noon)
	r.Land(r.Round().Combined, nil)
	for _, body := range bodies(r) {
		checkFits(t, body)
	}
	v := r.Reviews(r.Round())[2]
	body, whole, progress := Review(r, v, onGitHub, nil), Critique(r, v), Progress(r, Links{})
	if !strings.HasPrefix(body, "### ❌ Empty search: rejected") || !strings.Contains(body, "[read the rest]("+onGitHub.File(v.File())+").\n\n**Next:**") {
		t.Errorf("the review is %.100q … %q", body, body[len(body)-400:])
	}
	for _, f := range verdict.Findings {
		if !strings.Contains(whole, f.ID) || !strings.Contains(progress, f.ID) {
			t.Fatalf("%s is not in the record's files", f.ID)
		}
	}
}

func TestThousandsOfFaultsAreCountedAndNotAllListed(t *testing.T) {
	t.Parallel()
	r := waiting()
	m := r.Measurement(r.Round().Tip())
	for i := range 3000 {
		m.Faults = append(m.Faults, run.Fault{Gate: run.GateTargetSize, View: phone, Selector: fmt.Sprintf("#cell-%d", i), Text: "Too small."})
	}
	r.Measured[r.Round().Tip().Key] = m
	for body, rest := range map[string]string{Closing(r, r.Round(), onGitHub): "And [2996 more](", Progress(r, Links{}): "And 2806 more"} {
		checkFits(t, body)
		if !strings.Contains(body, "3006 too small") || !strings.Contains(body, rest) {
			t.Errorf("no count, or no %q, in %s", rest, body)
		}
	}
}

func TestAnInheritedFaultThatGrewIsNotCalledUncounted(t *testing.T) {
	t.Parallel()
	r := judged()
	rd, clip := r.Round(), run.Fault{Gate: run.GateClipping, View: phone, Selector: ".toc", Hidden: 2}
	rd.Head, rd.Inherited = rev(r, "1", 1, clip), []string{clip.ID()}
	clip.Hidden = 6
	rd.Pieces[0].Attempts[0].Work = rev(r, "2", 1, clip)
	if body := Critique(r, r.Reviews(rd)[0]); strings.Contains(body, "Not counted") || !strings.Contains(body, "❌ content cut off") {
		t.Error(body)
	}
}
