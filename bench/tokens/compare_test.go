package main

import (
	"strings"
	"testing"

	"gauntlet/internal/agent"
	"gauntlet/internal/meter"
	"gauntlet/internal/run"
	"gauntlet/internal/sandbox"
	"gauntlet/internal/testbed"
	"gauntlet/internal/testbed/model"
	"gauntlet/internal/toolbox"
)

func TestMain(m *testing.M) {
	sandbox.Main()
	m.Run()
}

func TestABuilderSendsUnderHalfOfWhatTheStockCLIDoes(t *testing.T) {
	host, err := sandbox.Open(t.Context(), sandbox.Options{Dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	defer host.Close()
	server := model.Start(func(model.Request) []model.Step {
		return []model.Step{model.Shell("ls"), model.Answer(agent.Work{Outcome: "already_satisfied"})}
	})
	defer server.Close()
	crew := agent.NewCrew(agent.Options{
		Host: host, Tools: toolbox.Open(testbed.Cache(t)), Operator: server.Operator(), Budget: meter.NewBudget(meter.Limits{}), Scratch: t.TempDir(),
	})
	task := agent.Task{Role: run.Builder, Instructions: agent.Instructions(run.Builder), Prompt: "Make the links easier to tap."}
	if _, _, err := agent.Ask[agent.Work](t.Context(), crew, task, nil); err != nil {
		t.Fatal(err)
	}
	tallies, err := compare(t.Context(), server.Requests())
	if err != nil {
		t.Fatal(err)
	}
	var table strings.Builder
	_ = show(&table, tallies)
	if got := tallies[all]; got.calls != 1 || got.requests != 2 || 2*got.ours > got.stock || got.repeated < got.ours*2/5 {
		t.Error(&table)
	}
}
