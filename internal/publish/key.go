package publish

import (
	"fmt"
	"strings"

	"gauntlet/internal/run"
)

const keyOpen, keyClose = "<!-- gauntlet:", " -->"

// The keys of posts, and the starts of those that name something.
const (
	progressKey   = "progress"
	reportPrefix  = "report/"
	reviewPrefix  = "review/"
	findingPrefix = "finding/"
)

func reportKey(m run.Mark) string { return reportPrefix + m.String() }

// keyed ends body with a key that readers do not see.
func keyed(body, key string) string {
	return strings.TrimRight(body, "\n") + "\n\n" + keyOpen + key + keyClose
}

// KeyOf returns the key that a post ends with, or "". Only the very end counts,
// so that nothing quoted in the post can pass for its key.
func KeyOf(body string) string {
	body, closed := strings.CutSuffix(strings.TrimSpace(body), keyClose)
	key, opened := strings.CutPrefix(body[strings.LastIndexByte(body, '\n')+1:], keyOpen)
	if !closed || !opened {
		return ""
	}
	return key
}

// checkKey names the pull request, because GitHub does not in the check runs of a fork.
func checkKey(number int, m run.Mark) string { return fmt.Sprintf("pr-%d/%s", number, m) }

// ParseCheckKey returns the pull request and the round that one of our check runs is about.
func ParseCheckKey(key string) (number int, m run.Mark, ok bool) {
	if _, err := fmt.Sscanf(key, "pr-%d/", &number); err != nil {
		return 0, m, false
	}
	m, ok = parseMark(key, fmt.Sprintf("pr-%d/", number))
	return number, m, ok
}

func parseMark(key, prefix string) (m run.Mark, ok bool) {
	_, err := fmt.Sscanf(key, prefix+"run%d-r%d", &m.Run, &m.Round)
	return m, err == nil
}
