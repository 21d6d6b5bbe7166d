package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gauntlet/internal/run"
)

var statusIcon = map[run.Status]string{run.Pass: "✅", run.Fail: "❌", run.Unverified: "❓"}

// gates adds the table of two commits, and what is left out of it. With ofPiece,
// a gate that the piece left no worse is not marked as its failure.
func (b *body) gates(rd *run.Round, from, to run.Rev, ofPiece bool, before, after string) {
	same := from.Key == to.Key || len(b.r.Measurement(from).Checks) == 0
	header := []string{"Gate", before, after}
	if same {
		from, header = to, []string{"Gate", "Result"}
	}
	var rows []string
	for _, g := range Gates(b.r, rd, from, to) {
		icon := statusIcon[g.Status]
		if g.Status == run.Fail && (g.Advisory || ofPiece && !g.Worse) {
			icon = "➖"
		}
		cells := []string{join(" · ", b.name(strings.Join(g.Gates, ", ")), g.Limits, b.where(g.Routes, g.Widths)), b.name(g.Before), icon + " " + b.name(g.After)}
		if same {
			cells = slices.Delete(cells, 1, 2)
		}
		rows = append(rows, Row(cells...))
	}
	b.add(Table(header, rows), b.excused(rd, to))
}

// where names routes and viewport widths.
func (b *body) where(routes, widths []string) string {
	place := count(len(routes), "route")
	if len(routes) <= 3 {
		var named []string
		for _, route := range routes {
			named = append(named, b.code(route))
		}
		place = join(", ", named...)
	}
	return join(" · ", place, b.name(strings.Join(widths, ", ")))
}

// excused folds away the faults that are not counted against rd.
func (b *body) excused(rd *run.Round, rev run.Rev) string {
	var items []string
	tally, counted := map[string]int{}, map[string]bool{}
	for _, f := range b.r.Counted(rd, rev).Faults {
		counted[f.ID()] = true
	}
	for _, f := range Faults(b.r.Measurement(rev).Faults) {
		if counted[f.ID()] {
			continue
		}
		why := "inherited"
		if b.r.IsDismissed(f.ID()) {
			why = "dismissed"
		}
		if tally[why]++; len(items) < b.mostFaults() {
			items = append(items, b.fault(f, why))
		}
	}
	var summary []string
	if n := tally["inherited"]; n > 0 {
		summary = append(summary, count(n, "fault")+" inherited from the base")
	}
	if n := tally["dismissed"]; n > 0 {
		summary = append(summary, count(n, "fault")+" dismissed")
	}
	if len(items) == 0 {
		return ""
	}
	return fold("Not counted: "+strings.Join(summary, ", "), list(items), b.unlisted(tally["inherited"]+tally["dismissed"]-len(items)))
}

// maxFolded is the most items in a fold on GitHub, where a fold is kept or cut whole.
const maxFolded = 10

// mostFaults bounds a list of faults, of which one page can have thousands.
func (b *body) mostFaults() int {
	if b.Repo != "" {
		return maxFolded
	}
	return 200
}

// unlisted says where to find the n findings that a list had no room for.
func (b *body) unlisted(n int) string {
	switch {
	case n == 0:
		return ""
	case b.Repo == "":
		return fmt.Sprintf("And %d more, in the record's %s.", n, Code(run.RecordFile))
	case b.Record == "":
		return fmt.Sprintf("And %d more.", n)
	}
	return fmt.Sprintf("And [%d more](%s).", n, b.File(run.ProgressFile))
}

// fault is one failing element, with the reason if it is not counted.
func (b *body) fault(f Fault, excuse string) string {
	return labelled(b.name(f.Gate), b.text(f.Text)) + small(Code(f.ID()), b.where([]string{f.Route}, f.Widths), b.code(f.Selector), excuse)
}

// logs adds the output of the commands that got worse.
func (b *body) logs(rd *run.Round, from, to run.Rev) {
	for _, w := range run.Worse(b.r.Counted(rd, from), b.r.Counted(rd, to)) {
		if log := b.log(w.After.Log); log != "" {
			b.add(fold("Output of the failing gate", b.text(w.After.Sentence()), log))
		}
	}
}

// pictures returns a table for each comparison, with its sides next to each other.
func (b *body) pictures(comparisons []run.Comparison) []string {
	var tables []string
	for _, c := range comparisons {
		var header, cells []string
		side := func(name string, p run.Picture) {
			if picture := b.picture(name, p); picture != "" {
				header, cells = append(header, name+" · "+b.view(c.View)), append(cells, picture)
			}
		}
		if c.Before == c.After {
			side("Unchanged", c.After)
		} else {
			side("Before", c.Before)
			side("After", c.After)
		}
		if len(cells) > 0 {
			tables = append(tables, Table(header, []string{Row(cells...)}))
		}
	}
	return tables
}

// gallery shows the first few comparisons, and folds the rest.
func (b *body) gallery(comparisons []run.Comparison, shown int) {
	tables := b.pictures(comparisons)
	shown = min(shown, len(tables))
	more := tables[shown:]
	if b.Repo != "" && len(more) > maxFolded {
		b.clipped, more = true, more[:maxFolded]
	}
	b.add(tables[:shown]...)
	summary := count(len(more), "more view")
	if shown == 0 {
		summary = "Before and after, in " + count(len(more), "view")
	}
	b.add(fold(summary, more...))
}

func (b *body) view(v run.View) string {
	return join(" · ", b.code(v.Route), b.name(strings.Replace(v.Viewport, "x", "×", 1)))
}

var (
	observed = map[run.Method]string{
		run.ByCommand: "Measured", run.ByBrowser: "Measured", run.ByScreenshot: "On screen", run.BySource: "In the source",
	}
	retested = map[run.Status]string{run.Pass: "is fixed.", run.Fail: "is still there.", run.Unverified: "could not be retested."}
)

// assessment is a criterion with its evidence, and how that was come by.
func (b *body) assessment(a run.Assessment) string {
	how, evidence := observed[a.Method], b.text(a.Evidence)
	if how == "" || evidence == "" || a.Status == run.Unverified {
		return join(" ", sentence(b.text(a.Text)), evidence)
	}
	return join(" ", sentence(b.text(a.Text)), "*"+how+":*", evidence)
}

// criteria adds how each criterion fared, and each earlier finding that was retested.
func (b *body) criteria(assessments []run.Assessment) {
	var criteria, retests []string
	for _, a := range assessments {
		if strings.HasPrefix(a.ID, "f-") {
			retests = append(retests, join(" ", statusIcon[a.Status], b.code(a.ID), retested[a.Status], b.text(a.Evidence)))
		} else {
			criteria = append(criteria, statusIcon[a.Status]+" "+b.assessment(a))
		}
	}
	b.section("Criteria", criteria)
	b.section("Earlier findings, retested", retests)
}

// duels adds the blind comparisons.
func (b *body) duels(duels []run.Duel) {
	var items []string
	for _, d := range duels {
		rival := cmp.Or(b.code(d.Reference), "what was there before")
		outcome := map[run.Status]string{
			run.Pass: "✅ Both judges chose this work over " + rival + ".",
			run.Fail: "❌ Both judges chose " + rival + " over this work.",
		}[d.Status]
		items = append(items, join(" ", cmp.Or(outcome, "➖ A tie with "+rival+", which is not a win."), b.text(d.Why)))
	}
	b.section("Blind comparison, in both orders", items)
}
