package calibrate

import (
	"slices"

	"gauntlet/internal/run"
)

// An Outcome is how one case was judged.
type Outcome struct {
	Case
	Verdict run.Status `json:"verdict"`
	// Said is the critic's largest gap, so that a person can see whether it failed the case for the right reason.
	Said      string `json:"said,omitempty"`
	Discarded int    `json:"discarded"`
	// Consistent says, where there was a blind comparison, whether swapping the order left the preference alone.
	Consistent *bool `json:"consistent,omitempty"`
}

func newOutcome(c Case, v run.Verdict, winners []string) Outcome {
	o := Outcome{Case: c, Verdict: v.Status, Said: v.Gap, Discarded: len(v.Discarded)}
	if slices.Sort(winners); len(winners) > 0 {
		o.Consistent = new(slices.Equal(winners, []string{"a", "b"}) || slices.Equal(winners, []string{"tie", "tie"}))
	}
	return o
}

// Right reports whether the verdict is the one that the case calls for.
func (o Outcome) Right() bool {
	if o.Fault == "" {
		return o.Verdict == run.Pass
	}
	return o.Verdict == run.Fail
}

// A Score sums up a trial. An unverified case is neither caught nor a false alarm.
type Score struct {
	Faults      int       `json:"faults"`
	Caught      int       `json:"caught"`
	Sound       int       `json:"sound"`
	FalseAlarms int       `json:"false_alarms"`
	Unverified  int       `json:"unverified"`
	Discarded   int       `json:"discarded"`
	Comparisons int       `json:"comparisons"`
	Consistent  int       `json:"consistent"`
	Tokens      int64     `json:"tokens"`
	Dollars     float64   `json:"dollars,omitempty"`
	Cases       []Outcome `json:"cases"`
}

func score(outcomes []*Outcome, spend run.Spend) Score {
	s := Score{Tokens: spend.Tokens(), Dollars: spend.Dollars, Cases: []Outcome{}}
	count := func(n *int, when bool) {
		if when {
			*n++
		}
	}
	for _, o := range outcomes {
		if o == nil {
			continue
		}
		s.Cases, s.Discarded = append(s.Cases, *o), s.Discarded+o.Discarded
		count(&s.Faults, o.Fault != "")
		count(&s.Caught, o.Fault != "" && o.Verdict == run.Fail)
		count(&s.Sound, o.Fault == "")
		count(&s.FalseAlarms, o.Fault == "" && o.Verdict == run.Fail)
		count(&s.Unverified, o.Verdict == run.Unverified)
		count(&s.Comparisons, o.Consistent != nil)
		count(&s.Consistent, o.Consistent != nil && *o.Consistent)
	}
	return s
}
