package run

import (
	"fmt"
	"strconv"
	"strings"
)

// Sentence says in plain words how c came out.
func (c Check) Sentence() string {
	gate := "The " + c.Gate + " gate"
	if c.Route != "" {
		gate += fmt.Sprintf(" on %s at %s", c.Route, c.Viewport)
	}
	switch {
	case c.Status == Pass && c.Value != nil:
		return fmt.Sprintf("%s passes at %s.", gate, number(*c.Value))
	case c.Status == Pass:
		return gate + " passes."
	case c.Status == Fail && c.Value != nil && c.Max != nil && *c.Value > *c.Max:
		return fmt.Sprintf("%s measures %s, over its limit of %s.", gate, number(*c.Value), number(*c.Max))
	case c.Status == Fail && c.Value != nil && c.Min != nil:
		return fmt.Sprintf("%s measures %s, under its limit of %s.", gate, number(*c.Value), number(*c.Min))
	}
	how := " fails"
	if c.Status == Unverified {
		how = " is unverified"
	}
	if c.Reason != "" {
		how += " (" + strings.TrimSuffix(c.Reason, ".") + ")"
	}
	return gate + how + "."
}

// Sentence says in plain words what got worse.
func (r Regression) Sentence() string {
	if len(r.Faults) > 0 {
		return r.After.Sentence() + " " + r.Faults[0].Text
	}
	return r.After.Sentence()
}

func number(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) }
