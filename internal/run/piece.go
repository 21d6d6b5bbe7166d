package run

import "slices"

// PieceState is what has become of a piece.
type PieceState string

// A dropped piece was accepted alone, and then broke the whole, was set aside or was undone.
const (
	Pending  PieceState = "pending"
	Rejected PieceState = "rejected"
	Accepted PieceState = "accepted"
	Dropped  PieceState = "dropped"
	Landed   PieceState = "landed"
)

// A Piece is the smallest part of the work that can be judged alone.
type Piece struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	// Task is the lead's word to the builder on what is wrong and where.
	Task  string   `json:"task,omitempty"`
	Paths []string `json:"paths"`
	After []string `json:"after,omitempty"`
	// Criteria are IDs of the run's criteria.
	Criteria []string `json:"criteria"`

	State PieceState `json:"state"`
	// Step is what a pending piece is doing, and empty while it waits its turn.
	Step Step `json:"step,omitempty"`
	// Why is one sentence on why it was rejected or dropped.
	Why string `json:"why,omitempty"`
	// Branch holds the work. It is empty if there is none, and for a fork.
	Branch string `json:"branch,omitempty"`
	// Attempts are the first build and then its repair.
	Attempts []Attempt `json:"attempts,omitempty"`
	// Commit is the piece's commit on the branch, once a change has landed.
	Commit string `json:"commit,omitempty"`
	// Revert is the commit that undid it.
	Revert string `json:"revert,omitempty"`
}

// Last returns the piece's latest attempt, or the zero Attempt.
func (p Piece) Last() Attempt {
	if len(p.Attempts) == 0 {
		return Attempt{}
	}
	return p.Attempts[len(p.Attempts)-1]
}

// Outcome is a builder's own word on its work. Critics check each of them.
type Outcome string

// The outcomes.
const (
	Changed          Outcome = "changed"
	AlreadySatisfied Outcome = "already_satisfied"
	Cannot           Outcome = "cannot"
)

// An Attempt is one tree put before gates and critics.
type Attempt struct {
	// Start is where the piece began, and Work what was judged. They are equal if nothing changed.
	Start Rev `json:"start"`
	Work  Rev `json:"work"`
	// Outcome and Note are the builder's. No critic sees the note.
	Outcome Outcome `json:"outcome,omitempty"`
	Note    string  `json:"note,omitempty"`
	// Pictures are before and after, cropped to the change.
	Pictures []Comparison `json:"pictures,omitempty"`
	Verdicts []Verdict    `json:"verdicts,omitempty"`
}

// Changes reports whether the attempt differs from its start.
func (a Attempt) Changes() bool { return a.Work.Commit != a.Start.Commit }

// Status is the worst of the attempt's verdicts. With none it is unverified.
func (a Attempt) Status() Status { return a.Deciding().Status }

// Deciding returns the verdict that settles the attempt: the first of the worst.
func (a Attempt) Deciding() Verdict {
	for _, s := range []Status{Fail, Unverified, Pass} {
		if i := slices.IndexFunc(a.Verdicts, func(v Verdict) bool { return v.Status == s }); i >= 0 {
			return a.Verdicts[i]
		}
	}
	return Verdict{Status: Unverified}
}

// Findings returns the findings of all the attempt's verdicts.
func (a Attempt) Findings() []Finding {
	var all []Finding
	for _, v := range a.Verdicts {
		all = append(all, v.Findings...)
	}
	return all
}

// Inconclusive reports whether the only thing against the attempt is criteria that nobody could observe.
func (a Attempt) Inconclusive() bool {
	return a.Status() == Unverified && len(a.Verdicts) > 0 &&
		!slices.ContainsFunc(a.Verdicts, func(v Verdict) bool { return v.Status == Unverified && !v.Unobservable })
}
