package debate

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"gauntlet/internal/agent"
	"gauntlet/internal/run"
	"gauntlet/internal/workbench"
)

// A Wish is what design mode is asked for.
type Wish struct {
	// ID is the same each time the request is delivered. With none, nothing is recorded.
	ID   string
	Goal string
	// References are the user's own: paths or addresses. With none, those that the goal names are used.
	References []string
	// From is the folder that their paths are relative to, in the terminal.
	From string
	// Harness and Rounds default to the config's.
	Harness string
	Rounds  int
}

// Design writes a launch prompt, for one call of the lead's agent.
func (r *Room) Design(ctx context.Context, w Wish) (design run.Design, err error) {
	if err := w.check(); err != nil {
		return design, err
	}
	bench, err := r.open(ctx, designs)
	if err != nil {
		return design, err
	}
	defer bench.Close()
	s := &sitting{Room: r, bench: bench}
	defer s.close()
	if w.ID == "" {
		return s.design(ctx, w)
	}
	s.held = bench.Held
	err = r.locked(ctx, bench, func(ctx context.Context) error {
		file := w.ID + ".json"
		data, err := bench.Read(ctx, file)
		if err != nil {
			return err
		} else if data != nil {
			return json.Unmarshal(data, &design)
		}
		if design, err = s.design(ctx, w); err != nil {
			return err
		}
		if data, err = json.MarshalIndent(design, "", " "); err != nil {
			return err
		}
		return bench.Put(ctx, workbench.Put{Files: map[string][]byte{file: data}, Message: "Record a launch prompt", Lock: workbench.Renew})
	})
	return design, err
}

// IsHarness reports whether a launch prompt can be written for the harness called name.
func IsHarness(name string) bool {
	_, known := harnesses[strings.ToLower(name)]
	return known
}

func (w Wish) check() error {
	switch {
	case strings.TrimSpace(w.Goal) == "":
		return &run.Refusal{Why: "What is the goal?", Cure: "Say what you want made or improved, in a sentence or two, and ask again."}
	case len(w.Goal) > MaxIdea:
		return &run.Refusal{Why: fmt.Sprintf("The goal is longer than %d KB.", MaxIdea>>10), Cure: "Say it in fewer words, and give the rest as a reference."}
	case w.Harness != "" && !IsHarness(w.Harness):
		return &run.Refusal{Why: fmt.Sprintf("There is no harness called “%.60s”.", w.Harness), Cure: "Choose claude, codex or pi."}
	case len(w.References) > mostReferences:
		return &run.Refusal{Why: fmt.Sprintf("There are more than %d references.", mostReferences), Cure: "Keep those that set the bar."}
	}
	return nil
}

func (s *sitting) design(ctx context.Context, w Wish) (design run.Design, err error) {
	if err := s.hire(ctx, run.Spend{}, run.Lead); err != nil {
		return design, err
	}
	w.Rounds, w.Harness = cmp.Or(w.Rounds, s.cfg.Rounds), strings.ToLower(cmp.Or(w.Harness, s.cfg.Agent(string(run.Lead)).Harness))
	if !IsHarness(w.Harness) {
		w.Harness = "claude"
	}
	if w.References = slices.DeleteFunc(slices.Clone(w.References), func(name string) bool { return strings.TrimSpace(name) == "" }); len(w.References) == 0 {
		w.References = s.named(w.Goal)
	}

	task := agent.Task{Role: run.Lead, Round: 1, Instructions: agent.Instructions("design")}
	var p agent.Prompt
	var unopened []string
	p.Add("goal", w.Goal)
	for i, name := range w.References {
		switch ref, err := s.openReference(name, w.From); {
		case err != nil:
			unopened = append(unopened, fmt.Sprintf("%s (%v)", run.Normalise(name), err))
		case ref.picture != "":
			id := fmt.Sprint("reference-", i+1)
			task.Images = append(task.Images, agent.Image{ID: id, File: ref.picture})
			p.Add("users_reference", name+"\n\nThis is the picture "+id+".")
		default:
			p.Add("users_reference", name+"\n\n"+ref.text)
		}
	}
	p.List("users_references_not_opened", unopened)
	task.Prompt = p.String()

	s.Say("The lead is choosing the bar")
	spend, err := ask(ctx, s, task, func(aim agent.Aim) error {
		design = launch(w, aim, unopened)
		return filled("bar", aim.Bar)
	})
	design.Tokens = spend.Tokens()
	return design, err
}
