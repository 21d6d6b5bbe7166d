package agent

import (
	"context"
	"path/filepath"

	"gauntlet/internal/config"
	"gauntlet/internal/git"
	"gauntlet/internal/meter"
	"gauntlet/internal/run"
	"gauntlet/internal/sandbox"
	"gauntlet/internal/toolbox"
)

// A Machine is what the operator lends to agents, whether for a round or for a debate.
type Machine struct {
	Operator config.Operator
	// Day counts tokens against the operator's daily ceiling. If nil, a file in the cache does.
	Day meter.Day
	// Hide lists folders, besides the cache and a local checkout, that no sandbox may see.
	Hide []string
	// Say is told of anything that takes a while, such as installing a tool.
	Say func(string)
}

// Sandboxes returns a host, which has passed its self-test, for work on remote.
func (m Machine) Sandboxes(ctx context.Context, scratch string, remote git.Remote) (*sandbox.Host, error) {
	op := m.Operator
	hide := append([]string{op.CacheDir}, m.Hide...)
	if remote.Local() {
		hide = append(hide, remote.URL)
	}
	return sandbox.Open(ctx, sandbox.Options{Dir: scratch, Mounts: op.Mounts, Private: op.Private, Hide: hide})
}

// Tools returns the machine's toolbox.
func (m Machine) Tools() *toolbox.Box {
	box := toolbox.Open(m.Operator.CacheDir)
	if m.Say != nil {
		box.Say = m.Say
	}
	return box
}

// Allows returns as many of tokens as the operator's ceiling for a round allows.
func (m Machine) Allows(tokens int64) int64 {
	if ceiling := m.Operator.RoundTokens; ceiling > 0 {
		return min(tokens, ceiling)
	}
	return tokens
}

// NewBudget returns a budget with those limits, and the operator's ceiling for the day.
func (m Machine) NewBudget(limits meter.Limits) *meter.Budget {
	limits.Daily, limits.Day = m.Operator.DayTokens, m.Day
	if m.Day == nil {
		limits.Day = meter.DayFile(filepath.Join(m.Operator.CacheDir, "day"))
	}
	return meter.NewBudget(limits)
}

// ErrDaySpent refuses work for which the day has no tokens left.
var ErrDaySpent = &run.Refusal{Why: "The operator's ceiling on tokens for today is spent.", Cure: "Ask again after midnight UTC, or raise GAUNTLET_MAX_DAY_TOKENS."}
