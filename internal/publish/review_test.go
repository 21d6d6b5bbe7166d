package publish

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"gauntlet/internal/run"
	"gauntlet/internal/testbed/hub"
)

var landing = hub.Files{"app.css": numbered(map[int]string{2: "new\nlines", 32: "red", 50: "blue"})}

func TestEveryFindingHasAPlace(t *testing.T) {
	s := newScene(t, false)
	s.pull.Repo.Push(hub.Writer, "main", "Move the base on", hub.Files{"other.css": "changed on main\n"})
	s.judge("landed", run.Accepted, finding("app.css", 32, "red"), finding("app.css", 20, "line 20"), finding("other.css", 5, "line 5"))
	s.judge("rejected", run.Rejected, finding("app.css", 51, "green"), finding("app.css", 32, "red"))
	s.end(landing)
	s.report()

	reviews := s.pull.Reviews()
	s.equal("reviews", len(reviews), 2)
	var lines []int
	for _, c := range s.pull.ReviewComments() {
		lines = append(lines, c.Line)
		s.equal("commit", c.Commit, s.pull.Head())
		s.equal("quotes its hunk", strings.Contains(c.Body, "```diff"), c.Line != 33)
	}
	// Landing moved "red" down a line, and line 20 is in no hunk.
	s.equal("lines", lines, []int{33, 30, 51})
	s.contains(reviews[0].Body, "other.css:5", "Mend line 5.")
	s.equal("state", reviews[0].State, "COMMENTED")
}

func TestARefusedNoteMovesIntoTheBody(t *testing.T) {
	s := newScene(t, false)
	s.judge("a", run.Rejected, finding("app.css", 32, "red"))
	s.end(nil)
	// The base takes the change in, so GitHub's diff no longer has the line that ours has.
	s.pull.Repo.Git("update-ref", "refs/heads/main", s.pull.Head())
	s.pull.Push(hub.Writer, "More", hub.Files{"more": "more"})
	s.report()
	s.equal("notes", len(s.pull.ReviewComments()), 0)
	s.equal("reviews", len(s.pull.Reviews()), 1)
	s.contains(s.pull.Reviews()[0].Body, "Mend red.")
}

func TestAReviewOutlivesAForcePush(t *testing.T) {
	s := newScene(t, false)
	s.judge("a", run.Rejected, finding("app.css", 32, "red"))
	s.end(nil)
	s.pull.ForcePush(hub.Writer, "Start again", hub.Files{"new": "new"})
	s.report()
	s.contains(s.pull.Reviews()[0].Body, "Mend red.")
}

func TestReviewsWaitForTheLandedCommit(t *testing.T) {
	s := newScene(t, false)
	s.judge("a", run.Accepted, finding("app.css", 2, "new"))
	s.end(landing)
	s.hub.Inject(hub.StaleHead, "POST .*/reviews")
	s.report()
	s.equal("stale answers", s.hub.Struck(hub.StaleHead), 1)
	s.equal("commit", s.pull.Reviews()[0].Commit, s.pull.Head())
	s.equal("notes", len(s.pull.ReviewComments()), 1)
}

func TestTwoHundredFindingsFit(t *testing.T) {
	s := newScene(t, false)
	var findings []run.Finding
	for i := range 200 {
		f := finding("app.css", 32, fmt.Sprint("thing ", i))
		f.Text, f.Hunk = strings.Repeat("Lông words. ", 40), strings.Repeat("+a line\n", 200)
		findings = append(findings, f)
	}
	s.judge("a", run.Rejected, findings...)
	s.end(nil)
	s.report()
	review := s.pull.Reviews()[0]
	s.equal("notes", len(review.Comments), maxNotes)
	verdict, _, _ := strings.Cut(review.Body, "\n")
	s.contains(verdict, "rejected")
	s.contains(review.Body, "/critiques/")
}

