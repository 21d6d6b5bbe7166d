package browser

import (
	"errors"
	"strings"

	"gauntlet/internal/run"
)

// mostFaults bounds the faults that one gate reports in one view.
const mostFaults = 500

// A sheet collects the results of one view. A gate that nobody fills in is unverified.
type sheet struct {
	view   run.View
	checks map[string]run.Check
	faults map[string][]run.Fault
	shots  []run.Shot
	// why is the reason for gates that were never reached.
	why string
}

func newSheet(view run.View) *sheet {
	return &sheet{view: view, checks: map[string]run.Check{}, faults: map[string][]run.Fault{}}
}

// A finding is what one gate came to: its faults, and what it could not observe.
type finding struct {
	Faults []run.Fault
	// Doubt makes a gate with no faults unverified.
	Doubt string
	// Note is worth knowing and changes nothing.
	Note string
}

func (s *sheet) record(gate string, f finding) {
	check := run.Check{Gate: gate, View: s.view, Status: run.Pass, Reason: strings.Trim(f.Doubt+"; "+f.Note, "; ")}
	switch {
	case len(f.Faults) > 0:
		check.Status = run.Fail
	case f.Doubt != "":
		check.Status = run.Unverified
	}
	s.checks[gate], s.faults[gate] = check, nil
	seen := map[string]bool{}
	for _, fault := range f.Faults {
		if !seen[fault.Selector] && len(seen) < mostFaults {
			seen[fault.Selector] = true
			fault.Gate, fault.View = gate, s.view
			s.faults[gate] = append(s.faults[gate], fault)
		}
	}
}

// abandon records why the view could not be measured to the end.
func (s *sheet) abandon(err error) {
	s.why = err.Error()
	if turn, ok := errors.AsType[wrongTurn](err); ok {
		s.record(run.GateRoute, turn.finding())
		s.why = "the route did not show its screen"
	}
}

func (s *sheet) measurement() run.Measurement {
	m := run.Measurement{Shots: s.shots}
	for _, gate := range run.BrowserGates {
		check, ok := s.checks[gate]
		if !ok {
			check = run.Check{Gate: gate, View: s.view, Status: run.Unverified, Reason: s.why}
		}
		m.Checks = append(m.Checks, check)
		m.Faults = append(m.Faults, s.faults[gate]...)
	}
	return m
}
