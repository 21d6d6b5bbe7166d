package run

import (
	"fmt"
	"slices"
	"strings"
)

// Method is the way a criterion can be observed.
type Method string

// Code settles the first two; the visual and the source critic the others.
const (
	ByCommand    Method = "command"
	ByBrowser    Method = "browser"
	ByScreenshot Method = "screenshot"
	BySource     Method = "source"
)

// Measured reports whether gates, and so no model, settle m.
func (m Method) Measured() bool { return m == ByCommand || m == ByBrowser }

// A Criterion is one thing that must be true of finished work. It lasts the run.
type Criterion struct {
	ID     string `json:"id"`
	Text   string `json:"text"`
	Method Method `json:"method"`
	// Gate is the gate that measures it, and Route the screen it is about, where the lead named them.
	Gate  string `json:"gate,omitempty"`
	Route string `json:"route,omitempty"`
	// Reference is the picture that Route must beat in a blind comparison.
	Reference string `json:"reference,omitempty"`
	// Retired is the lead's reason for replacing or withdrawing it.
	Retired string `json:"retired,omitempty"`
}

// Require adds c to the run's criteria and returns its ID. A criterion that is there already keeps its own.
func (r *Run) Require(c Criterion) string {
	for i, o := range r.Criteria {
		if o.Method == c.Method && strings.EqualFold(Normalise(o.Text), Normalise(c.Text)) {
			r.Criteria[i].Retired = ""
			return o.ID
		}
	}
	c.ID = fmt.Sprintf("c%d", len(r.Criteria)+1)
	r.Criteria = append(r.Criteria, c)
	return c.ID
}

// Retire withdraws a criterion and logs the reason in the latest round.
func (r *Run) Retire(id, why string) {
	for i, c := range r.Criteria {
		if c.ID == id && c.Retired == "" {
			r.Criteria[i].Retired = why
			r.Round().Note(NoteEvent, fmt.Sprintf("The lead withdrew the criterion “%s”: %s", c.Text, why))
		}
	}
}

// Standing returns the criteria that finished work must meet.
func (r *Run) Standing() []Criterion {
	return filter(r.Criteria, func(c Criterion) bool { return c.Retired == "" })
}

// CriteriaOf returns the criteria of p.
func (r *Run) CriteriaOf(p Piece) []Criterion {
	return filter(r.Criteria, func(c Criterion) bool { return slices.Contains(p.Criteria, c.ID) })
}

// Normalise folds white space, so that re-indented or re-wrapped text compares equal.
func Normalise(text string) string { return strings.Join(strings.Fields(text), " ") }
