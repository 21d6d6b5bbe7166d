package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"gauntlet/internal/report"
	"gauntlet/internal/run"
)

var (
	spelling   = report.Links{Terminal: true}
	stateStyle = map[run.State]lipgloss.Style{run.Won: good, run.Stopped: unsure, run.Blocked: bad, run.Refused: bad}
)

// summary is what a command prints when it is done.
func (e *Env) summary(verb run.Verb, r *run.Run, said, page string) string {
	columns, _ := e.window(e.Out)
	if verb == run.Dismiss {
		return hang("", inert(said), columns)
	}
	title, why := report.Headline(r)
	next := report.Next(r, spelling)
	parts := []string{hang("", inert(said), columns), strings.TrimSuffix(stateStyle[r.State].Bold(true).Render(title)+"\n"+hang("", inert(why), columns), "\n")}
	if rd := r.Round(); rd != nil {
		parts = append(parts, piecesText(rd, columns), gatesText(r, columns), notesText(rd, columns), openText(r, verb == run.Show, columns))
		facts := [][]string{{"Largest gap", inert(r.Gap())}, {"Spent", report.Spent(r)}, {"Report", inert(e.relative(page))}}
		facts = slices.DeleteFunc(facts, func(row []string) bool { return row[1] == "" })
		for _, row := range facts {
			row[0] = quiet.Render(row[0])
		}
		parts = append(parts, aligned(facts, columns))
	}
	var hints [][]string
	for _, h := range next {
		hints = append(hints, []string{typed.Render(h.Command), h.Does})
	}
	return report.Blocks(append(parts, aligned(hints, columns))...)
}

func pieceMark(p run.Piece) string {
	switch p.State {
	case run.Landed, run.Accepted:
		return tick(run.Pass)
	case run.Rejected, run.Dropped:
		return tick(run.Fail)
	}
	return quiet.Render("·")
}

func pieceName(p run.Piece) string { return ansi.Truncate(inert(cmp.Or(p.Title, p.ID)), 40, "…") }

func piecesText(rd *run.Round, columns int) string {
	var lines []string
	for _, p := range rd.Pieces {
		where := cmp.Or(report.Short(cmp.Or(p.Revert, p.Commit)), p.Branch)
		if p.State == run.Landed && p.Commit == "" {
			where = ""
		}
		lines = append(lines, strings.TrimRight(fmt.Sprintf("  %s %s: %s  %s", pieceMark(p), strong.Render(pieceName(p)), report.PieceStatus(rd, p), quiet.Render(inert(where))), " "))
		if p.Why != "" {
			lines = append(lines, hang("    ", inert(p.Why), columns))
		}
	}
	return strings.Join(lines, "\n")
}

func gatesText(r *run.Run, columns int) string {
	from, to := report.Span(r)
	var lines []string
	for _, g := range report.Gates(r, r.Round(), from, to) {
		text := inert(strings.Join(g.Gates, ", ")) + ": "
		if g.Before != g.After {
			text += quiet.Render(inert(g.Before) + " → ")
		}
		if text += inert(g.After); g.Limits != "" {
			text += quiet.Render(" (" + g.Limits + ")")
		}
		if len(g.Routes) > 0 {
			text += quiet.Render(" on " + ansi.Truncate(inert(strings.Join(g.Routes, ", ")), 60, "…"))
		}
		if g.Advisory && g.Status == run.Fail {
			g.Status = run.Warn
		}
		lines = append(lines, hang("  "+tick(g.Status)+" ", text, columns))
	}
	if r.Round().Reverted {
		return titled("Gates, before the undo", lines)
	}
	return titled("Gates", lines)
}

var noteLead = map[run.NoteKind]string{run.NotePerson: "Needs a person: ", run.NoteUnchecked: "Not checked: "}

func notesText(rd *run.Round, columns int) string {
	var lines []string
	for _, n := range rd.Notes {
		lines = append(lines, hang("  "+tick(run.Warn)+" ", noteLead[n.Kind]+inert(n.Text), columns))
	}
	return titled("Notes", lines)
}

// openText lists what can be dismissed: the first few, or with all every one.
func openText(r *run.Run, all bool, columns int) string {
	findings, faults := report.Open(r)
	var rows [][]string
	for _, f := range findings {
		place := f.View.Route
		if f.Path != "" {
			place = strings.TrimSuffix(fmt.Sprintf("%s:%d", f.Path, f.Line), ":0")
		}
		rows = append(rows, []string{f.ID, quiet.Render(inert(string(f.Priority)+" "+place)+":") + " " + inert(f.Text)})
	}
	for _, f := range faults {
		rows = append(rows, []string{f.ID(), quiet.Render(inert(f.Gate+" "+f.Route)+":") + " " + inert(f.Text)})
	}
	if len(rows) == 0 {
		return ""
	}
	const few = 5
	if !all && len(rows) > few+1 {
		rows = append(rows[:few], []string{"", quiet.Render(fmt.Sprintf("and %d more, which `%s` lists", len(rows)-few, spelling.Command(run.Show)))})
	}
	return titled("Still open", []string{aligned(rows, columns)})
}
