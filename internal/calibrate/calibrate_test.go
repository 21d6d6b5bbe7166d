package calibrate

import (
	"context"
	"errors"
	"os"
	"reflect"
	"strings"
	"testing"

	"gauntlet/internal/agent"
	"gauntlet/internal/browser"
	"gauntlet/internal/config"
	"gauntlet/internal/git"
	"gauntlet/internal/meter"
	"gauntlet/internal/run"
	"gauntlet/internal/sandbox"
	"gauntlet/internal/testbed"
	"gauntlet/internal/testbed/puppet"
)

func TestMain(m *testing.M) {
	sandbox.Main()
	os.Exit(m.Run())
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestScriptedCriticsGetTheScoreTheyEarn(t *testing.T) {
	// These critics object to the source that mentions a password, and to nothing else. Their judges always pick the first picture.
	agents := puppet.New(func(_ context.Context, r puppet.Request) puppet.Act {
		switch {
		case r.Role == "judge":
			return puppet.Act{Answer: puppet.JSON{"winner": "a"}}
		case strings.Contains(r.Prompt, "login.go"):
			return puppet.Act{Shell: "test -f login.go; test ! -e fault", Answer: r.Verdict("fail", "pass",
				puppet.JSON{"priority": "blocking", "basis": "brand", "text": "It has a password.", "path": "login.go", "quote": "Password string"})}
		case strings.Contains(r.Prompt, "paging.js"):
			return puppet.Act{Shell: "exit 1"}
		}
		return puppet.Act{Answer: r.Pass()}
	})
	defer agents.Close()
	ctx, dir := t.Context(), t.TempDir()
	machine := agent.Machine{Day: meter.DayFile(dir + "/day"), Say: func(text string) { t.Log(text) }, Operator: must(config.FromEnv([]string{
		"GAUNTLET_CACHE_DIR=" + testbed.Cache(t), "ANTHROPIC_API_KEY=" + puppet.Key, "ANTHROPIC_BASE_URL=" + agents.URL,
	}))}
	camera := must(browser.Start(ctx, browser.Options{Path: must(browser.Find(os.Getenv("GAUNTLET_BROWSER"))), Axe: must(machine.Tools().Axe(ctx))}))
	trial := must(Prepare(ctx, dir, camera))
	camera.Close()
	for _, c := range trial.cases {
		if c.Role == run.Visual && (!c.work.After.Passes() || reflect.DeepEqual(c.work.Before.Shots, c.work.After.Shots)) {
			t.Errorf("%s must change the picture and pass every gate: %+v", c.Name, c.work.After.Faults)
		}
	}
	estimate := must(trial.Estimate(ctx))
	if len(agents.Requests("")) > 0 {
		t.Fatal("estimating called an agent")
	}

	host := must(machine.Sandboxes(ctx, dir, git.Remote{}))
	defer host.Close()
	crew := func(tokens int64) *agent.Crew {
		return agent.NewCrew(agent.Options{
			Host: host, Operator: machine.Operator, Scratch: dir, Budget: machine.NewBudget(meter.Limits{Round: tokens}),
			Config: config.Config{Agents: map[string]config.Agent{"default": {Harness: "command", Command: puppet.Command}}},
		})
	}
	got := must(trial.Run(ctx, crew(0), func(Outcome) {}))
	for _, r := range agents.Requests("") {
		for _, o := range got.Cases {
			if o.Fault != "" && strings.Contains(r.Prompt, o.Fault) || strings.Contains(r.Prompt, o.Name) {
				t.Fatalf("a critic was told the answer to %s", o.Name)
			}
		}
	}
	got.Cases = nil
	want := Score{Faults: 22, Caught: 2, Sound: 11, FalseAlarms: 1, Unverified: 3, Comparisons: 9, Tokens: 100 * int64(estimate.Calls)}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("the score is %+v, want %+v", got, want)
	}

	if part, err := trial.Run(ctx, crew(1000), func(Outcome) {}); !errors.Is(err, meter.ErrBudget) || len(part.Cases) == 0 {
		t.Errorf("with a small budget: %d cases and %v, want some cases and the budget's error", len(part.Cases), err)
	}
}
