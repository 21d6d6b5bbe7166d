package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gauntlet/internal/run"
)

// faulty says what is wrong with an element that fails each browser gate.
var faulty = map[string]string{
	run.GateRoute: "broken, so not measured", run.GateErrors: "raised", run.GateTargetSize: "too small", run.GateContrast: "too faint",
	run.GateOverflow: "too wide", run.GateReducedMotion: "still moving",
	run.GateFocus: "not visible", run.GateNames: "unnamed",
}

// A GateRow is one gate before and after, or several that have the same thing to say. Its text is plain.
type GateRow struct {
	Gates []string
	// Routes and Widths are where it does not pass. There are no Widths if it is the same at all of them.
	Routes, Widths []string
	Before, After  string
	// Limits are the bounds on its number, and say if it is advisory.
	Limits string
	// Was and Status are its worst results before and after.
	Was, Status     run.Status
	Worse, Advisory bool
}

// Gates compares two commits as they count in rd: what got worse first, and what passed throughout last.
func Gates(r *run.Run, rd *run.Round, from, to run.Rev) []GateRow {
	before, after := reached(r.Counted(rd, from)), reached(r.Counted(rd, to))
	if len(after.Checks) == 0 {
		return nil
	}
	var names []string
	for _, c := range slices.Concat(after.Checks, before.Checks) {
		names = appendNew(names, c.Gate)
	}
	var rows []GateRow
	for _, gate := range names {
		row := gateRow(gate, before.Only(gate, ""), after.Only(gate, ""))
		i := slices.IndexFunc(rows, row.saysTheSame)
		if i < 0 {
			rows = append(rows, row)
		} else {
			rows[i].Gates = append(rows[i].Gates, gate)
		}
	}
	slices.SortStableFunc(rows, func(a, b GateRow) int { return a.rank() - b.rank() })
	return rows
}

// reached leaves out what a broken route kept from being measured. The route's own row says so, once.
func reached(m run.Measurement) run.Measurement {
	broken := map[run.View]bool{}
	for _, c := range m.Only(run.GateRoute, "").Checks {
		broken[c.View] = c.Status == run.Fail
	}
	m.Checks = slices.DeleteFunc(slices.Clone(m.Checks), func(c run.Check) bool { return c.Status == run.Unverified && broken[c.View] })
	return m
}

func (g GateRow) saysTheSame(o GateRow) bool {
	return g.Before == o.Before && g.After == o.After && g.Worse == o.Worse && g.Limits == o.Limits &&
		slices.Equal(g.Routes, o.Routes) && slices.Equal(g.Widths, o.Widths)
}

func (g GateRow) rank() int {
	return slices.Index([]bool{g.Worse, g.Was != g.Status || g.Status != run.Pass && g.Before != g.After, g.Status != run.Pass, true}, true)
}

func gateRow(gate string, before, after run.Measurement) GateRow {
	row := GateRow{Gates: []string{gate}}
	row.Was, row.Before = reading(before)
	row.Status, row.After = reading(after)
	var fresh []run.Fault
	for _, w := range run.Worse(before, after) {
		row.Worse, fresh = true, append(fresh, w.Faults...)
	}
	// Counts decide nothing: fewer faults are still worse if one of them is new.
	if n := len(Faults(fresh)); n > 0 && len(before.Faults) > 0 {
		row.After += fmt.Sprintf(", %d of them new", n)
	}
	var widths []string
	for _, c := range after.Checks {
		row.Advisory, row.Limits = c.Advisory, limits(c)
		widths = appendNew(widths, width(c.View))
		if c.Status != run.Pass && c.Route != "" {
			row.Routes, row.Widths = appendNew(row.Routes, c.Route), appendNew(row.Widths, width(c.View))
		}
	}
	if len(row.Widths) == len(widths) {
		row.Widths = nil
	}
	if row.Was == run.Pass && row.Status == run.Pass && slices.Contains(run.BrowserGates, gate) {
		row.Before, row.After = "no faults", "no faults"
	}
	return row
}

// reading sums up the checks of one gate.
func reading(m run.Measurement) (run.Status, string) {
	if len(m.Checks) == 0 {
		return run.Unverified, "not run"
	}
	worst, unverified := m.Checks[0], 0
	for _, c := range m.Checks {
		if c.Status == run.Unverified {
			unverified++
		}
		if worst.Status == run.Pass || c.Status == run.Fail && worst.Status != run.Fail {
			worst = c
		}
	}
	switch {
	case worst.Status == run.Unverified:
		return worst.Status, join(": ", "unverified", worst.Reason)
	case worst.Value != nil:
		return worst.Status, number(*worst.Value)
	case worst.Status == run.Pass && worst.Route != "":
		return worst.Status, "0"
	case worst.Status == run.Pass:
		return worst.Status, "passed"
	case len(m.Faults) == 0:
		return worst.Status, join(": ", "failed", worst.Reason)
	}
	text := fmt.Sprintf("%d %s", len(Faults(m.Faults)), cmp.Or(faulty[worst.Gate], "found"))
	if worst.Gate == run.GateClipping {
		// Its faults are the boxes that clip, however much each one hides.
		text = "content cut off in " + count(len(Faults(m.Faults)), "place")
	}
	if unverified > 0 {
		text += ", " + count(unverified, "view") + " unverified"
	}
	return worst.Status, text
}

func limits(c run.Check) string {
	var bounds []string
	if c.Min != nil {
		bounds = append(bounds, "min "+number(*c.Min))
	}
	if c.Max != nil {
		bounds = append(bounds, "max "+number(*c.Max))
	}
	if c.Advisory {
		bounds = append(bounds, "advisory")
	}
	return strings.Join(bounds, ", ")
}

func width(v run.View) string {
	w, _, _ := strings.Cut(v.Viewport, "x")
	return w
}

// A Fault is one failing element, with every width at which it fails.
type Fault struct {
	run.Fault
	Widths []string
}

// Faults folds together the faults that share an ID.
func Faults(all []run.Fault) []Fault {
	var folded []Fault
	at := map[string]int{}
	for _, f := range all {
		id := f.ID()
		if _, ok := at[id]; !ok {
			at[id], folded = len(folded), append(folded, Fault{Fault: f})
		}
		folded[at[id]].Widths = appendNew(folded[at[id]].Widths, width(f.View))
	}
	return folded
}

// Span returns the two commits whose gates tell how far r has come: its start, and its newest work.
func Span(r *run.Run) (from, to run.Rev) { return r.Rounds[0].Head, r.Round().Newest() }
