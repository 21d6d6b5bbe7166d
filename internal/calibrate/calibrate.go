// Package calibrate tells a user whether their model is a good critic.
//
// It puts changes whose right verdict is known before the same panel that a
// round uses: the same prompts, sandbox, evidence checks and blind comparisons.
package calibrate

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"gauntlet/internal/agent"
	"gauntlet/internal/browser"
	"gauntlet/internal/config"
	"gauntlet/internal/git"
	"gauntlet/internal/judge"
	"gauntlet/internal/run"
	"gauntlet/internal/sandbox"
)

// A Trial is the cases, ready to be judged.
type Trial struct {
	// Scripts are files, by path, that every critic's tree must hold: those that a command harness runs.
	Scripts map[string][]byte

	dir   string
	panel judge.Panel
	cases []prepared
}

type prepared struct {
	Case
	work judge.Case
}

// Prepare commits each case in dir, and has camera photograph the visual ones. With no camera they are left out.
func Prepare(ctx context.Context, dir string, camera *browser.Browser) (*Trial, error) {
	t := &Trial{dir: dir, panel: judge.Panel{
		Pictures: filepath.Join(dir, "pictures"),
		Brief:    config.Written{Sections: []config.Section{{Kind: "brand", Path: "brand.md", Text: brief}}},
	}}
	var err error
	if t.panel.Repo, err = git.Init(ctx, filepath.Join(dir, "git")); err != nil {
		return nil, err
	}
	if err := os.Mkdir(t.panel.Pictures, 0o755); err != nil {
		return nil, err
	}
	seen := map[string]run.Measurement{}
	for _, c := range Cases() {
		if c.Role == run.Visual && camera == nil {
			continue
		}
		commits, err := t.panel.Repo.Write(ctx, git.Draft{Files: c.before}, git.Draft{Files: c.after})
		if err != nil {
			return nil, err
		}
		// Nothing that a critic is given names the case, since its name gives the fault away.
		work := judge.Case{
			Round: 1, Piece: "change", Bar: "The change meets its criterion and the brief.", From: commits[0], To: commits[1],
			Criteria: []run.Criterion{{ID: "c1", Text: c.criterion, Method: run.BySource}},
		}
		if c.Role == run.Visual {
			work.Criteria[0].Method = run.ByScreenshot
			if _, ok := seen[c.criterion]; !ok {
				seen[c.criterion], err = t.photograph(ctx, camera, c.before)
			}
			after, failure := t.photograph(ctx, camera, c.after)
			if err = errors.Join(err, failure); err != nil {
				return nil, fmt.Errorf("photographing %s: %w", c.Name, err)
			}
			work.Before, work.After, work.Changed = seen[c.criterion], after, []run.Comparison{{View: after.Checks[0].View}}
		}
		t.cases = append(t.cases, prepared{c, work})
	}
	return t, nil
}

func (t *Trial) photograph(ctx context.Context, camera *browser.Browser, files map[string][]byte) (run.Measurement, error) {
	dir, err := t.write(files)
	if err != nil {
		return run.Measurement{}, err
	}
	site := httptest.NewServer(http.FileServer(http.Dir(dir)))
	defer site.Close()
	web := config.Web{Routes: []config.Route{{Path: "/"}}, Viewports: []config.Viewport{{Width: 900, Height: 440}}}
	return camera.Measure(ctx, browser.Site{URL: site.URL, Web: web, Pictures: t.panel.Pictures})
}

// write makes a folder of the given sets of files.
func (t *Trial) write(sets ...map[string][]byte) (string, error) {
	parent, err := sandbox.NewDir(t.dir, "tree")
	if err != nil {
		return "", err
	}
	dir := filepath.Join(parent, "repo")
	err = os.Mkdir(dir, 0o755)
	for _, files := range sets {
		for path, data := range files {
			path = filepath.Join(dir, path)
			err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, data, 0o755))
		}
	}
	return dir, err
}

// atOnce is how many cases are judged at a time.
const atOnce = 4

// Run has crew judge every case, and tells progress of each as it ends. If it
// fails part way, as when the budget is spent, the score so far is still returned.
func (t *Trial) Run(ctx context.Context, crew *agent.Crew, progress func(Outcome)) (Score, error) {
	outcomes := make([]*Outcome, len(t.cases))
	var mu sync.Mutex
	var spend run.Spend
	charge := func(s run.Spend) {
		mu.Lock()
		defer mu.Unlock()
		spend = spend.Add(s)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for i, c := range t.cases {
		group.Go(func() error {
			outcome, err := t.hear(ctx, c, crew, charge)
			if err == nil {
				mu.Lock()
				defer mu.Unlock()
				outcomes[i] = &outcome
				progress(outcome)
			}
			return err
		})
	}
	err := group.Wait()
	return score(outcomes, spend), err
}

func (t *Trial) hear(ctx context.Context, c prepared, crew *agent.Crew, charge func(run.Spend)) (Outcome, error) {
	if err := ctx.Err(); err != nil {
		return Outcome{}, err
	}
	visible := c.after
	if c.Role == run.Visual {
		visible = nil
	}
	tree, err := t.write(visible, t.Scripts)
	if err != nil {
		return Outcome{}, err
	}
	var mu sync.Mutex
	var winners []string
	panel := t.panel
	panel.Browses, panel.Critic = crew.Browses(run.Critic), asker[agent.Critique](crew, tree, charge)
	panel.Judge = func(ctx context.Context, q judge.Question, check func(agent.Preference) error) (agent.Preference, error) {
		said, err := asker[agent.Preference](crew, tree, charge)(ctx, q, check)
		mu.Lock()
		defer mu.Unlock()
		winners = append(winners, said.Winner)
		return said, err
	}
	verdict, err := c.judged(ctx, &panel)
	return newOutcome(c.Case, verdict, winners), err
}

func (c prepared) judged(ctx context.Context, panel *judge.Panel) (run.Verdict, error) {
	if c.Role == run.Visual {
		return panel.Visual(ctx, c.work)
	}
	return panel.Source(ctx, c.work)
}

// asker asks crew. An agent's own failure counts against it; a wrong key or a spent budget ends the trial.
func asker[T any](crew *agent.Crew, tree string, charge func(run.Spend)) func(context.Context, judge.Question, func(T) error) (T, error) {
	return func(ctx context.Context, q judge.Question, check func(T) error) (T, error) {
		ctx, cancel := context.WithTimeoutCause(ctx, callTime, fmt.Errorf("the %s %w: it ran out of time", q.Task.Role, agent.ErrFailed))
		defer cancel()
		q.Task.Box.Repo = tree
		answer, spend, err := agent.Ask(ctx, crew, q.Task, check)
		charge(spend)
		if errors.Is(err, agent.ErrFailed) || errors.Is(err, agent.ErrMalformed) {
			err = judge.Failure(err.Error())
		}
		return answer, err
	}
}

const callTime = 10 * time.Minute