func TestSettledThreadsAreResolvedAndNothingIsPostedTwice(t *testing.T) {
	s := newScene(t, false)
	fixed, dismissed, open := finding("app.css", 32, "red"), finding("app.css", 50, "blue"), finding("app.css", 31, "line 31")
	s.judge("a", run.Rejected, fixed, dismissed, open)
	s.end(nil)
	s.report()
	s.equal("GraphQL calls while nothing is settled", len(s.hub.Calls("graphql")), 0)

	s.begin(run.Continue)
	s.judge("a", run.Rejected, open)
	s.end(nil)
	s.rec.Finding(fixed.ID).State = run.Fixed
	if _, refusal := s.rec.Dismiss(run.Command{Text: dismissed.ID}); refusal != nil {
		t.Fatal(refusal)
	}
	s.report()
	var resolved []bool
	for _, c := range s.pull.ReviewComments() {
		resolved = append(resolved, c.Resolved)
	}
	s.equal("resolved", resolved, []bool{true, true, false})
	s.equal("reviews", len(s.pull.Reviews()), 2)
}

func TestAForkIsOfferedSuggestionsAndAPatch(t *testing.T) {
	s := newScene(t, true)
	repo, head := s.pull.Repo, s.pull.Head()
	repo.Git("update-ref", "refs/heads/work", head)
	work := repo.Push(hub.Bot, "work", "Work", hub.Files{"app.css": numbered(map[int]string{5: "far", 32: "tomato", 33: "```", 50: "blue\nsky"})})
	s.rec.Commit = repo.Push(hub.Bot, "record", "Record", hub.Files{"work.patch": string(must(s.rec.Repo.Patch(t.Context(), head, work)))})
	s.judge("a", run.Accepted)
	s.rec.End(time.Now())
	s.rec.Hold(run.Hold{Reason: run.ReasonLand, Why: "Gauntlet never pushes to a fork.", Patch: "work.patch"})
	s.report()
	s.report()

	notes := s.pull.ReviewComments()
	if len(notes) != 2 {
		t.Fatalf("%d suggestions", len(notes))
	}
	s.equal("lines", []int{notes[0].StartLine, notes[0].Line, notes[1].StartLine, notes[1].Line}, []int{32, 33, 0, 50})
	s.contains(notes[0].Body, "Piece a", "````suggestion\ntomato\n```\n````")
	s.contains(notes[1].Body, "```suggestion\nblue\nsky\n```")
	s.contains(s.pull.Reviews()[1].Body, s.rec.Commit+"/work.patch")
	s.equal("checks", s.checks(), []string{"completed/action_required+Continue+Stop"})
}

func TestNotesReachFilesOfAnyNameAndContent(t *testing.T) {
	s := newScene(t, false)
	files := hub.Files{"logo.png": "\x00\x01", "other.css": hub.Deleted, "app.css": "-- a\n++ b\n@@ -1 +1 @@\ndiff --git a/x b/x"}
	var findings []run.Finding
	for i, name := range []string{"a b.css", "é/ü.css", `q"uote.css`, "tab\there", "b/b/x", "-dash"} {
		files[name] = fmt.Sprint("only ", i, "\r\n")
		findings = append(findings, finding(name, 1, fmt.Sprint("only ", i)))
	}
	files["moved.css"] = numbered(map[int]string{9: "nine"})
	findings = append(findings, finding("moved.css", 9, "nine"), finding("app.css", 2, "++ b"))
	s.judge("a", run.Accepted, findings...)
	s.end(files)
	s.report()
	var placed, want []string
	for _, c := range s.pull.ReviewComments() {
		placed = append(placed, fmt.Sprintf("%q:%d", c.Path, c.Line))
	}
	for _, f := range findings {
		want = append(want, fmt.Sprintf("%q:%d", f.Path, f.Line))
	}
	s.equal("notes", placed, want)
}

func TestANoteReachesPastTheAPIsLimitOnDiffs(t *testing.T) {
	s := newScene(t, false)
	files := hub.Files{}
	for i := range 301 {
		files[fmt.Sprintf("made/%03d.css", i)] = strings.Repeat("generated\n", 70)
	}
	s.judge("a", run.Accepted, finding("made/300.css", 70, "generated"))
	s.end(files)
	s.report()
	note := s.pull.ReviewComments()[0]
	s.equal("note", fmt.Sprint(note.Path, ":", note.Line), "made/300.css:70")
}
