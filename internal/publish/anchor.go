package publish

import (
	"context"
	"fmt"
	"strings"

	"github.com/sourcegraph/go-diff/diff"

	"gauntlet/internal/git"
	"gauntlet/internal/run"
)

// A patch is a diff: the hunks of each file, under the path that it has afterwards.
type patch map[string][]*diff.Hunk

// readDiff returns the diff that GitHub shows. Its API would cut a large one short, so it comes from git.
func readDiff(ctx context.Context, repo *git.Repo, mergeBase, head string) (patch, error) {
	text, err := repo.Diff(ctx, mergeBase, head)
	if err != nil {
		return nil, err
	}
	return parsePatch(text)
}

func parsePatch(text []byte) (patch, error) {
	files, err := diff.ParseMultiFileDiffOptions(text, diff.ParseOptions{KeepCR: true})
	if err != nil {
		return nil, fmt.Errorf("reading a diff: %w", err)
	}
	p := patch{}
	for _, f := range files {
		if path, kept := strings.CutPrefix(f.NewName, "b/"); kept {
			p[path] = f.Hunks
		}
	}
	return p, nil
}

// A row is a line that a diff shows of the new file, and so one that a comment can sit on.
type row struct {
	line, hunk int
	text       string
}

func (p patch) rows(path string) []row {
	var rows []row
	for i, h := range p[path] {
		line := int(h.NewStartLine)
		for text := range strings.Lines(string(h.Body)) {
			if text[0] == ' ' || text[0] == '+' {
				rows = append(rows, row{line, i, strings.TrimSuffix(text[1:], "\n")})
				line++
			}
		}
	}
	return rows
}

// drift is how far the work of other pieces is believed to move a line. Beyond it, the same text is a coincidence.
const drift = 50

// place returns the line of the diff for f, and whether that is the very line it is about.
// It is 0 if the diff shows nothing of the file.
func (p patch) place(f run.Finding) (line int, exact bool) {
	distance := func(line int) int { return max(line-f.Line, f.Line-line) }
	first, _, _ := strings.Cut(strings.TrimSpace(f.Quote), "\n")
	quote := run.Normalise(first)
	for _, r := range p.rows(f.Path) {
		quoted := strings.Contains(run.Normalise(r.text), quote) && (r.line == f.Line || quote != "" && distance(r.line) <= drift)
		if line == 0 || quoted && !exact || quoted == exact && distance(r.line) < distance(line) {
			line, exact = r.line, quoted
		}
	}
	return line, exact
}
