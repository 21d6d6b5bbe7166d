package cli

import (
	"io"
	"os"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/term"

	"gauntlet/internal/report"
	"gauntlet/internal/run"
)

// The terminal's own sixteen colours suit any theme. Env.styled removes them where they cannot be shown.
var (
	strong = lipgloss.NewStyle().Bold(true)
	quiet  = lipgloss.NewStyle().Faint(true)
	good   = lipgloss.NewStyle().Foreground(lipgloss.Green)
	bad    = lipgloss.NewStyle().Foreground(lipgloss.Red)
	unsure = lipgloss.NewStyle().Foreground(lipgloss.Yellow)
	typed  = lipgloss.NewStyle().Foreground(lipgloss.Cyan)
)

// tick is a status as one character.
func tick(s run.Status) string {
	switch s {
	case run.Pass:
		return good.Render("✓")
	case run.Fail:
		return bad.Render("✗")
	case run.Warn:
		return unsure.Render("!")
	}
	return unsure.Render("?")
}

// inert returns untrusted text on one line, with nothing that a terminal or a runner would obey.
func inert(text string) string { return report.Console(run.Normalise(report.Clean(text))) }

// window returns the size of the terminal that w is, or zeros if it is not one.
func (e *Env) window(w io.Writer) (columns, rows int) {
	if f, ok := w.(*os.File); ok && e.Getenv("TERM") != "dumb" {
		columns, rows, _ = term.GetSize(f.Fd()) // It fails for a pipe or a file.
	}
	return columns, rows
}

// hang puts text after lead, wrapped under itself. With no columns it stays one line, for a log.
func hang(lead, text string, columns int) string {
	indent := lipgloss.Width(lead)
	if room := min(columns, 110) - indent - 1; room >= 20 {
		text = strings.ReplaceAll(lipgloss.Wrap(text, room, ""), "\n", "\n"+strings.Repeat(" ", indent))
	}
	return lead + text
}

// aligned lays rows out in columns, indented. Only the last cell wraps.
func aligned(rows [][]string, columns int) string {
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], lipgloss.Width(cell))
		}
	}
	var lines []string
	for _, row := range rows {
		lead, last := "  ", len(row)-1
		for i, cell := range row[:last] {
			lead += cell + strings.Repeat(" ", widths[i]-lipgloss.Width(cell)+2)
		}
		lines = append(lines, strings.TrimRight(hang(lead, row[last], columns), " "))
	}
	return strings.Join(lines, "\n")
}

func titled(title string, lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return strong.Render(title) + "\n" + strings.Join(lines, "\n")
}
