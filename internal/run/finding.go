package run

import "slices"

// Priority is how much a finding matters. Polish never rejects.
type Priority string

// The priorities, highest first.
const (
	Blocking Priority = "blocking"
	Material Priority = "material"
	Polish   Priority = "polish"
)

// Basis is what a finding rests on.
type Basis string

// The bases, in the brief's order. Opinion is advisory; only code gives BasisGate.
const (
	BasisGate      Basis = "gate"
	BasisBrand     Basis = "brand"
	BasisBan       Basis = "ban"
	BasisNonGoal   Basis = "non_goal"
	BasisCriterion Basis = "criterion"
	BasisOpinion   Basis = "opinion"
)

var (
	priorities = []Priority{Blocking, Material, Polish}
	bases      = []Basis{BasisGate, BasisBrand, BasisBan, BasisNonGoal, BasisCriterion, BasisOpinion}
)

// FindingState is what has become of a finding in the ledger.
type FindingState string

// The states of a finding.
const (
	Open      FindingState = "open"
	Fixed     FindingState = "fixed"
	Dismissed FindingState = "dismissed"
)

// A Finding is one problem, with evidence that code has checked.
type Finding struct {
	ID        string   `json:"id"`
	Criterion string   `json:"criterion,omitempty"`
	Priority  Priority `json:"priority"`
	Basis     Basis    `json:"basis"`
	Text      string   `json:"text"`

	// Path, Line and Quote place it in Commit, the work that was judged.
	Commit string `json:"commit,omitempty"`
	Path   string `json:"path,omitempty"`
	Line   int    `json:"line,omitempty"`
	Quote  string `json:"quote,omitempty"`
	// Hunk is the part of the piece's diff around Line, for work that is not in the pull request's.
	Hunk string `json:"hunk,omitempty"`
	// View and Box place it on a screen, and Picture shows it.
	View    View    `json:"view,omitzero"`
	Box     *Box    `json:"box,omitempty"`
	Picture Picture `json:"picture,omitempty"`
	// Gate is the gate that got worse, and Faults the IDs of the new faults that this finding stands for.
	Gate   string   `json:"gate,omitempty"`
	Faults []string `json:"faults,omitempty"`

	// The rest is set in the ledger. Review is the key of the one review that posts it.
	State  FindingState `json:"state,omitempty"`
	Review string       `json:"review,omitempty"`
	Round  int          `json:"round,omitempty"`
	Piece  string       `json:"piece,omitempty"`
	// FixedBy is the commit that fixed it.
	FixedBy string `json:"fixed_by,omitempty"`
}

// FindingID is the identity of a critic's finding. Its wording and line number may change freely.
func FindingID(criterion, path, quote string) string {
	return "f-" + digest(criterion, path, Normalise(quote))
}

// ID is the identity of a fault: the same element failing the same gate on a route, at any viewport.
func (f Fault) ID() string { return "f-" + digest(f.Gate, f.Route, f.Selector) }

// Rejects reports whether f is enough to reject work.
func (f Finding) Rejects() bool { return f.Priority != Polish && f.Basis != BasisOpinion }

// Method is the way to retest f.
func (f Finding) Method() Method {
	switch {
	case f.Basis == BasisGate:
		return ByCommand
	case f.Path == "":
		return ByScreenshot
	}
	return BySource
}

// SortFindings puts the findings that matter most first.
func SortFindings(fs []Finding) {
	rank := func(f Finding) int {
		n := slices.Index(priorities, f.Priority)*len(bases) + slices.Index(bases, f.Basis)
		if !f.Rejects() {
			n += len(priorities) * len(bases)
		}
		return n
	}
	slices.SortStableFunc(fs, func(a, b Finding) int { return rank(a) - rank(b) })
}

// Distinct returns fs with the most important first, and only the most important of those that share an ID.
func Distinct(fs []Finding) []Finding {
	SortFindings(fs)
	seen := map[string]bool{}
	return filter(fs, func(f Finding) bool {
		first := !seen[f.ID]
		seen[f.ID] = true
		return first
	})
}

// A Dismissal is a writer's decision that a finding or a fault does not count.
type Dismissal struct {
	ID  string `json:"id"`
	By  string `json:"by,omitempty"`
	Why string `json:"why,omitempty"`
	// Text is what was dismissed, so that later critics can be told.
	Text string `json:"text"`
	// Faults are the faults that the finding stood for.
	Faults []string `json:"faults,omitempty"`
}

// IsDismissed reports whether a writer dismissed the finding or fault called id.
func (r *Run) IsDismissed(id string) bool {
	return slices.ContainsFunc(r.Dismissals, func(d Dismissal) bool { return d.ID == id || slices.Contains(d.Faults, id) })
}

// Finding returns the ledger's entry for id, or nil.
func (r *Run) Finding(id string) *Finding {
	if i := slices.IndexFunc(r.Findings, func(f Finding) bool { return f.ID == id }); i >= 0 {
		return &r.Findings[i]
	}
	return nil
}

// OpenFindings returns the ledger's open findings, the most important first.
func (r *Run) OpenFindings() []Finding {
	open := filter(r.Findings, func(f Finding) bool { return f.State == Open })
	SortFindings(open)
	return open
}
