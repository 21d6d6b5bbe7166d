package cli

import (
	"errors"
	"fmt"
	"strings"

	"gauntlet/internal/report"
	"gauntlet/internal/run"
)

// A failure is the JSON for a refusal or an error.
type failure struct {
	run.Summary
	Error   string       `json:"error"`
	Refusal *run.Refusal `json:"refusal,omitempty"`
}

// fail shows a refusal or an error that r met.
func (e *Env) fail(err error, r *run.Run) {
	f := failure{Error: report.Clean(err.Error())}
	f.State, f.Run, f.Round = "error", r.Number, len(r.Rounds)
	f.Pieces, f.Findings = []run.PieceSummary{}, []run.Finding{}
	if refusal, ok := errors.AsType[*run.Refusal](err); ok {
		shown := *refusal
		shown.Why, shown.Cure, shown.Log = report.Clean(shown.Why), report.Clean(shown.Cure), report.Clean(shown.Log)
		f.State, f.Refusal = run.Refused, &shown
	}
	fmt.Fprintln(e.styled(e.Err), e.failureText(err))
	if e.JSON && !e.printed {
		_ = e.Print(f, "") // There is nowhere left to report a failure to write.
	}
}

// failureText is a refusal with its cure, or an error.
func (e *Env) failureText(err error) string {
	refusal, ok := errors.AsType[*run.Refusal](err)
	if !ok {
		return bad.Render("gauntlet:") + " " + strings.TrimSpace(report.Console(err.Error()))
	}
	columns, _ := e.window(e.Err)
	block := func(text string) string {
		return strings.TrimRight("    "+strings.ReplaceAll(strings.Trim(report.Console(text), "\n"), "\n", "\n    "), " ")
	}
	head := hang("", bad.Bold(true).Render("Refused:")+" "+inert(refusal.Why), columns) + "\n" + hang("", inert(refusal.Cure), columns)
	parts := []string{strings.TrimSuffix(head, "\n"), block(lastLines(refusal.Log)), block(refusal.Config)}
	if refusal.Try != "" {
		parts = append(parts, "Try "+typed.Render("`"+spelling.Command(refusal.Try)+"`")+".")
	}
	return report.Blocks(parts...)
}

// lastLines keeps a log from scrolling the reason for it out of reach. The JSON has it whole.
func lastLines(log string) string {
	const most = 100
	lines := strings.Split(strings.TrimRight(log, "\n"), "\n")
	if len(lines) <= most {
		return log
	}
	return "…\n" + strings.Join(lines[len(lines)-most:], "\n")
}
