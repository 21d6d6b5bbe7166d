// Package run is the record of a run and the rules that govern it.
//
// A run is up to five rounds on one branch, each bought by a person. In a
// round the lead splits the work into pieces; each piece is attempted by a
// builder, measured by gates and given verdicts by critics; what is accepted
// lands. Everything here is values in and values out: no network, disk or clock.
package run

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"strings"
)

// State is where a run stands.
type State string

// Won, Stopped and Blocked are final. Refused is a run that never began.
const (
	Running State = "running"
	Waiting State = "waiting"
	Won     State = "won"
	Stopped State = "stopped"
	Blocked State = "blocked"
	Refused State = "refused"
)

// Reason says why a run is waiting, stopped or blocked.
type Reason string

// The reasons, in the order in which they take precedence.
const (
	ReasonUser       Reason = "user"
	ReasonClosed     Reason = "closed"
	ReasonLand       Reason = "land"
	ReasonConflict   Reason = "conflict"
	ReasonRoundCap   Reason = "round_cap"
	ReasonBudget     Reason = "budget"
	ReasonStalled    Reason = "stalled"
	ReasonUnverified Reason = "unverified"
	ReasonContinue   Reason = "continue"
)

// A Run is the whole record. The zero Run is a branch that has had none.
type Run struct {
	Format  int     `json:"format"`
	Subject Subject `json:"subject"`
	// Number counts the runs on this subject from 1.
	Number    int    `json:"number"`
	State     State  `json:"state"`
	Reason    Reason `json:"reason,omitempty"`
	StoppedBy string `json:"stopped_by,omitempty"`
	// Reported is set once people have been told everything in the record.
	Reported bool `json:"reported"`

	Goal string `json:"goal"`
	// Bar is the lead's one sentence on what finished means.
	Bar       string      `json:"bar,omitempty"`
	MaxRounds int         `json:"max_rounds"`
	Criteria  []Criterion `json:"criteria,omitempty"`
	Rounds    []Round     `json:"rounds,omitempty"`
	// Findings is the ledger: each finding of the finished rounds, once.
	Findings []Finding `json:"findings,omitempty"`
	// Measured holds each tree's measurement under its Rev's Key.
	Measured map[string]Measurement `json:"measured,omitempty"`
	// Withdrawn is the last request whose round was taken back, until another round begins.
	Withdrawn Withdrawn `json:"withdrawn,omitzero"`

	// Dismissals and Obeyed, the IDs of commands already carried out, outlive the run.
	Dismissals []Dismissal `json:"dismissals,omitempty"`
	Obeyed     []string    `json:"obeyed,omitempty"`
}

// A Subject is what a run works on: a pull request, or a local branch.
type Subject struct {
	PR     int    `json:"pr,omitempty"`
	Branch string `json:"branch"`
	Base   string `json:"base"`
	// Fork is set when Branch is in another repository, where nothing is pushed.
	Fork bool `json:"fork,omitempty"`
}

// Slug names the subject in branch and folder names.
func (s Subject) Slug() string {
	if s.PR != 0 {
		return fmt.Sprintf("pr-%d", s.PR)
	}
	slug := Slug(s.Branch)
	if slug != s.Branch {
		// feat/x and feat-x are different branches.
		slug = strings.TrimPrefix(slug+"-"+digest(s.Branch), "-")
	}
	return slug
}

var notSlug = regexp.MustCompile(`[^a-z0-9]+`)

// Slug reduces text to at most 40 lower-case letters, digits and hyphens.
func Slug(text string) string {
	s := strings.Trim(notSlug.ReplaceAllString(strings.ToLower(text), "-"), "-")
	return strings.TrimRight(s[:min(len(s), 40)], "-")
}

// Final reports whether only a new run can follow.
func (r *Run) Final() bool { return r.State == Won || r.State == Stopped || r.State == Blocked }

// Active reports whether the run has begun and is not over.
func (r *Run) Active() bool { return r.State == Running || r.State == Waiting }

// Round returns the latest round, or nil before the first.
func (r *Run) Round() *Round {
	if len(r.Rounds) == 0 {
		return nil
	}
	return &r.Rounds[len(r.Rounds)-1]
}

// Mark names the latest round.
func (r *Run) Mark() Mark { return Mark{Run: r.Number, Round: len(r.Rounds)} }

// A Mark names one round of one run.
type Mark struct{ Run, Round int }

// String is the form used in branch names and in the keys of posts.
func (m Mark) String() string { return fmt.Sprintf("run%d-r%d", m.Run, m.Round) }

// BranchPrefix starts the name of every branch made for s.
func (s Subject) BranchPrefix() string { return "gauntlet/" + s.Slug() + "/" }

// Branch names the branch of a piece of the latest round or, for "", of its held work.
func (r *Run) Branch(piece string) string {
	return strings.TrimSuffix(r.Subject.BranchPrefix()+r.Mark().String()+"-"+piece, "-")
}

// Spend sums every round's spend.
func (r *Run) Spend() Spend {
	var total Spend
	for i := range r.Rounds {
		total = total.Add(r.Rounds[i].Total())
	}
	return total
}

// digest is a short, stable name for parts: long enough not to collide within a run, short enough to type.
func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:4])
}
