package chaos

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"

	"gauntlet/internal/publish"
	"gauntlet/internal/testbed/hub"
)

// An outcome is all that people can see on a pull request, without what differs from one telling to the next.
type outcome struct {
	Comments, Reviews, Notes, Checks, Commits, Branches []string
}

// incidentals are what may differ: names, hashes, time, and tokens, which steps that were cut short add to (see checkRecord).
var incidentals = []struct {
	pattern *regexp.Regexp
	with    string
}{
	{regexp.MustCompile(`http://127\.0\.0\.1:\d+/kitchen/[\w-]+`), "REPO"},
	{regexp.MustCompile(`\b(dish|pr)-\d+`), "$1-N"},
	{regexp.MustCompile(`(^|[^-\w])([0-9a-f]{40}|[0-9a-f]{7})\b`), "${1}HASH"},
	{regexp.MustCompile(`[\d,]+( of [\d,]+)? tokens`), "N tokens"},
	{regexp.MustCompile(`\b[\d.]+ (s|min)\b`), "TIME"},
	{regexp.MustCompile(`(?m)^\| (lead|builder|critic) \| [\d,]+ \| [\d,]+ \|`), "| $1 | N | N |"},
	{regexp.MustCompile(`\| [\d,]+ \| TIME \|`), "| N | TIME |"},
}

func observe(pull *hub.Pull) (o outcome) {
	commits := pull.Commits()
	place := func(commit string) int {
		return slices.IndexFunc(commits, func(c hub.Commit) bool { return c.SHA == commit })
	}
	add := func(to *[]string, format string, args ...any) {
		text := fmt.Sprintf(format, args...)
		for _, i := range incidentals {
			text = i.pattern.ReplaceAllString(text, i.with)
		}
		*to = append(*to, text)
	}
	for _, c := range pull.Comments() {
		add(&o.Comments, "%s, %d reactions:\n%s", c.User, len(c.Reactions), c.Body)
	}
	for _, r := range pull.Reviews() {
		add(&o.Reviews, "%s on commit %d:\n%s", r.User, place(r.Commit), r.Body)
	}
	for _, c := range pull.ReviewComments() {
		add(&o.Notes, "%s:%d, resolved %t:\n%s", c.Path, c.Line, c.Resolved, c.Body)
	}
	// A neutral check is one that showed a round in progress, which a round that was quick or cut short may not have.
	signposts := map[string]bool{}
	for _, c := range pull.CheckRuns() {
		if c.Conclusion == "neutral" && !signposts[c.ExternalID] {
			signposts[c.ExternalID] = true
			continue
		}
		add(&o.Checks, "%s on commit %d: %s %s %v\n%s\n%s", c.ExternalID, place(c.Commit), c.Status, c.Conclusion, c.Actions, c.Output.Title, c.Output.Summary)
	}
	for _, c := range commits {
		add(&o.Commits, "tree-%s\n%s", c.Tree, c.Message)
	}
	for ref := range pull.Repo.Refs(fmt.Sprintf("refs/heads/gauntlet/pr-%d/", pull.Number)) {
		add(&o.Branches, "%s", ref)
	}
	slices.Sort(o.Branches)
	return o
}

// against returns how got differs from o.
func (o outcome) against(got outcome) error {
	if diff := cmp.Diff(o, got); diff != "" {
		return fmt.Errorf("the pull request is not as the undisturbed story leaves it (-undisturbed +this):\n%s", diff)
	}
	return nil
}

// tellsTheStory checks the undisturbed outcome itself, since the others are only compared with it.
func (o outcome) tellsTheStory() error {
	var keys []string
	for _, body := range o.Comments {
		keys = append(keys, publish.KeyOf(body))
	}
	var err error
	for claim, holds := range map[string]bool{
		"a progress comment, a report, the continue and a report": slices.Equal(keys, []string{"progress", "report/run1-r1", "", "report/run1-r2"}),
		"a review of each of three pieces, and of the whole":      len(o.Reviews) == 4,
		"one finding on the diff, resolved":                       len(o.Notes) == 1 && strings.Contains(o.Notes[0], "resolved true"),
		"a check for each round, the last green":                  len(o.Checks) == 2 && strings.Contains(o.Checks[1], "completed success"),
		"the writer's commit and two more":                        len(o.Commits) == 3,
	} {
		if !holds {
			err = errors.Join(err, fmt.Errorf("the story should end with %s", claim))
		}
	}
	if err != nil {
		return fmt.Errorf("%w\nIt ended with %q", err, o)
	}
	return nil
}
