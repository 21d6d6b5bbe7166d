package judge

import (
	"fmt"
	"regexp"
	"slices"

	"gauntlet/internal/agent"
	"gauntlet/internal/run"
)

// measurable recognises the claims that a gate settles, for critics that do not name the gate.
var measurable = []struct {
	gate  string
	claim *regexp.Regexp
}{
	{run.GateTargetSize, regexp.MustCompile(`(?i)(too (small|tiny)|hard) to (tap|touch|click|press|hit)|\b(tap|touch|click|hit)[ -](target|area)s?\b.*\b(small|tiny|under|below|only)|\b(small|tiny|undersized) (tap|touch|click|hit)[ -](target|area)`)},
	{run.GateContrast, regexp.MustCompile(`(?i)contrast ratio|contrast.*\b(WCAG|AA|\d:1)|\bWCAG.*contrast|(low|insufficient|poor) contrast|contrast is (too )?low`)},
	{run.GateOverflow, regexp.MustCompile(`(?i)page scrolls (sideways|horizontally)|horizontal scroll(bar|ing)? on the page`)},
}

// yield returns an error if f is about something that a gate measured and found sound.
func (h hearing) yield(claim agent.Claim, f run.Finding) error {
	if claim.Unreached && h.method == run.BySource {
		return nil
	}
	gate := claim.Gate
	for _, m := range measurable {
		// Colours in the source may be those of a state that no route shows.
		if gate == "" && m.claim.MatchString(claim.Text) && (m.gate != run.GateContrast || h.method == run.ByScreenshot) {
			gate = m.gate
		}
	}
	if !slices.Contains(run.BrowserGates, gate) {
		return nil
	}
	m := h.After.Only(gate, f.View.Route)
	if len(m.Checks) == 0 || slices.ContainsFunc(m.Checks, func(c run.Check) bool { return c.Status == run.Unverified }) {
		return nil
	}
	// The gate agrees if it has a fault where the claim points or, for a claim with no box, anywhere.
	if slices.ContainsFunc(m.Faults, func(fault run.Fault) bool {
		return f.Box == nil || fault.Box == nil || fault.View == f.View && fault.Box.Rect().Overlaps(f.Box.Rect())
	}) {
		return nil
	}
	return fmt.Errorf("the %s gate measured this and found no fault there", gate)
}
