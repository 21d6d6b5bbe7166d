package loop

import (
	"context"
	"fmt"
	"os"

	"gauntlet/internal/agent"
	"gauntlet/internal/browser"
	"gauntlet/internal/config"
	"gauntlet/internal/git"
	"gauntlet/internal/meter"
	"gauntlet/internal/sandbox"
	"gauntlet/internal/workbench"
)

// A Diagnosis is how one of preflight's checks came out. Err names the cure.
type Diagnosis struct {
	Name, Detail string
	Err          error
}

// Doctor makes preflight's checks of this machine, of the agents that cfg names
// and, if the Target has a remote, of the branch. With no cfg it checks the defaults.
func (l *Loop) Doctor(ctx context.Context, cfg *config.Config) []Diagnosis {
	if cfg == nil {
		cfg = &config.Config{Agents: map[string]config.Agent{"default": {Harness: "claude"}}}
	}
	version, err := (&git.Repo{}).Run(ctx, "version")
	found := []Diagnosis{{"git", version, err}, {"sandbox", "bubblewrap passed its self-test", l.trySandbox(ctx)}}
	if cfg.Web != nil {
		path, err := browser.Find(l.Operator.Browser)
		if err == nil {
			_, err = l.Tools().Axe(ctx)
		}
		found = append(found, Diagnosis{"browser", path, err})
	}
	crew := agent.NewCrew(agent.Options{Tools: l.Tools(), Config: *cfg, Operator: l.Operator})
	found = append(found, Diagnosis{"agents", "installed, with their keys set", crew.Ready(ctx, roles(*cfg)...)})
	if l.Operator.DayTokens > 0 {
		d := Diagnosis{Name: "budget", Detail: fmt.Sprintf("under the day's ceiling of %d tokens", l.Operator.DayTokens)}
		if l.NewBudget(meter.Limits{}).DaySpent() {
			d.Err = agent.ErrDaySpent
		}
		found = append(found, d)
	}
	if l.Target.Remote.URL != "" && l.Target.Subject.Branch != "" {
		found = append(found, Diagnosis{"branch", l.Target.Subject.Branch + " is unlocked, with room for builders' branches", l.tryBranch(ctx)})
	}
	return found
}

func (l *Loop) trySandbox(ctx context.Context) error {
	if err := os.MkdirAll(l.Operator.CacheDir, 0o700); err != nil {
		return err
	}
	scratch, err := sandbox.NewDir(l.Operator.CacheDir, "doctor")
	if err != nil {
		return err
	}
	defer func() { _ = sandbox.Remove(scratch) }()
	host, err := l.Sandboxes(ctx, scratch, l.Target.Remote)
	if err != nil {
		return err
	}
	return host.Close()
}

func (l *Loop) tryBranch(ctx context.Context) error {
	store, err := workbench.Open(ctx, l.Operator, l.Target.Remote)
	if err != nil {
		return err
	}
	defer store.Close()
	d := &desk{Loop: l, bench: store.For(l.Target.Subject)}
	if err := d.load(ctx); err != nil {
		return err
	}
	if busy := d.bench.Busy(); busy != nil {
		return lockedOut(busy)
	}
	return d.room()
}
