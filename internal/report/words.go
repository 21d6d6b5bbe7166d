package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"gauntlet/internal/run"
)

// What this file returns is plain and not yet escaped, so the terminal says it in the same words.

var doing = map[run.Step]string{
	run.StepBaseline: "measuring the baseline", run.StepPlan: "planning", run.StepBuild: "building",
	run.StepMeasure: "measuring", run.StepJudge: "judging", run.StepIntegrate: "putting the pieces together",
	run.StepLand: "landing", run.StepDone: "finishing",
}

// Headline says where r stands in a few words, and why in a sentence.
func Headline(r *run.Run) (title, why string) {
	rd := r.Round()
	if rd == nil {
		if r.State == run.Refused {
			return "Refused", "The run did not begin, and no round was spent."
		}
		return "No run yet", ""
	}
	round := fmt.Sprintf("round %d of %d", rd.Number, r.MaxRounds)
	switch r.State {
	case run.Running:
		if rd.Interrupted {
			return "Interrupted during " + round, "Its finished steps are saved, and will not be paid for again."
		}
		return "Running " + round + ": " + doing[rd.Step], ""
	case run.Won:
		if rd.Reverted {
			return "Won in " + round, "That was before the undo: no gate or critic has seen the branch since."
		}
		return "Won in " + round, "Every gate passes, nothing blocking or material is open, and a fresh critic passed the whole."
	}
	when := " after "
	if cutShort(rd) {
		when = " during "
	}
	return capital(string(r.State)) + when + round, reason(r, rd)
}

// cutShort reports whether rd ended before it could land or hold its work.
func cutShort(rd *run.Round) bool { return rd.Final.Commit == "" && rd.Hold == nil }

func reason(r *run.Run, rd *run.Round) string {
	switch r.Reason {
	case run.ReasonUser:
		if r.StoppedBy == "" {
			return "It was stopped on request."
		}
		return "It was stopped by " + r.StoppedBy + "."
	case run.ReasonClosed:
		return "The pull request was closed."
	case run.ReasonLand, run.ReasonConflict:
		if rd.Hold == nil {
			return "Accepted work has not landed."
		}
		return strings.TrimSpace("Accepted work has not landed. " + rd.Hold.Why)
	case run.ReasonRoundCap:
		return "That was the last round, and the bar was not met."
	case run.ReasonBudget:
		return "The operator's ceiling on tokens was reached before the bar was met."
	case run.ReasonStalled:
		return "Two rounds in a row closed no finding, so another is unlikely to help."
	case run.ReasonUnverified:
		return "All that is left could not be observed by any gate or critic, so it needs a person's eyes."
	}
	return "Nothing more is spent until you continue."
}

// A Hint is a command worth typing now.
type Hint struct{ Command, Does string }

// Next returns what can be typed in r's state, the likeliest first.
func Next(r *run.Run, l Links) []Hint {
	l = newBody(r, l).Links
	var hints []Hint
	hint := func(verb run.Verb, arg, does string) {
		hints = append(hints, Hint{join(" ", l.Command(verb), arg), does})
	}
	rd := r.Round()
	if rd == nil {
		hint(run.Start, "", "starts a run")
		return hints
	}
	another := r.State == run.Waiting && rd.Number < r.MaxRounds
	redo := another && r.Reason == run.ReasonConflict
	if r.Admit(run.Command{Verb: run.Land}) == nil && !redo && r.Reason != run.ReasonClosed {
		hint(run.Land, "", "lands the accepted work")
	}
	switch {
	case rd.Interrupted:
		hint(run.Continue, "", "resumes it")
	case redo:
		hint(run.Continue, "", "redoes the work on the new head")
	case r.Reason == run.ReasonLand && another && !r.Subject.Fork:
		hint(run.Continue, "GUIDANCE", "sets it aside and starts the next round")
	case another:
		hint(run.Continue, "", fmt.Sprintf("starts round %d; any words after it guide the lead", rd.Number+1))
	case r.State == run.Won:
		if _, refusal := r.Undoable(""); refusal == nil {
			hint(run.Undo, "PIECE", "takes back a piece you do not want")
		}
	case r.Final() && r.Reason != run.ReasonClosed:
		hint(run.Start, "", "begins a new run")
	}
	if r.Active() {
		hint(run.Stop, "", "ends the run")
	}
	return hints
}

// PieceStatus says in a word or two what has become of p, or what it is doing.
func PieceStatus(rd *run.Round, p run.Piece) string {
	switch {
	case p.Revert != "":
		return "undone"
	case p.State == run.Landed && p.Commit == "":
		return "needed no change"
	case p.State == run.Accepted && rd.Step == run.StepDone:
		return "accepted, not landed"
	case p.State != run.Pending:
		return string(p.State)
	case rd.Step == run.StepDone:
		return "not finished"
	case p.Step == run.StepBuild && len(p.Attempts) > 0 && len(p.Attempts[0].Verdicts) > 0:
		return "repairing"
	}
	return cmp.Or(doing[p.Step], "waiting its turn")
}

// Reviewer names who gave a verdict.
func Reviewer(v run.Verdict) string {
	switch v.By {
	case run.Gates:
		return "gates"
	case run.Visual:
		return "visual critic"
	}
	return "source critic"
}

// Spent sums up what r has cost so far.
func Spent(r *run.Run) string {
	var worked time.Duration
	for _, rd := range r.Rounds {
		worked += rd.Worked
	}
	return cost(r.Spend(), worked)
}

// Tokens says how much of its budget rd has used.
func Tokens(rd *run.Round) string {
	if rd.Tokens == 0 {
		return humanize.Comma(rd.Total().Tokens()) + " tokens"
	}
	return humanize.Comma(rd.Total().Tokens()) + " of " + humanize.Comma(rd.Tokens) + " tokens"
}

func budget(rd *run.Round) string {
	return humanize.Comma(rd.Tokens) + " tokens and " + number(rd.Minutes) + " min"
}

func cost(s run.Spend, worked time.Duration) string {
	return join(" · ", humanize.Comma(s.Tokens())+" tokens", duration(worked), dollars(s.Dollars))
}

func duration(d time.Duration) string {
	if d < time.Minute {
		return fmt.Sprintf("%.0f s", d.Seconds())
	}
	return number(d.Round(6*time.Second).Seconds()/60) + " min"
}

func dollars(d float64) string {
	if d == 0 {
		return ""
	}
	return fmt.Sprintf("$%.2f", d)
}

// number groups the thousands of v, and keeps every digit that a gate printed.
func number(v float64) string {
	if v > 1e15 || v < -1e15 {
		return strconv.FormatFloat(v, 'g', -1, 64)
	}
	return humanize.Commaf(v)
}

// Short abbreviates a commit.
func Short(commit string) string { return commit[:min(len(commit), 7)] }

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// capital is for Gauntlet's own words, which begin with an ASCII letter.
func capital(word string) string {
	n := min(len(word), 1)
	return strings.ToUpper(word[:n]) + word[n:]
}

// sentence ends Markdown with a full stop, so that another can follow it.
func sentence(text string) string {
	if text == "" || strings.ContainsAny(text[len(text)-1:], ".!?:") {
		return text
	}
	if strings.Trim(text, "0123456789") == "" {
		return text + `\.` // Not a numbered list.
	}
	return text + "."
}

func appendNew(all []string, s string) []string {
	if slices.Contains(all, s) {
		return all
	}
	return append(all, s)
}
