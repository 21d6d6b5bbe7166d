package run

import (
	"fmt"
	"slices"
)

// Gates stands in for a role on the verdicts that code reaches with no critic.
const Gates Role = "gates"

// A Verdict is one judgement of one attempt. Code derives its Status.
type Verdict struct {
	By     Role   `json:"by"` // Critic, Visual or Gates
	Status Status `json:"status"`
	// Gap is the largest thing still wrong or, when unverified, what could not be observed.
	Gap string `json:"gap,omitempty"`
	// Summary is the critic's sentence or two on what it saw.
	Summary   string       `json:"summary,omitempty"`
	Criteria  []Assessment `json:"criteria,omitempty"`
	Findings  []Finding    `json:"findings,omitempty"`
	Discarded []Discard    `json:"discarded,omitempty"`
	Duels     []Duel       `json:"duels,omitempty"`
	// Unobservable marks a verdict that is unverified because of its criteria, not because a critic failed to answer.
	Unobservable bool `json:"unobservable,omitempty"`
}

// An Assessment is the status of one criterion, or of one open finding that was retested.
type Assessment struct {
	ID       string `json:"id"`
	Text     string `json:"text"`
	Method   Method `json:"method"`
	Status   Status `json:"status"`
	Evidence string `json:"evidence,omitempty"`
	// Advisory marks the retest of a finding that could not reject.
	Advisory bool `json:"advisory,omitempty"`
}

// A Discard is a critic's claim that did not survive the check of its evidence.
type Discard struct {
	Text string `json:"text"`
	Why  string `json:"why"`
}

// A Duel is a blind comparison of the work with its start or a reference, judged in both orders.
type Duel struct {
	// Reference is the reference's path, and empty when the rival was the work's own start.
	Reference string `json:"reference,omitempty"`
	// Status is Pass if both judges chose the work, Fail if both chose its rival, and otherwise a tie.
	Status Status `json:"status"`
	Why    string `json:"why,omitempty"`
}

// Derive sets v's status from what survived. claimed is the critic's own word,
// which can withhold a pass and can never grant one.
func (v *Verdict) Derive(claimed Status) {
	has := func(s Status) bool {
		return slices.ContainsFunc(v.Criteria, func(a Assessment) bool { return a.Status == s && !a.Advisory })
	}
	lost := slices.ContainsFunc(v.Duels, func(d Duel) bool { return d.Reference == "" && d.Status == Fail })
	v.Unobservable = false
	switch {
	case lost, has(Fail), slices.ContainsFunc(v.Findings, Finding.Rejects):
		v.Status = Fail
	case has(Unverified):
		v.Status, v.Unobservable = Unverified, claimed != Fail
	case claimed == Unverified, claimed == Fail && len(v.Findings) == 0:
		v.Status = Unverified
	default:
		v.Status = Pass
	}
}

// A Review is one verdict with everything needed to show it.
type Review struct {
	// Key is unique on the subject and stable, so a review is posted once.
	Key   string
	Round int
	// Piece is the zero Piece when the whole was judged.
	Piece Piece
	// Try is 1 for a first attempt and 2 for the one that followed; Last marks the one that decided.
	Try  int
	Last bool
	Attempt
	Verdict Verdict
}

// Reviews returns the verdicts of rd in reading order.
func (r *Run) Reviews(rd *Round) []Review {
	var reviews []Review
	add := func(p Piece, name string, attempts []Attempt) {
		for i, a := range attempts {
			for _, v := range a.Verdicts {
				key := fmt.Sprintf("%s-%s-%d-%s", Mark{r.Number, rd.Number}, name, i+1, v.By)
				reviews = append(reviews, Review{key, rd.Number, p, i + 1, i == len(attempts)-1, a, v})
			}
		}
	}
	for _, p := range rd.Pieces {
		add(p, "piece-"+p.ID, p.Attempts)
	}
	add(Piece{}, "whole", rd.Whole)
	return reviews
}

// Pictures lists every picture that a report of r shows.
func (r *Run) Pictures() []Picture {
	var all []Picture
	add := func(cs []Comparison) {
		for _, c := range cs {
			all = append(all, c.Before, c.After)
		}
	}
	for i := range r.Rounds {
		add(r.Rounds[i].Screens)
		for _, review := range r.Reviews(&r.Rounds[i]) {
			add(review.Pictures)
			for _, f := range review.Verdict.Findings {
				all = append(all, f.Picture)
			}
		}
	}
	slices.Sort(all)
	return filter(slices.Compact(all), func(p Picture) bool { return p != "" })
}
