package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gauntlet/internal/run"
	"gauntlet/internal/testbed/hub"
	"gauntlet/internal/testbed/sample"
)

// expectations collects the ways in which the story departed from its telling.
type expectations []error

func (e *expectations) that(holds bool, format string, args ...any) {
	if !holds {
		*e = append(*e, fmt.Errorf("expected "+format, args...))
	}
}

// reported checks that the pull request shows what the record holds.
func (e *expectations) reported(r *run.Run, pr *hub.Pull, commits int) {
	verdicts := 0
	for i := range r.Rounds {
		verdicts += len(r.Reviews(&r.Rounds[i]))
	}
	reviews := slices.DeleteFunc(pr.Reviews(), func(v hub.Review) bool { return v.Body == "" })
	e.that(len(reviews) == verdicts, "a review for each of %d verdicts, but found %d", verdicts, len(reviews))
	e.that(slices.ContainsFunc(reviews, func(v hub.Review) bool { return strings.Contains(v.Body, "?raw=true") }), "pictures in the reviews")
	ours := slices.DeleteFunc(pr.Comments(), func(c hub.Comment) bool { return c.User != hub.Bot })
	e.that(len(ours) == 1+len(r.Rounds), "the progress comment and one for each round, but found %d comments", len(ours))
	e.that(len(pr.Commits()) == commits, "%d commits on the branch, but found %d", commits, len(pr.Commits()))
	checks := pr.CheckRuns()
	e.that(len(checks) > 0, "a check run")
	if len(checks) > 0 {
		last := checks[len(checks)-1]
		e.that(last.Commit == pr.Head() && last.Status == "completed", "a completed check run on the head")
		e.that((last.Conclusion == "success") == (r.State == run.Won), "a check that is green only for a win, but it is %q", last.Conclusion)
	}
}

func checkFirstRound(r *run.Run, pr *hub.Pull) error {
	if r.State != run.Waiting || len(r.Rounds) != 1 {
		return fmt.Errorf("expected the run to wait after round 1, but it is %s %s", r.State, r.Reason)
	}
	var e expectations
	rd := r.Round()
	route, motion, touch := rd.Piece(sample.RoutePiece), rd.Piece(sample.MotionPiece), rd.Piece(sample.TouchPiece)
	if route == nil || motion == nil || touch == nil {
		return fmt.Errorf("expected the story's three pieces, but the round has %d", len(rd.Pieces))
	}

	failing := map[string]bool{}
	for _, c := range r.Measurement(rd.Head).Checks {
		if c.Status == run.Fail {
			failing[c.Gate+" "+c.Route] = true
		}
	}
	found := slices.Sorted(maps.Keys(failing))
	e.that(slices.Equal(found, []string{"reduced-motion /", "route /pantry", "target-size /book"}), "the sample's three faults, but found %q", found)
	e.that(len(rd.Inherited) == 0, "no fault to be inherited from the base")

	e.that(route.State == run.Landed, "the route fix to land, but it is %s: %s", route.State, route.Why)
	e.that(slices.ContainsFunc(route.Last().Verdicts, func(v run.Verdict) bool { return len(v.Discarded) == 1 && len(v.Findings) == 0 }),
		"the claim about a badge to be discarded")

	e.that(motion.Last().Outcome == run.AlreadySatisfied && motion.State == run.Rejected, "“already satisfied” to be overturned, but the piece is %s", motion.State)
	e.that(slices.ContainsFunc(pr.ReviewComments(), func(c hub.Comment) bool { return strings.HasSuffix(c.Hunk, "infinite alternate;") }),
		"a finding on the line that restarts the steam")

	e.that(touch.State == run.Rejected && slices.ContainsFunc(touch.Last().Findings(), func(f run.Finding) bool { return f.Gate == "clipping" && strings.Contains(f.Text, "6 links") }),
		"the touch-target fix to be rejected for clipping 6 chapters, but it is %s: %s", touch.State, touch.Why)

	e.reported(r, pr, 2)
	return errors.Join(e...)
}

func checkSecondRound(r *run.Run, pr *hub.Pull) error {
	var e expectations
	e.that(r.State == run.Won && len(r.Rounds) == 2, "a win in round 2, but the run is %s %s", r.State, r.Reason)
	e.that(len(r.OpenFindings()) == 0, "no open finding, but found %d", len(r.OpenFindings()))
	for _, c := range pr.ReviewComments() {
		e.that(c.Resolved || c.InReplyTo != 0, "the thread on %s to be resolved", c.Path)
	}
	css, _ := pr.Repo.File(pr.Branch, "src/styles/book.css")
	e.that(strings.Contains(css, "var(--tap)") && !strings.Contains(css, "overflow"), "the whole touch-target fix on the branch")
	e.reported(r, pr, 4)
	return errors.Join(e...)
}
