package run

// A Summary is the part of a run that scripts rely on: what --json prints and the Action outputs.
type Summary struct {
	State  State          `json:"state"`
	Reason Reason         `json:"reason"`
	Run    int            `json:"run"`
	Round  int            `json:"round"`
	Pieces []PieceSummary `json:"pieces"`
	// Findings are the open ones.
	Findings []Finding `json:"findings"`
	Gap      string    `json:"gap,omitempty"`
	Tokens   int64     `json:"tokens"`
}

// A PieceSummary is one piece of the latest round.
type PieceSummary struct {
	ID     string     `json:"id"`
	State  PieceState `json:"state"`
	Branch string     `json:"branch"`
	Why    string     `json:"why,omitempty"`
}

// Summary sums r up.
func (r *Run) Summary() Summary {
	s := Summary{
		State: r.State, Reason: r.Reason, Run: r.Number, Round: len(r.Rounds), Gap: r.Gap(), Tokens: r.Spend().Tokens(),
		Pieces: []PieceSummary{}, Findings: append([]Finding{}, r.OpenFindings()...),
	}
	if rd := r.Round(); rd != nil {
		for _, p := range rd.Pieces {
			s.Pieces = append(s.Pieces, PieceSummary{p.ID, p.State, p.Branch, p.Why})
		}
	}
	return s
}
