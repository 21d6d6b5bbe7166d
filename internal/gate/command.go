package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"gauntlet/internal/config"
	"gauntlet/internal/run"
	"gauntlet/internal/sandbox"
	"gauntlet/internal/workspace"
)

// command runs one gate in w. An error is Gauntlet's own, never the gate's.
func (g *Gates) command(ctx context.Context, w *workspace.Workspace, gate config.Gate) (run.Check, error) {
	check := unverified(gate, "")
	var log, stdout sandbox.Tail
	spec := w.Spec()
	spec.Argv, spec.Stdout, spec.Stderr, spec.Timeout = sandbox.Shell(gate.Run), &log, &log, g.timeout
	if check.Limited() {
		spec.Stdout = io.MultiWriter(&log, &stdout)
	}
	result, err := g.host.Run(ctx, spec)
	if failed, ok := errors.AsType[*sandbox.ServiceError](err); ok {
		check.Reason, check.Log = failed.Error(), failed.Log
		return check, nil
	}
	if err != nil {
		return check, fmt.Errorf("running the gate %s: %w", gate.Name, err)
	}

	switch {
	case result.Limit != "" || check.Limited() && !result.OK():
		check.Reason = result.Reason
	case check.Limited():
		check = weigh(check, stdout.String(), log.String())
	case result.OK():
		check.Status = run.Pass
	default:
		check.Status, check.Reason = run.Fail, result.Reason
	}
	if check.Status != run.Pass {
		check.Log = cmp.Or(withBlocked(log.String(), result), "(no output)")
	}
	return check, nil
}

// weigh holds a gate's number against its limits. Standard error counts only if
// standard output has none, since that is where tools print notices and timings.
func weigh(check run.Check, stdout, everything string) run.Check {
	value, ok := lastNumber(stdout)
	if !ok {
		value, ok = lastNumber(everything)
	}
	if !ok {
		check.Reason = "it printed no number"
		return check
	}
	check.Value, check.Status = &value, run.Pass
	if check.Excess() > 0 {
		check.Status = run.Fail
	}
	return check
}

func unverified(gate config.Gate, reason string) run.Check {
	return run.Check{Gate: gate.Name, Status: run.Unverified, Reason: reason, Min: gate.Min, Max: gate.Max, Advisory: gate.Advisory}
}

// withBlocked adds what most programs hide: that it was Gauntlet that refused their download.
func withBlocked(log string, result sandbox.Result) string {
	if len(result.Blocked) == 0 {
		return log
	}
	return fmt.Sprintf("%s\nGauntlet blocked %s. Download in `setup`, or list the host under `network`.", log, strings.Join(result.Blocked, ", "))
}
