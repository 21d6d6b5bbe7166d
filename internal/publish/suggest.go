package publish

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/sourcegraph/go-diff/diff"

	"gauntlet/internal/github"
	"gauntlet/internal/report"
	"gauntlet/internal/run"
	"gauntlet/internal/workbench"
)

// suggestions drafts the review that offers accepted work to a fork, where nothing can be pushed.
// It reports false if there is no such work, or if none of it lies within shown, the pull request's diff.
func (p *Publisher) suggestions(ctx context.Context, rec workbench.Record, rd *run.Round, shown patch) (draft, bool) {
	if rd.Hold == nil || rd.Hold.Patch == "" {
		return draft{}, false
	}
	var work patch
	text, err := rec.File(ctx, rd.Hold.Patch)
	if err == nil {
		work, err = parsePatch(text)
	}
	if err != nil {
		p.Log.WarnContext(ctx, "the patch is not offered as suggestions", "error", err)
	}
	d := draft{key: reviewPrefix + mark(rec, rd).String() + "-suggestions"}
	for _, path := range slices.Sorted(maps.Keys(work)) {
		rows := shown.rows(path)
		for _, e := range edits(work[path]) {
			if body, ok := report.Suggestion(owner(rd, path), e.new); ok && e.fits(rows) && len(d.notes) < maxNotes {
				d.notes = append(d.notes, github.Note{Path: path, Start: e.line, Line: e.line + len(e.old) - 1, Body: body})
			}
		}
	}
	d.whole = fmt.Sprintf("### Accepted work · round %d\n\nGauntlet never pushes to a fork. "+
		"[This patch](%s) has all of the work, as it was judged: apply it with `git apply`.", rd.Number, p.Links(rec).File(rd.Hold.Patch))
	d.body = d.whole + " The suggestions below are the parts of it that lie within this pull request's diff."
	return d, len(d.notes) > 0
}

// owner returns the title of the accepted piece that path belongs to.
func owner(rd *run.Round, path string) string {
	for _, piece := range rd.In(run.Accepted) {
		if slices.ContainsFunc(piece.Paths, func(glob string) bool { return doublestar.MatchUnvalidated(glob, path) }) {
			return piece.Title
		}
	}
	return "Accepted work"
}

// An edit replaces the lines old, of which the first is line, with new.
type edit struct {
	line     int
	old, new []string
}

// edits splits hunks into their runs of changed lines. A suggestion must
// replace something, so an insertion takes in the line before it or, at the top, after it.
func edits(hunks []*diff.Hunk) []edit {
	var all []edit
	for _, h := range hunks {
		e := edit{line: int(h.OrigStartLine)}
		var above []string // the unchanged line before e, unless the last edit has taken it
		finish := func(below []string) (taken bool) {
			switch {
			case len(e.old) > 0:
				all = append(all, e)
			case len(e.new) > 0 && above != nil:
				all = append(all, edit{e.line - 1, above, slices.Concat(above, e.new)})
			case len(e.new) > 0 && e.line > int(h.OrigStartLine):
				all[len(all)-1].new = append(all[len(all)-1].new, e.new...)
			case len(e.new) > 0 && below != nil:
				all = append(all, edit{e.line, below, slices.Concat(e.new, below)})
				return true
			}
			return false
		}
		for line := range strings.Lines(string(h.Body)) {
			switch text := strings.TrimSuffix(line[1:], "\n"); line[0] {
			case '-':
				e.old = append(e.old, text)
			case '+':
				e.new = append(e.new, text)
			case ' ':
				unchanged := []string{text}
				if finish(unchanged) {
					unchanged = nil
				}
				e, above = edit{line: e.line + len(e.old) + 1}, unchanged
			}
		}
		finish(nil)
	}
	return all
}

// fits reports whether one hunk of rows shows the very lines that e replaces.
func (e edit) fits(rows []row) bool {
	at, found := slices.BinarySearchFunc(rows, e.line, func(r row, line int) int { return r.line - line })
	return found && at+len(e.old) <= len(rows) && slices.EqualFunc(rows[at:at+len(e.old)], e.old, func(r row, text string) bool {
		return r.hunk == rows[at].hunk && r.text == text
	})
}
