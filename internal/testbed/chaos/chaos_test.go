//go:build linux

package chaos

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"gauntlet/internal/testbed/hub"
	"gauntlet/internal/testbed/postgres"
	"gauntlet/internal/testbed/puppet"
)

func TestChaos(t *testing.T) {
	// Other packages' tests may keep a worker waiting, so the lease is longer than in `make chaos`.
	lab, err := Open(t.Context(), 15*time.Second)
	if errors.Is(err, postgres.ErrMissing) {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(lab.Close)

	// They mostly wait, so they all run at once whatever the number of processors.
	var all sync.WaitGroup
	run := func(name string, test func(*testing.T)) { all.Go(func() { t.Run(name, test) }) }
	defer all.Wait()

	for name, plan := range map[string]Plan{
		"crashes while building and reporting": {Seed: 1, Blows: []Blow{
			{Harm: Crash, cue: cue{1, onAgent}, Share: 0.5}, {Harm: Crash, cue: cue{2, onWrite}, Share: 0.6},
		}},
		"a lost machine and a deployment": {Seed: 2, Postgres: true, Blows: []Blow{
			{Harm: Lose, cue: cue{1, onPush}, Share: 0.7}, {Harm: Deploy, cue: cue{2, onAgent}, Share: 0.5},
		}},
		"a worker that wakes in its successor's report": {Seed: 3, Postgres: true, Blows: []Blow{
			{Harm: Freeze, cue: cue{1, onRead}, Share: 0.7, Thaw: 3},
		}},
	} {
		run(name, func(t *testing.T) {
			tally, err := lab.Try(t.Context(), plan)
			if err != nil {
				t.Error(err)
			}
			if first := plan.Blows[0].Harm; tally["blows: "+string(first)] == 0 {
				t.Errorf("no blow fell: %v", tally)
			}
		})
	}
	run("three workers share a crowd", func(t *testing.T) {
		if tally, err := lab.ScaleOut(t.Context(), 4, 2); err != nil || tally["jobs taken over"] == 0 {
			t.Errorf("%v\n%v", err, tally)
		}
	})
	run("the checks can fail", func(t *testing.T) {
		if err := lab.onSite(false, func(s *site) error { return spoil(t, lab, s) }); err != nil {
			t.Error(err)
		}
	})
}

// spoil plays the story undisturbed, and then does each kind of harm that the checks are there to notice.
func spoil(t *testing.T, lab *Lab, s *site) error {
	story := newTrial(s, nil)
	if err := story.play(t.Context()); err != nil {
		return err
	}
	pull := story.pull
	before := observe(pull)
	if err := errors.Join(lab.want.against(before), s.audit(t.Context())); err != nil {
		return err
	}
	s.hub.SetWebhook("")
	report := pull.Comments()[1]
	for _, harm := range []struct {
		name string
		do   func()
	}{
		{"a doubled post", func() { pull.Comment(hub.Bot, report.Body) }},
		{"a missing post", func() { pull.Delete(hub.Admin, report.ID) }},
		{"stale progress", func() { pull.Edit(hub.Bot, pull.Comments()[0].ID, "Building") }},
		{"a doubled finding", func() { pull.CommentOnLine(hub.Bot, "stew.md", 1, pull.ReviewComments()[0].Body) }},
		{"a doubled commit", func() { pull.Push(hub.Bot, "Add salt", hub.Files{}) }},
	} {
		harm.do()
		after := observe(pull)
		if before.against(after) == nil {
			t.Errorf("%s went unnoticed", harm.name)
		}
		before = after
	}

	m := s.find(running)[0].machine
	stray := exec.CommandContext(t.Context(), "sleep", "600")
	stray.Dir = m.cache
	if err := errors.Join(stray.Start(), os.Mkdir(filepath.Join(m.cache, "work", "old"), 0o700)); err != nil {
		return err
	}
	go func() { _ = stray.Wait() }() // It is killed when the test ends.
	pull.Repo.Git("update-ref", "refs/gauntlet/lock/old", "main")
	s.serveAgent(t.Context(), puppet.Request{Role: "builder", Piece: "salt", Round: 1, Prompt: "dish-1"})
	hurried, cancel := context.WithCancel(t.Context())
	cancel()
	found := fmt.Sprint(s.audit(hurried))
	for _, want := range []string{"builder salt of round 1 was paid for", "refs/gauntlet/lock/old", "work/old", "sleep"} {
		if !strings.Contains(found, want) {
			t.Errorf("the audit missed %q: %s", want, found)
		}
	}

	// The story's every step must be recognised while its round still runs, which is when it would be bought again.
	for _, c := range s.calls {
		if !storedMidRound(c.step) {
			t.Errorf("no record of a running round is seen to hold the %s %s of round %d", c.role, c.piece, c.round)
		}
	}
	return nil
}

func storedMidRound(s step) bool {
	ref := fmt.Sprint("refs/gauntlet/pr/", s.pull.Number)
	last := s.pull.Repo.Git("rev-list", "-1", fmt.Sprintf("--grep=round %d: running", s.round), ref)
	return call{s, last}.needless()
}
