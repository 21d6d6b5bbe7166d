package event

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gauntlet/internal/github"
)

// untick puts the menu back after a tick that does not count. It cannot wait for the
// lock, so it writes again if a real decision was recorded while it was writing.
func (j *job) untick(ctx context.Context) error {
	for shown := ""; ; {
		rec, err := j.room(j.req.Number).Latest(ctx)
		if err != nil || rec.Commit == shown {
			return err
		}
		talk, err := j.pub.Conversation(ctx)
		if err != nil {
			return err
		}
		rec.Door, shown = "", rec.Commit // Only the lock's holder may post a new comment.
		if err := j.pub.Menu(ctx, talk, rec); err != nil {
			return err
		}
	}
}

// decisions returns what passed debates settled: the one on pull, and those on the issues that it closes.
func (j *job) decisions(ctx context.Context, pull github.Pull) (string, error) {
	var all []string
	for _, number := range append([]int{pull.Number}, closes(pull.Body, j.Repo.Owner+"/"+j.Repo.Name, j.Repo.URL())...) {
		room := j.room(number)
		if debated, err := j.Repo.HasRef(ctx, room.Ref()); err != nil {
			return "", err
		} else if !debated {
			continue
		}
		rec, err := room.Latest(ctx)
		if err != nil {
			return "", err
		}
		if text := rec.Briefing(); text != "" && !slices.Contains(all, text) {
			all = append(all, text)
		}
	}
	return strings.Join(all, "\n\n"), nil
}

// mostClosed bounds the issues of one pull request that are looked up.
const mostClosed = 20

var (
	closing = regexp.MustCompile(`(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+(?:([\w.-]+/[\w.-]+)?#|gh-|(https?://\S+)/issues/)(\d{1,9})\b`)
	// GitHub acts on no keyword in a comment or in code, where a template's example usually is.
	notProse = regexp.MustCompile("(?s)<!--.*?-->|```.*?```|`[^`\n]*`")
)

// closes returns the issues of the repository with this name and address that body closes.
func closes(body, name, address string) (numbers []int) {
	for _, m := range closing.FindAllStringSubmatch(notProse.ReplaceAllString(body, "·"), mostClosed) {
		if repo := m[1] + m[2]; repo == "" || strings.EqualFold(repo, name) || strings.EqualFold(repo, address) {
			number, _ := strconv.Atoi(m[3]) // Nine digits always fit.
			numbers = append(numbers, number)
		}
	}
	return numbers
}
