package run

import (
	"fmt"
	"slices"
	"strings"
)

// enter puts the findings of rd's verdicts in the ledger. One that was fixed and is seen again reopens.
func (r *Run) enter(rd *Round) {
	for _, review := range r.Reviews(rd) {
		for _, f := range review.Verdict.Findings {
			if known := r.Finding(f.ID); known != nil {
				if known.State == Fixed {
					known.State, known.FixedBy = Open, ""
				}
				if f.Rejects() && !known.Rejects() {
					known.Priority, known.Basis, known.Text = f.Priority, f.Basis, f.Text
				}
				continue
			}
			f.State, f.Review, f.Round, f.Piece = Open, review.Key, rd.Number, review.Piece.ID
			r.Findings = append(r.Findings, f)
		}
	}
	r.applyDismissals()
}

func (r *Run) applyDismissals() {
	for i, f := range r.Findings {
		if r.IsDismissed(f.ID) {
			r.Findings[i].State = Dismissed
		}
	}
}

// closeFixed marks what the landed work of rd was seen to fix. A retest counts
// only once the work it was made on is on the branch, and the whole has the last word.
func (r *Run) closeFixed(rd *Round) {
	fixedBy := map[string]string{}
	retest := func(a Attempt, commit string) {
		for _, v := range a.Verdicts {
			for _, c := range v.Criteria {
				if c.Status == Fail {
					delete(fixedBy, c.ID)
				} else if c.Status == Pass && fixedBy[c.ID] == "" {
					fixedBy[c.ID] = commit
				}
			}
		}
		for _, f := range a.Findings() {
			delete(fixedBy, f.ID)
		}
	}
	for _, p := range rd.In(Landed) {
		commit := p.Commit
		if commit == "" {
			commit = rd.Final.Commit
		}
		retest(p.Last(), commit)
		// What gates held against an earlier try at the piece was never on the branch, and now never will be.
		for _, f := range r.Findings {
			if f.Basis == BasisGate && (f.Piece == p.ID || slices.Contains(p.Criteria, f.Criterion)) {
				fixedBy[f.ID] = commit
			}
		}
	}
	retest(rd.LastWhole(), rd.Final.Commit)
	for i, f := range r.Findings {
		if commit := fixedBy[f.ID]; commit != "" && f.State == Open {
			r.Findings[i].State, r.Findings[i].FixedBy = Fixed, commit
			rd.Closed++
		}
	}
}

// Dismiss carries out `dismiss [finding] [why]`. A finding is named by its ID or
// the start of it, and needs no name when it is the only one open.
func (r *Run) Dismiss(c Command) (Dismissal, *Refusal) {
	var open []Dismissal
	for _, f := range r.OpenFindings() {
		open = append(open, Dismissal{ID: f.ID, Text: f.Text, Faults: f.Faults})
	}
	rd := r.Round()
	listed := map[string]bool{}
	for _, f := range r.Counted(rd, rd.Newest()).Faults {
		if id := f.ID(); f.Gate != GateRoute && !listed[id] {
			open, listed[id] = append(open, Dismissal{ID: id, Text: f.Text}), true
		}
	}
	word, why, _ := strings.Cut(Normalise(c.Text), " ")
	name := strings.ToLower(strings.Trim(word, "`'\"“”:,."))
	id := "f-" + strings.TrimPrefix(name, "f-")
	named := filter(slices.Concat(open, r.Dismissals), func(d Dismissal) bool { return len(id) >= 6 && strings.HasPrefix(d.ID, id) })
	looksLikeID := strings.HasPrefix(name, "f-") || strings.ContainsAny(name, "0123456789")
	if len(named) == 0 && len(open) == 1 && !looksLikeID {
		named, why = open, Normalise(c.Text)
	}
	if len(named) != 1 {
		return Dismissal{}, whichFinding(word, open)
	}
	d := named[0]
	if !r.IsDismissed(d.ID) {
		d.By, d.Why = c.By, why
		r.Dismissals = append(r.Dismissals, d)
		r.applyDismissals()
	}
	r.Obey(c)
	return d, nil
}

func whichFinding(word string, open []Dismissal) *Refusal {
	if len(open) == 0 {
		return &Refusal{Why: "No finding is open."}
	}
	refusal := &Refusal{Why: "Which finding?", Cure: "Give its id, then your reason. These are open:"}
	if word != "" {
		refusal.Why = fmt.Sprintf("“%s” does not name one open finding.", word)
	}
	for _, d := range open[:min(len(open), 30)] {
		refusal.Log += d.ID + "  " + d.Text + "\n"
	}
	return refusal
}

// Undoable returns the landed pieces that `undo [piece]` names, newest first:
// that piece, or with no name all those of the last round that landed any.
func (r *Run) Undoable(name string) ([]Piece, *Refusal) {
	var ids []string
	for i := len(r.Rounds) - 1; i >= 0; i-- {
		var pieces []Piece
		for _, p := range slices.Backward(r.Rounds[i].In(Landed)) {
			if p.Commit == "" {
				continue
			}
			ids = append(ids, p.ID)
			if strings.TrimSpace(name) == "" || Slug(name) == p.ID || Slug(name) == Slug(p.Title) {
				pieces = append(pieces, p)
			}
		}
		if len(pieces) > 0 {
			return pieces, nil
		}
	}
	if len(ids) == 0 {
		return nil, &Refusal{Why: "Nothing that this run landed is left to undo."}
	}
	return nil, &Refusal{Why: fmt.Sprintf("No landed piece is called “%s”.", name), Cure: "These have landed: " + strings.Join(ids, ", ") + "."}
}

// Undone records that revert took back the piece that landed as commit. What it had fixed is open again.
func (r *Run) Undone(commit, revert string) {
	r.Round().Reverted = true
	for i := range r.Rounds {
		for j, p := range r.Rounds[i].Pieces {
			if p.Commit == commit {
				p.State, p.Revert, p.Why = Dropped, revert, "A writer undid it."
				r.Rounds[i].Pieces[j] = p
			}
		}
	}
	for i, f := range r.Findings {
		if f.State == Fixed && f.FixedBy == commit && f.Basis != BasisGate {
			r.Findings[i].State, r.Findings[i].FixedBy = Open, ""
		}
	}
}
