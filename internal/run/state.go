package run

import (
	"slices"
	"time"
)

// End closes the latest round's books: its findings enter the ledger, and its saved answers are let go.
// Repeating it takes in any verdict given since.
func (r *Run) End(now time.Time) {
	rd := r.Round()
	if rd.Step != StepDone {
		rd.Step, rd.Ended = StepDone, now
	}
	rd.Calls, rd.Interrupted = nil, false
	for i := range rd.Pieces {
		rd.Pieces[i].Step = ""
	}
	r.enter(rd)
}

// Hold records that the latest round's accepted work has not landed.
func (r *Run) Hold(h Hold) {
	r.Round().Hold = &h
	r.decide()
}

// Land records that the branch is now at final, with the accepted pieces on it under the given commits.
func (r *Run) Land(final Rev, commits map[string]string) {
	rd := r.Round()
	rd.Hold, rd.Final, rd.Reverted = nil, final, false
	for i, p := range rd.Pieces {
		if p.State == Accepted {
			rd.Pieces[i].State, rd.Pieces[i].Commit = Landed, commits[p.ID]
		}
	}
	r.closeFixed(rd)
	rd.Closed += Cured(r.Measurement(rd.Head), r.Measurement(final))
	r.decide()
}

// decide sets the state that follows a round. The first rule that matches wins.
func (r *Run) decide() {
	r.Reported = false
	if r.Final() {
		return
	}
	rd := r.Round()
	whole := rd.LastWhole()
	clean := r.gatesPass(rd.Final) && !slices.ContainsFunc(r.OpenFindings(), func(f Finding) bool {
		// A gate's finding is about work that never landed; the gates speak for the branch themselves.
		return f.Rejects() && f.Basis != BasisGate
	})
	unfinished := rd.In(Pending, Rejected, Dropped)
	unobservable := whole.Inconclusive() ||
		len(unfinished) > 0 && !slices.ContainsFunc(unfinished, func(p Piece) bool { return !p.Last().Inconclusive() })
	n := len(r.Rounds)

	switch {
	case rd.Hold != nil:
		r.State, r.Reason = Waiting, rd.Hold.Reason
	case clean && len(unfinished) == 0 && whole.Status() == Pass && whole.Work.Key == rd.Final.Key:
		r.State, r.Reason = Won, ""
		for i, f := range r.Findings {
			if f.State == Open && f.Basis == BasisGate {
				r.Findings[i].State, r.Findings[i].FixedBy = Fixed, rd.Final.Commit
			}
		}
	case n >= r.MaxRounds:
		r.State, r.Reason = Stopped, ReasonRoundCap
	case rd.CapSpent:
		r.State, r.Reason = Stopped, ReasonBudget
	case n >= 2 && rd.Closed == 0 && r.Rounds[n-2].Closed == 0:
		r.State, r.Reason = Blocked, ReasonStalled
	case clean && unobservable:
		r.State, r.Reason = Blocked, ReasonUnverified
	default:
		r.State, r.Reason = Waiting, ReasonContinue
	}
}

// WinInReach reports whether the whole is worth judging: rev passes every gate, and no piece was lost on the way.
func (r *Run) WinInReach(rev Rev) bool {
	return r.gatesPass(rev) && len(r.Round().In(Pending, Rejected, Dropped)) == 0
}

// gatesPass reports whether rev passes every gate. A pass proves nothing of a gate that was flaky earlier in the round.
func (r *Run) gatesPass(rev Rev) bool {
	return r.Counted(r.Round(), rev).Passes() && len(r.Flaky(r.Round())) == 0
}

// Flaky names the gates that were seen to be flaky in rd.
func (r *Run) Flaky(rd *Round) []string {
	revs := []Rev{rd.Head, rd.Combined, rd.Final}
	for _, p := range rd.Pieces {
		for _, a := range p.Attempts {
			revs = append(revs, a.Start, a.Work)
		}
	}
	var names []string
	for _, rev := range revs {
		names = append(names, r.Measurement(rev).Flaky()...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Gap is the largest thing known to stand between the run and a win, which is the next round's aim.
func (r *Run) Gap() string {
	rd := r.Round()
	if rd == nil || r.State == Won {
		return ""
	}
	for _, p := range rd.In(Rejected, Dropped) {
		if p.Why != "" && p.Revert == "" {
			return p.Title + ": " + p.Why
		}
	}
	for _, f := range r.OpenFindings() {
		if f.Rejects() && f.Basis != BasisGate {
			return f.Text
		}
	}
	m := r.Counted(rd, rd.Newest())
	if len(m.Faults) > 0 {
		return m.Faults[0].Route + ": " + m.Faults[0].Text
	}
	if unmet := m.Unmet(); len(unmet) > 0 {
		return unmet[0].Sentence()
	}
	return rd.LastWhole().Deciding().Gap
}
