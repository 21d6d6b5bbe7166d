package debate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"time"

	"gauntlet/internal/agent"
	"gauntlet/internal/config"
	"gauntlet/internal/meter"
	"gauntlet/internal/run"
	"gauntlet/internal/sandbox"
	"gauntlet/internal/workbench"
)

// A sitting is one request at work in a Room.
type sitting struct {
	*Room
	bench *workbench.Bench
	// held, under the lock, fails once that may have passed to someone else.
	held func() error
	d    run.Debate

	// The rest is there once agents have been hired.
	cfg     config.Config
	scratch string
	// tree is a folder with the room's files and no .git, which every agent gets read-only.
	tree     *os.Root
	brief    string
	host     *sandbox.Host
	crew     *agent.Crew
	deadline time.Time
}

// hire readies agents for roles, with what is left of a round's budget after spent, or refuses. It costs nothing.
func (s *sitting) hire(ctx context.Context, spent run.Spend, roles ...run.Role) (err error) {
	if s.crew != nil {
		return run.Refuse(ctx, s.crew.Ready(ctx, roles...))
	}
	if err := s.unpack(ctx); err != nil {
		return err
	}
	budget := s.NewBudget(meter.Limits{Round: s.Allows(s.cfg.Budget.Tokens), Spent: spent.Tokens(), Unjudged: true, Allowed: s.held})
	if budget.DaySpent() {
		return agent.ErrDaySpent
	}
	if s.host, err = s.Sandboxes(ctx, s.scratch, s.Remote); err != nil {
		return run.Refuse(ctx, err)
	}
	s.crew = agent.NewCrew(agent.Options{Host: s.host, Tools: s.Tools(), Config: s.cfg, Operator: s.Operator, Budget: budget, Scratch: s.scratch})
	err = s.crew.Ready(ctx, roles...)
	s.deadline = time.Now().Add(time.Duration(s.cfg.Budget.Minutes * float64(time.Minute)))
	return run.Refuse(ctx, err)
}

func (s *sitting) close() {
	// What cannot be removed now goes with the scratch folder.
	if s.tree != nil {
		s.tree.Close()
	}
	if s.host != nil {
		s.host.Close()
	}
}

// unpack lays out the room's files, and reads the config and the brief if it has them.
func (s *sitting) unpack(ctx context.Context) (err error) {
	if s.scratch, err = s.bench.Scratch(); err != nil {
		return err
	}
	dir, err := sandbox.NewDir(s.scratch, "tree-")
	if err != nil {
		return err
	}
	if s.tree, err = os.OpenRoot(dir); err != nil {
		return err
	}
	if repo := s.bench.Repo; s.Commit != "" {
		if err := repo.Fetch(ctx, s.Remote, map[string]string{debates + s.Name: s.Commit}); err != nil {
			return fmt.Errorf("fetching %.7s: %w", s.Commit, err)
		}
		if err := repo.Export(ctx, s.Commit, dir); err != nil {
			return fmt.Errorf("exporting %.7s: %w", s.Commit, err)
		}
	}
	own := s.tree
	if s.Dir != "" {
		if own, err = os.OpenRoot(s.Dir); err != nil {
			return err
		}
		defer own.Close()
	}
	data, err := own.ReadFile(config.Path)
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		s.cfg, err = config.ParsePartial(data)
	}
	if err != nil {
		return &run.Refusal{Why: config.Path + " needs mending.", Cure: "Fix it, and ask again.", Log: err.Error()}
	}
	if s.Dir != "" {
		if err := s.copyScripts(own); err != nil {
			return err
		}
	}
	// A brief helps, but none is needed: one that cannot be read is a run's to complain of.
	if written, err := config.LoadBrief(s.cfg.Brief, s.files(), s.tree.ReadFile); err == nil {
		s.brief = agent.Brief(written)
	}
	return nil
}

// files lists the tree's regular files.
func (s *sitting) files() (names []string) {
	_ = fs.WalkDir(s.tree.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			names = append(names, name)
		}
		return nil // What cannot be listed could not be read either.
	})
	return names
}

var shellWord = regexp.MustCompile(`"([^"]+)"|'([^']+)'|([^\s"';&|<>()=]+)`)

// copyScripts brings the files that agents' commands name from the user's folder, where they may
// not be committed. Nothing else is brought: that folder could be a home, with all its secrets.
func (s *sitting) copyScripts(from *os.Root) error {
	for _, a := range s.cfg.Agents {
		for _, m := range shellWord.FindAllStringSubmatch(a.Command, -1) {
			name := path.Clean(m[1] + m[2] + m[3])
			if info, err := from.Stat(name); err != nil || !info.Mode().IsRegular() {
				continue
			}
			data, err := from.ReadFile(name)
			if err == nil {
				err = errors.Join(s.tree.MkdirAll(path.Dir(name), 0o755), s.tree.RemoveAll(name), s.tree.WriteFile(name, data, 0o755))
			}
			if err != nil {
				return fmt.Errorf("copying the agent's script %s: %w", name, err)
			}
		}
	}
	return nil
}

// ask has a fresh agent do task, and hands its answer to use, whose error has it asked once more.
// If the agent or the budget is at fault, the error is a *run.Refusal.
func ask[T any](ctx context.Context, s *sitting, task agent.Task, use func(T) error) (run.Spend, error) {
	timed, cancel := context.WithDeadline(ctx, s.deadline)
	defer cancel()
	task.Context, task.Box = s.brief, sandbox.Spec{Repo: s.tree.Name(), Env: s.cfg.Env}
	_, spend, err := agent.Ask(timed, s.crew, task, use)
	switch {
	case err == nil:
		return spend, nil
	case ctx.Err() != nil:
		return spend, context.Cause(ctx)
	case timed.Err() != nil:
		return spend, &run.Refusal{Why: fmt.Sprintf("The time budget ran out before the %s had answered.", task.Role), Cure: "`budget.minutes` in " + config.Path + " sets it."}
	case errors.Is(err, meter.ErrBudget):
		return spend, &run.Refusal{
			Why:  fmt.Sprintf("The budget of %d tokens ran out before the %s had answered.", s.Allows(s.cfg.Budget.Tokens), task.Role),
			Cure: "Raise `budget.tokens` in " + config.Path + ", or the operator's GAUNTLET_MAX_ROUND_TOKENS if that is lower.",
		}
	}
	return spend, &run.Refusal{Why: run.Sentence(err)}
}
