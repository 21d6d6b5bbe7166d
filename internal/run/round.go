package run

import (
	"encoding/json"
	"slices"
	"time"
)

// Step is how far a round, or a piece within it, has got.
type Step string

// The steps, in order. Build, measure and judge are taken by each piece at its own pace.
const (
	StepBaseline  Step = "baseline"
	StepPlan      Step = "plan"
	StepBuild     Step = "build"
	StepMeasure   Step = "measure"
	StepJudge     Step = "judge"
	StepIntegrate Step = "integrate"
	StepLand      Step = "land"
	StepDone      Step = "done"
)

// A Rev is a commit and, once it has been measured, the key of its measurement.
type Rev struct {
	Commit string `json:"commit"`
	Key    string `json:"key,omitempty"`
}

// A Round is what one label or comment bought.
type Round struct {
	Number int `json:"number"`
	// By is who asked, and Door is the account that reports on the round.
	By       string `json:"by,omitempty"`
	Door     string `json:"door,omitempty"`
	Guidance string `json:"guidance,omitempty"`
	Step     Step   `json:"step"`
	// Interrupted is set while nothing is carrying out a round that has not ended.
	Interrupted bool      `json:"interrupted,omitempty"`
	Started     time.Time `json:"started"`
	Ended       time.Time `json:"ended,omitzero"`
	// Worked is how long the round has taken, less any time spent interrupted.
	// Prepared is the part of that before the plan, which the time budget does not count.
	Worked   time.Duration `json:"worked,omitempty"`
	Prepared time.Duration `json:"prepared,omitempty"`
	// Tokens and Minutes are the round's budget.
	Tokens  int64   `json:"tokens"`
	Minutes float64 `json:"minutes"`

	// Head is the commit the round began from, and Rules the one its config and brief were read from.
	Head      Rev    `json:"head"`
	Rules     string `json:"rules"`
	MergeBase Rev    `json:"merge_base"`
	// Inherited lists the IDs of the faults that the merge base has too.
	Inherited []string `json:"inherited,omitempty"`

	Pieces []Piece `json:"pieces,omitempty"`
	// Combined is the accepted pieces on the head, one commit each.
	Combined Rev `json:"combined,omitzero"`
	// Whole holds the judgements of everything together: one, and another if a smoother followed.
	Whole []Attempt `json:"whole,omitempty"`
	// Hold says why accepted work has not landed, and is nil when none is waiting.
	Hold *Hold `json:"hold,omitempty"`
	// Final is the branch as the round left it.
	Final Rev `json:"final,omitzero"`
	// Reverted is set once an undo has moved the branch on from Final. No gate has seen the result.
	Reverted bool `json:"reverted,omitempty"`
	// Screens are whole screens of Head and of the combined work.
	Screens []Comparison `json:"screens,omitempty"`

	// Closed counts the findings, faults and failing gates that the round cured.
	Closed int `json:"closed"`
	// CapSpent is set when the operator's ceiling for the day was reached.
	CapSpent bool   `json:"cap_spent,omitempty"`
	Notes    []Note `json:"notes,omitempty"`
	// Spend has one entry for each role that was called.
	Spend []Spend `json:"spend,omitempty"`
	// Calls keeps each paid answer until the round ends, so that a resumed round pays for none again.
	Calls map[string]Call `json:"calls,omitempty"`
}

// A Hold is accepted work that waits on a branch.
type Hold struct {
	Reason Reason `json:"reason"` // land or conflict
	Why    string `json:"why"`
	Branch string `json:"branch,omitempty"`
	// Patch is the record's file that holds the work, for a fork.
	Patch string `json:"patch,omitempty"`
}

// A Call is how one agent call ended.
type Call struct {
	Answer  json.RawMessage `json:"answer,omitempty"`
	Failure string          `json:"failure,omitempty"`
}

// NoteKind says which part of a report a note belongs in.
type NoteKind string

// The kinds of note.
const (
	// NoteRules: the pull request changes its own config or brief. Every report says so.
	NoteRules NoteKind = "rules"
	// NoteUnchecked: something that was left out, or could not be opened or observed.
	NoteUnchecked NoteKind = "unchecked"
	// NotePerson: work that only a person may do.
	NotePerson NoteKind = "person"
	// NoteEvent: anything else that happened on the way.
	NoteEvent NoteKind = "event"
)

// A Note is a plain sentence for the round's report.
type Note struct {
	Kind NoteKind `json:"kind"`
	Text string   `json:"text"`
}

// Note adds a note, unless the round has it already.
func (rd *Round) Note(kind NoteKind, text string) {
	if n := (Note{kind, text}); !slices.Contains(rd.Notes, n) {
		rd.Notes = append(rd.Notes, n)
	}
}

// Charge adds s to its role's spend.
func (rd *Round) Charge(s Spend) {
	i := slices.IndexFunc(rd.Spend, func(o Spend) bool { return o.Role == s.Role })
	if i < 0 {
		rd.Spend = append(rd.Spend, s)
		slices.SortFunc(rd.Spend, func(a, b Spend) int { return slices.Index(Roles, a.Role) - slices.Index(Roles, b.Role) })
		return
	}
	rd.Spend[i] = rd.Spend[i].Add(s)
}

// Total sums the round's spend.
func (rd *Round) Total() Spend {
	var total Spend
	for _, s := range rd.Spend {
		total = total.Add(s)
	}
	return total
}

// Piece returns the piece called id, or nil.
func (rd *Round) Piece(id string) *Piece {
	if i := slices.IndexFunc(rd.Pieces, func(p Piece) bool { return p.ID == id }); i >= 0 {
		return &rd.Pieces[i]
	}
	return nil
}

// In returns copies of the pieces that are in one of states, in order.
func (rd *Round) In(states ...PieceState) []Piece {
	return filter(rd.Pieces, func(p Piece) bool { return slices.Contains(states, p.State) })
}

// LastWhole returns the latest judgement of the whole, or the zero Attempt.
func (rd *Round) LastWhole() Attempt { return Piece{Attempts: rd.Whole}.Last() }

// Tip is the newest commit of the branch that the round knows.
func (rd *Round) Tip() Rev {
	if rd.Final.Commit != "" {
		return rd.Final
	}
	return rd.Head
}

// Newest is the branch as rd knows it or, while work is held, as it would be with that work.
func (rd *Round) Newest() Rev {
	if rd.Hold != nil && rd.Combined.Key != "" {
		return rd.Combined
	}
	return rd.Tip()
}

func filter[T any](all []T, keep func(T) bool) []T {
	var kept []T
	for _, v := range all {
		if keep(v) {
			kept = append(kept, v)
		}
	}
	return kept
}
