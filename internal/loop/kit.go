package loop

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"gauntlet/internal/agent"
	"gauntlet/internal/config"
	"gauntlet/internal/fence"
	"gauntlet/internal/gate"
	"gauntlet/internal/meter"
	"gauntlet/internal/run"
	"gauntlet/internal/sandbox"
	"gauntlet/internal/workspace"
)

// A kit is what a round works with on this machine.
type kit struct {
	scratch string
	host    *sandbox.Host
	project *workspace.Project
	gates   *gate.Gates
	// crew and budget are there once agents have been hired.
	crew   *agent.Crew
	budget *meter.Budget
}

// unpack readies everything that gates need, or refuses.
func (r *round) unpack(ctx context.Context) (err error) {
	k := &r.kit
	if k.scratch, err = r.bench.Scratch(); err != nil {
		return err
	}
	pictures := filepath.Join(k.scratch, "pictures")
	if err := os.MkdirAll(pictures, 0o755); err != nil {
		return err
	}
	r.saving.Lock()
	r.pictures = pictures
	r.saving.Unlock()
	if k.host, err = r.Sandboxes(ctx, k.scratch, r.Target.Remote); err != nil {
		return run.Refuse(ctx, err)
	}
	cache, operator := filepath.Join(r.bench.Dir, "setup"), r.Operator
	if s := r.Target.Subject; s.Fork {
		// A stranger's set-up gets none of the operator's variables, and nobody else's work is built on it.
		cache, operator.SetupValues = cache+"-"+s.Slug(), nil
	}
	if k.project, err = workspace.Open(k.host, r.bench.Repo, r.Config, operator, k.scratch, cache); err != nil {
		return err
	}
	k.gates, err = gate.New(ctx, k.host, r.Config, r.Operator, r.Tools(), pictures)
	return run.Refuse(ctx, err)
}

// hire readies the agents and their budget, or refuses.
func (r *round) hire(ctx context.Context) error {
	rd := r.now()
	r.budget = r.NewBudget(meter.Limits{Round: rd.Tokens, Spent: rd.Total().Tokens(), Allowed: r.bench.Held})
	if len(rd.Calls) == 0 && r.budget.DaySpent() {
		return agent.ErrDaySpent
	}
	r.crew = agent.NewCrew(agent.Options{Host: r.host, Tools: r.Tools(), Config: r.Config, Operator: r.Operator, Budget: r.budget, Scratch: r.scratch})
	return run.Refuse(ctx, r.crew.Ready(ctx, roles(r.Config)...))
}

// roles are those that a round of cfg can call on.
func roles(cfg config.Config) []run.Role {
	all := []run.Role{run.Lead, run.Builder, run.Critic}
	if cfg.Pieces > 1 {
		all = append(all, run.Smoother)
	}
	if cfg.Web != nil {
		all = append(all, run.Visual, run.Judge)
	}
	return all
}

func (k *kit) close() {
	if k.gates != nil {
		k.gates.Close()
	}
	// What cannot be removed now goes with the scratch folder.
	if k.project != nil {
		k.project.Close()
	}
	if k.host != nil {
		k.host.Close()
	}
}

// setup returns the result of set-up on commit, which must be a person's.
func (r *round) setup(ctx context.Context, commit string) (*workspace.Setup, error) {
	setup, err := r.project.At(ctx, commit)
	if failed, ok := errors.AsType[*workspace.SetupError](err); ok {
		return nil, &run.Refusal{Why: fmt.Sprintf("Set-up failed (%s).", failed.Reason), Cure: "Fix `setup` or what it installs, commit, and ask again.", Log: failed.Log}
	}
	return setup, err
}

// readOnly returns the sandbox of an agent that may read commit. With no commit it
// sees no code: only, if it is a script in the repository, its own file.
func (r *round) readOnly(ctx context.Context, role run.Role, commit string) (spec sandbox.Spec, err error) {
	spec.Env = r.Env
	near := r.head
	if commit == "" {
		scripts := fence.Scripts(r.Agent(string(role)).Command, ".", r.rules.files)
		if len(scripts) == 0 {
			return spec, nil
		}
		if commit, err = r.bench.Repo.Pick(ctx, r.head, scripts); err != nil {
			return spec, err
		}
		near = commit
	}
	spec.Repo, err = r.project.ReadOnly(ctx, commit, near)
	return spec, err
}
