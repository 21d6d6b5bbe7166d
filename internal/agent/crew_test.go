package agent

import (
	"bytes"
	"context"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"testing"

	"gauntlet/internal/config"
	"gauntlet/internal/meter"
	"gauntlet/internal/run"
	"gauntlet/internal/sandbox"
	"gauntlet/internal/testbed"
	"gauntlet/internal/testbed/model"
	"gauntlet/internal/toolbox"
)

var host *sandbox.Host

func TestMain(m *testing.M) {
	sandbox.Main()
	// scripts/node22.sh leaves a node for pi here.
	if cache, err := testbed.CacheDir(); err == nil {
		_ = os.Setenv("PATH", filepath.Join(cache, "node22", "bin")+":"+os.Getenv("PATH"))
	}
	var err error
	if host, err = sandbox.Open(context.Background(), sandbox.Options{}); err != nil {
		panic(err)
	}
	defer host.Close()
	m.Run()
}

// hire returns a crew in which agent plays every role, against script.
func hire(t *testing.T, agent config.Agent, script model.Script) (*Crew, *model.Server) {
	t.Helper()
	if agent.Harness == "pi" {
		if err := toolbox.CheckNode(t.Context()); err != nil {
			t.Skipf("%v (scripts/node22.sh fetches one for the tests)", err)
		}
	}
	server := model.Start(script)
	t.Cleanup(server.Close)
	return NewCrew(Options{
		Host: host, Tools: toolbox.Open(testbed.Cache(t)), Scratch: t.TempDir(), Budget: meter.NewBudget(meter.Limits{}),
		Config: config.Config{Agents: map[string]config.Agent{"default": agent}}, Operator: server.Operator(),
	}), server
}

func always(steps ...model.Step) model.Script {
	return func(model.Request) []model.Step { return steps }
}

func task(role run.Role, repo string) Task {
	return Task{
		Role: role, Round: 2, Piece: "touch-targets", Box: sandbox.Spec{Repo: repo},
		Instructions: "You are the " + string(role) + ".", Context: "The brief.", Prompt: "The task.",
	}
}

// tree returns a new folder that holds files.
func tree(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func content(dir, name string) string {
	text, _ := os.ReadFile(filepath.Join(dir, name))
	return string(text)
}

// pair returns pictures a and b, 16 and 32 pixels wide, in files whose names would give a comparison away.
func pair(t *testing.T) []Image {
	t.Helper()
	square := func(side int) string {
		var file bytes.Buffer
		if err := png.Encode(&file, image.NewGray(image.Rect(0, 0, side, side))); err != nil {
			t.Fatal(err)
		}
		return file.String()
	}
	dir := tree(t, map[string]string{"giveaway-new.png": square(16), "giveaway-old.png": square(32)})
	return []Image{
		{ID: "a", File: dir + "/giveaway-new.png", Route: "/book", Viewport: "375x812"},
		{ID: "b", File: dir + "/giveaway-old.png", Route: "/book", Viewport: "375x812"},
	}
}
