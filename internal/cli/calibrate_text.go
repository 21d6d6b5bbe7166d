package cli

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"gauntlet/internal/calibrate"
	"gauntlet/internal/report"
	"gauntlet/internal/run"
)

// outcomeMark says whether the critic was right, not whether the change was.
func outcomeMark(o calibrate.Outcome) string {
	switch {
	case o.Right():
		return tick(run.Pass)
	case o.Verdict == run.Unverified:
		return tick(run.Unverified)
	}
	return tick(run.Fail)
}

func scoreText(s calibrate.Score, columns int) string {
	var wrong [][]string
	for _, o := range s.Cases {
		what := "False alarm: " + o.Said
		switch {
		case o.Right():
			continue
		case o.Verdict == run.Unverified:
			what = "Unverified: " + o.Said
		case o.Fault != "":
			what = "Missed: " + o.Fault
		}
		wrong = append(wrong, []string{outcomeMark(o), o.Name, inert(what)})
	}
	of := func(n, all int) string { return strong.Render(fmt.Sprintf("%d of %d", n, all)) }
	totals := [][]string{
		{"Planted faults caught", of(s.Caught, s.Faults)},
		{"False alarms on sound changes", of(s.FalseAlarms, s.Sound)},
		{"Left unverified", of(s.Unverified, len(s.Cases))},
		{"Findings discarded for their evidence", strong.Render(fmt.Sprint(s.Discarded))},
	}
	if s.Comparisons > 0 {
		totals = append(totals, []string{"A/B order consistency", of(s.Consistent, s.Comparisons)})
	}
	spent := "Spent " + humanize.Comma(s.Tokens) + " tokens"
	if s.Dollars > 0 {
		spent += fmt.Sprintf(" ($%.2f)", s.Dollars)
	}
	return report.Blocks(aligned(wrong, columns), aligned(totals, columns),
		quiet.Render(spent+". The set is small: it shows a poor critic, and cannot rank two good ones."))
}
