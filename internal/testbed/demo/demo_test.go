package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"gauntlet/internal/testbed/sample"
	"gauntlet/internal/testbed/stage"
)

func TestTheStoryGoesAsTold(t *testing.T) {
	s := stage.New(t, stage.Options{Script: sample.Script})
	pr, dir := s.OpenSample(sample.Base()), t.TempDir()
	if err := play(t.Context(), s, pr, newNarrator(t.Output())); err != nil {
		t.Fatal(err)
	}
	if err := save(dir, s, pr); err != nil {
		t.Fatal(err)
	}

	var lists map[string][]map[string]any
	data, err := os.ReadFile(filepath.Join(dir, "pr.json"))
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(data, &lists); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"reviews", "review_comments", "comments", "check_runs"} {
		if len(lists[name]) == 0 {
			t.Errorf("pr.json has no %s", name)
		}
	}
}
