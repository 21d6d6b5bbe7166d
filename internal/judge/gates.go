package judge

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"gauntlet/internal/fence"
	"gauntlet/internal/run"
)

// Trespass is code's verdict on work that crossed the fence.
func Trespass(c Case, diff *Diff, violations []fence.Violation) run.Verdict {
	const most = 10
	var findings []run.Finding
	for _, v := range violations[:min(len(violations), most)] {
		text := fmt.Sprintf("The builder changed `%s`, which %s.", v.Path, v.Why)
		findings = append(findings, measuredFinding(c, diff, v.Path, run.FindingID("fence", v.Path, ""), text))
	}
	if more := len(violations) - most; more > 0 {
		findings[most-1].Text += fmt.Sprintf(" The same goes for %d more paths.", more)
	}
	return rejection(findings)
}

// Regressed is code's verdict on work that made gates worse. It has one finding for each gate and route.
// how, if not empty, starts each finding with the conditions under which that was measured.
func Regressed(c Case, diff *Diff, worse []run.Regression, how string) run.Verdict {
	// Gates do not know which line did it, so their findings sit on the largest change that is not a test.
	path, lines := "", -1
	for _, change := range diff.Changes {
		if change.Lines > lines && !fence.IsTest(change.Path) {
			path, lines = change.Path, change.Lines
		}
	}
	var findings []run.Finding
	for len(worse) > 0 {
		first := worse[0].After
		same := func(r run.Regression) bool { return r.After.Gate == first.Gate && r.After.Route == first.Route }
		var viewports []string
		texts := map[string]string{} // of the new faults, by ID
		for _, r := range worse {
			if same(r) {
				viewports = append(viewports, r.After.Viewport)
				for _, fault := range r.Faults {
					texts[fault.ID()] = cmp.Or(texts[fault.ID()], fault.Text)
				}
			}
		}
		ids := slices.Sorted(maps.Keys(texts))
		id, text := run.FindingID(first.Gate, first.Route, c.Piece), first.Sentence()
		if len(ids) > 0 {
			id = run.FindingID(first.Gate, first.Route, strings.Join(ids, " "))
			text = fmt.Sprintf("The %s gate got worse on `%s` at %s. %s", first.Gate, first.Route, english.WordSeries(viewports, "and"), texts[ids[0]])
		}
		if len(ids) > 1 {
			text += fmt.Sprintf(" It is one of %d new faults there.", len(ids))
		}
		f := measuredFinding(c, diff, path, id, how+text)
		f.Gate, f.View, f.Faults = first.Gate, first.View, ids
		findings = append(findings, f)
		worse = slices.DeleteFunc(slices.Clone(worse), same)
	}
	return rejection(findings)
}

func measuredFinding(c Case, diff *Diff, path, id, text string) run.Finding {
	f := run.Finding{ID: id, Priority: run.Blocking, Basis: run.BasisGate, Text: text, Commit: c.To}
	if len(c.Criteria) > 0 {
		f.Criterion = c.Criteria[0].ID
	}
	if path != "" {
		f.Path, f.Line = path, diff.FirstLine(path)
		f.Hunk = clip(diff.Hunk(path, f.Line), maxQuote)
	}
	return f
}

func rejection(findings []run.Finding) run.Verdict {
	return run.Verdict{By: run.Gates, Status: run.Fail, Findings: findings, Gap: findings[0].Text}
}
