package judge

import (
	"fmt"
	"slices"
	"strings"

	"gauntlet/internal/agent"
	"gauntlet/internal/run"
)

// The most that the record keeps of a model's words, in bytes.
const (
	maxText  = 4000
	maxQuote = 1500
)

func clip(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}

// A hearing turns one critic's claims into a verdict.
type hearing struct {
	Case
	role   run.Role
	method run.Method
	// evidence places a finding and returns the path or route and the quote that identify it, or says why the claim has none.
	evidence func(agent.Claim, *run.Finding) (where, what string, err error)
	// settled are assessments that no critic has a say in.
	settled []run.Assessment
	duels   []run.Duel
}

func (h hearing) verdict(critique agent.Critique, answered bool) run.Verdict {
	v := run.Verdict{By: h.role, Summary: clip(critique.Summary, maxText), Gap: clip(critique.Gap, maxText), Duels: h.duels}
	claimed := critique.Verdict
	forgiven := map[string]bool{} // criteria with a dismissed finding against them
	unproven := false             // some other claim that would have rejected was discarded
	for _, claim := range critique.Findings {
		f, err := h.check(claim)
		switch {
		case err != nil:
			v.Discarded = append(v.Discarded, run.Discard{Text: f.Text, Why: err.Error()})
			unproven = unproven || f.Rejects()
		case slices.ContainsFunc(h.Dismissed, func(d run.Dismissal) bool { return d.ID == f.ID }):
			v.Discarded = append(v.Discarded, run.Discard{Text: f.Text, Why: "a writer dismissed it"})
			forgiven[f.Criterion] = true
		default:
			v.Findings = append(v.Findings, f)
		}
	}
	v.Findings = run.Distinct(v.Findings)

	// A critic that insists on what a person has dismissed cannot hold the run up with that alone.
	if unproven {
		clear(forgiven)
	} else if claimed == run.Fail && len(forgiven) > 0 {
		claimed = run.Pass
	}
	silent := false
	for _, a := range h.asked() {
		said, ok := worst(critique.Criteria, a.ID)
		a.Status, a.Evidence = said.Status, clip(said.Evidence, maxText)
		switch {
		case !ok:
			a.Status, a.Evidence = run.Unverified, "The critic did not assess it."
			silent = silent || !a.Advisory
		case a.Status == run.Fail && forgiven[a.ID]:
			a.Status, a.Evidence = run.Pass, "A writer dismissed the finding against it."
		}
		if slices.ContainsFunc(v.Findings, func(f run.Finding) bool { return f.ID == a.ID || f.Criterion == a.ID && f.Rejects() }) {
			a.Status = run.Fail
		}
		v.Criteria = append(v.Criteria, a)
	}
	v.Criteria = append(v.Criteria, h.settled...)

	v.Derive(claimed)
	if !answered || silent && claimed != run.Unverified || slices.ContainsFunc(h.duels, func(d run.Duel) bool { return d.Reference != "" && d.Why == noJudge }) {
		v.Unobservable = false
	}
	if v.Status != critique.Verdict || len(v.Discarded) > 0 && v.Status != run.Pass {
		// The critic's own words may rest on what was discarded, or on the verdict it did not get.
		v.Summary, v.Gap = "", ""
	}
	if v.Status == run.Pass {
		v.Gap = ""
	} else if v.Gap == "" {
		v.Gap = gap(v)
	}
	return v
}

// asked returns a blank assessment for everything the critic was asked about.
func (h hearing) asked() []run.Assessment {
	criteria, retest := h.by(h.method)
	var asked []run.Assessment
	for _, c := range criteria {
		asked = append(asked, run.Assessment{ID: c.ID, Text: c.Text, Method: c.Method})
	}
	for _, f := range retest {
		asked = append(asked, run.Assessment{ID: f.ID, Text: f.Text, Method: h.method, Advisory: !f.Rejects()})
	}
	return asked
}

// worst returns the least favourable thing that was said of id.
func worst(said []agent.Assessment, id string) (agent.Assessment, bool) {
	for _, status := range []run.Status{run.Fail, run.Unverified, run.Pass} {
		if i := slices.IndexFunc(said, func(a agent.Assessment) bool { return a.ID == id && a.Status == status }); i >= 0 {
			return said[i], true
		}
	}
	return agent.Assessment{}, false
}

// check returns claim as a finding, and an error if it is to be discarded.
func (h hearing) check(claim agent.Claim) (run.Finding, error) {
	f := run.Finding{Priority: claim.Priority, Basis: claim.Basis, Text: clip(strings.TrimSpace(claim.Text), maxText)}
	where, what, err := h.evidence(claim, &f)
	if err != nil {
		return f, err
	}
	// The criterion's words, not its number, so that a dismissal still holds in a later run.
	var criterion run.Criterion
	if i := slices.IndexFunc(h.Criteria, func(c run.Criterion) bool { return c.ID == claim.Criterion }); i >= 0 {
		criterion = h.Criteria[i]
	}
	f.ID, f.Criterion = run.FindingID(strings.ToLower(criterion.Text), where, what), criterion.ID
	if err := h.yield(claim, f); err != nil {
		return f, err
	}
	for _, open := range h.Retest {
		if claim.Criterion == open.ID {
			f.ID, f.Criterion = open.ID, open.Criterion
		}
	}
	return f, nil
}

// gap finds the largest gap of a verdict whose critic named none that still stands.
func gap(v run.Verdict) string {
	if len(v.Findings) > 0 && v.Findings[0].Rejects() {
		return v.Findings[0].Text
	}
	for _, d := range v.Duels {
		if d.Reference == "" && d.Status == run.Fail {
			return "Both blind judges preferred the screen as it was. " + d.Why
		}
	}
	for _, status := range []run.Status{run.Fail, run.Unverified} {
		for _, a := range v.Criteria {
			if a.Status == status && !a.Advisory {
				how := map[run.Status]string{run.Fail: "Not met", run.Unverified: "Not verified"}[status]
				return strings.TrimSpace(fmt.Sprintf("%s: %s. %s", how, strings.TrimSuffix(a.Text, "."), a.Evidence))
			}
		}
	}
	if len(v.Discarded) > 0 {
		return "The critic withheld a pass, but none of its findings survived the check of their evidence."
	}
	return "The critic withheld a pass and gave no finding."
}
