package judge

import (
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"

	"gauntlet/internal/agent"
	"gauntlet/internal/git"
	"gauntlet/internal/run"
	"gauntlet/internal/sandbox"
)

// quoted checks a source critic's evidence.
type quoted struct {
	ctx  context.Context
	repo *git.Repo
	c    Case
	diff *Diff
}

// check places f by its claim's path and quote, or says why it cannot.
func (q quoted) check(claim agent.Claim, f *run.Finding) (where, what string, _ error) {
	if claim.Path == "" || strings.TrimSpace(claim.Quote) == "" {
		return "", "", errors.New("it gives no path and quote")
	}
	name := path.Clean(strings.TrimPrefix(claim.Path, sandbox.RepoDir+"/"))
	why := fmt.Errorf("there is no file %s", name)
	// What the work removed is evidence too.
	for _, commit := range []string{q.c.To, q.c.From} {
		data, err := q.repo.Read(q.ctx, commit, name)
		if err != nil {
			continue
		}
		why = fmt.Errorf("its quote is not in %s", name)
		line, ok := Locate(string(data), claim.Quote, claim.Line)
		if !ok {
			continue
		}
		f.Commit, f.Path, f.Line, f.Quote = commit, name, line, clip(claim.Quote, maxQuote)
		if commit == q.c.To {
			f.Hunk = clip(q.diff.Hunk(name, line), maxQuote)
		}
		return name, claim.Quote, nil
	}
	return "", "", why
}

// diffMark is the sign at the start of a line that was copied from a diff.
var diffMark = regexp.MustCompile(`(?m)^[+-]`)

// Locate returns the line of text at which quote starts, whatever its white
// space. Of several such lines it takes the one nearest to near.
func Locate(text, quote string, near int) (line int, ok bool) {
	// Both are compared with no white space at all; starts maps each line to its place in the squeezed text.
	var squeezed strings.Builder
	var starts []int
	for l := range strings.Lines(text) {
		starts = append(starts, squeezed.Len())
		squeezed.WriteString(squeeze(l))
	}
	for _, want := range []string{squeeze(quote), squeeze(diffMark.ReplaceAllString(quote, ""))} {
		for from, at := 0, 0; want != ""; from++ {
			i := strings.Index(squeezed.String()[from:], want)
			if i < 0 {
				break
			}
			from += i
			for at < len(starts) && starts[at] <= from {
				at++
			}
			if !ok || abs(at-near) < abs(line-near) {
				line, ok = at, true
			}
			if at >= near {
				break
			}
		}
		if ok {
			break
		}
	}
	return line, ok
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), "") }

func abs(n int) int { return max(n, -n) }
