package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"gauntlet/internal/report"
	"gauntlet/internal/run"
)

// mostListed is how many faults of one gate on one route the terminal shows.
const mostListed = 5

// measureProgress keeps one line up to date on a terminal, and writes a line a view to a log.
func (e *Env) measureProgress(v run.View, done, total int) {
	line := quiet.Render(fmt.Sprintf("Measured %d of %d: %s at %s", done, total, inert(v.Route), v.Viewport))
	switch columns, _ := e.window(e.Err); {
	case columns == 0:
		line += "\n"
	case done == total:
		line = "\r" + ansi.EraseEntireLine
	default:
		line = "\r" + ansi.EraseEntireLine + ansi.Truncate(line, columns-1, "…")
	}
	fmt.Fprint(e.styled(e.Err), line)
}

// measureText lists the faults, and ends with what stays on screen: the table and the verdict.
func (e *Env) measureText(m run.Measurement, page string) string {
	columns, _ := e.window(e.Out)
	var blocks []string
	heading := []string{""}
	for _, gate := range run.BrowserGates {
		// The last words alone keep the table within 80 columns.
		heading = append(heading, quiet.Render(gate[strings.LastIndex(gate, "-")+1:]))
	}
	table := [][]string{heading}
	for _, r := range report.ByRoute(m) {
		row := []string{ansi.Truncate(inert(r.Route), 32, "…")}
		for _, cell := range r.Cells {
			mark := tick(cell.Status)
			if cell.Faults > 0 {
				mark += bad.Render(" " + strconv.Itoa(cell.Faults))
			}
			row = append(row, mark)
		}
		table = append(table, row)
		if lines := routeLines(r, columns); lines != nil {
			blocks = append(blocks, strong.Render(inert(r.Route))+"\n"+strings.Join(lines, "\n"))
		}
	}
	headline, status := report.Measured(m)
	verdict := tick(status) + " " + strong.Render(headline+".") + "\nReport with screenshots: " + typed.Render(inert(e.relative(page)))
	return strings.Join(append(blocks, aligned(table, 0), verdict), "\n\n")
}

func routeLines(r report.RouteResult, columns int) (lines []string) {
	faults := r.Faults
	for _, cell := range r.Cells {
		for _, f := range faults[:min(cell.Faults, mostListed)] {
			where := quiet.Render("at " + strings.Join(f.Widths, ", "))
			lines = append(lines,
				hang("  "+tick(run.Fail)+" ", f.Gate+"  "+typed.Render(inert(f.Selector))+"  "+where, columns),
				hang("    ", inert(f.Text), columns))
		}
		if more := cell.Faults - mostListed; more > 0 {
			lines = append(lines, quiet.Render(fmt.Sprintf("  … and %d more for %s, in the report", more, cell.Gate)))
		}
		faults = faults[cell.Faults:]
	}
	for _, remark := range r.Remarks {
		lines = append(lines, hang("  "+tick(run.Unverified)+" ", inert(remark), columns))
	}
	return lines
}
