package agent

import (
	"fmt"
	"slices"
	"strings"

	"gauntlet/internal/run"
)

// mostFaults is how many faults of one gate a prompt spells out.
const mostFaults = 20

// Measurements says what the gates found, so that no agent spends a turn finding out. Each
// fault is given once with its viewports. Selectors and logs are for roles that may see code.
func Measurements(m run.Measurement, code bool) string {
	var gates, passing, lines []string
	for _, c := range m.Checks {
		if !slices.Contains(gates, c.Gate) {
			gates = append(gates, c.Gate)
		}
	}
	for _, gate := range gates {
		if said := describeGate(m.Only(gate, ""), code); len(said) > 0 {
			lines = append(lines, said...)
		} else {
			passing = append(passing, gate)
		}
	}
	if len(passing) > 0 {
		lines = slices.Insert(lines, 0, "Passing: "+strings.Join(passing, ", ")+".")
	}
	return strings.Join(lines, "\n")
}

func describeGate(m run.Measurement, code bool) []string {
	var ids, lines []string
	first, viewports := map[string]run.Fault{}, map[string][]string{}
	for _, f := range m.Faults {
		id := f.ID()
		if viewports[id] == nil {
			ids, first[id] = append(ids, id), f
		}
		viewports[id] = append(viewports[id], f.Viewport)
	}
	for _, id := range ids {
		f := first[id]
		line := fmt.Sprintf("%s fails on %s (%s): %s", f.Gate, f.Route, strings.Join(viewports[id], ", "), f.Text)
		if code && f.Selector != "" {
			line += " [" + f.Selector + "]"
		}
		lines = append(lines, line)
	}
	for _, c := range m.Checks {
		if c.Value == nil && (c.Status == run.Pass || c.Status == run.Fail && len(ids) > 0) {
			continue
		}
		line := c.Sentence()
		if c.Advisory {
			line += " It is advisory."
		}
		if code && c.Log != "" {
			line += "\n" + c.Log
		}
		lines = append(lines, line)
	}
	if more := len(lines) - mostFaults; more > 0 {
		lines = append(lines[:mostFaults], fmt.Sprintf("…and %d more of %s.", more, m.Checks[0].Gate))
	}
	return lines
}
