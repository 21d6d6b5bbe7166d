package debate

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"gauntlet/internal/agent"
	"gauntlet/internal/run"
)

// advance makes the calls that the debate lacks, as far as it can go without a person.
func (s *sitting) advance(ctx context.Context) error {
	d := &s.d
	if d.Failure != nil {
		return d.Failure
	}
	if len(d.Transcript) == 0 && s.Issues != nil {
		all, err := s.Issues(ctx)
		if err != nil {
			return err
		}
		d.Similar = mostLike(d.Idea, all)
	}
	for turn, due := d.Next(); due; turn, due = d.Next() {
		if err := s.pay(ctx, turn.Role, func() (run.Spend, error) { return s.speak(ctx, turn) }); err != nil {
			return err
		}
	}
	if !d.Settled() || d.State() == run.Passed {
		return nil
	}
	// People see their last decision taken while the lead works.
	if err := s.report(ctx); err != nil {
		return err
	}
	return s.pay(ctx, run.Lead, func() (run.Spend, error) { return s.split(ctx) })
}

// pay makes one call and saves what came of it, even if that is only what it cost.
func (s *sitting) pay(ctx context.Context, role run.Role, call func() (run.Spend, error)) error {
	var spend run.Spend
	err := s.hire(ctx, s.d.Spend, role)
	if err == nil {
		spend, err = call()
	}
	s.d.Spend = s.d.Spend.Add(spend)
	if refusal, ok := errors.AsType[*run.Refusal](err); ok {
		cure := strings.TrimSpace(refusal.Cure + " What came before is saved, and asking again goes on from there.")
		s.d.Failure = &run.Refusal{Why: refusal.Why, Cure: cure, Log: refusal.Log, Try: "debate"}
		err = s.d.Failure
	}
	if failure := save(ctx, s.bench, &s.d); failure != nil {
		return failure
	}
	return err
}

// speak has a fresh agent take turn.
func (s *sitting) speak(ctx context.Context, turn run.Turn) (spend run.Spend, err error) {
	d := &s.d
	s.Say(fmt.Sprintf("Round %d of 2: the %s", turn.Round, turn.Speaker()))
	p := evidence(d.Idea)
	p.Add("similar_issues_and_pull_requests", describeSimilar(d.Similar))
	for _, t := range d.Transcript {
		p.Add(fmt.Sprintf("round_%d_%s", t.Round, t.Role), t.Text)
	}
	task := agent.Task{
		Role: turn.Role, Round: turn.Round, Instructions: agent.Instructions(turn.Role),
		Prompt: fmt.Sprintf("%sThis is round %d of 2, and it is your turn.", p, turn.Round),
	}
	if turn.Role == run.Mediator {
		spend, err = ask(ctx, s, task, func(m agent.Mediation) (err error) {
			if err = filled("summary", m.Summary); err == nil && len(d.Transcript) == run.Turns-1 {
				d.Scorecard, d.Decisions, err = readVerdict(m)
			}
			turn.Text = cut(m.Summary, mediatorWords)
			return err
		})
	} else {
		spend, err = ask(ctx, s, task, func(speech agent.Speech) error {
			turn.Text = cut(speech.Text, advocateWords)
			return filled("text", speech.Text)
		})
	}
	if err == nil {
		d.Transcript = append(d.Transcript, turn)
	}
	return spend, err
}

// split has the lead write the tasks.
func (s *sitting) split(ctx context.Context) (run.Spend, error) {
	d := &s.d
	s.Say("Nothing is left to decide: the lead is writing the tasks")
	p := evidence(d.Idea)
	for _, t := range d.Transcript {
		// The devil's points reach the lead as the fixes and the summaries that answer them.
		if t.Role != run.Devil {
			p.Add(fmt.Sprintf("round_%d_%s", t.Round, t.Role), t.Text)
		}
	}
	p.List("decisions", d.Rulings())
	task := agent.Task{Role: run.Lead, Round: 1, Instructions: agent.Instructions("tasks"), Prompt: p.String()}
	return ask(ctx, s, task, func(plan agent.Plan) error {
		tasks, err := readTasks(plan)
		if err == nil {
			d.Bar, d.Tasks = brief(plan.Bar, lineWords), tasks
		}
		return err
	})
}

// evidence begins a prompt with the idea.
func evidence(idea run.Idea) *agent.Prompt {
	var fields []string
	for _, f := range run.IdeaFields {
		fields = append(fields, f.Name+": "+idea[f.Name])
	}
	var p agent.Prompt
	p.Add("idea", strings.Join(fields, "\n\n"))
	p.Add("authors_other_notes", idea[run.IdeaNotes])
	return &p
}

func describeSimilar(similar []run.Similar) string {
	if similar == nil {
		return "There were none to search: this debate is not on GitHub."
	}
	if len(similar) == 0 {
		return "None of the repository's recent issues and pull requests resembles this idea."
	}
	var lines []string
	for _, s := range similar {
		lines = append(lines, fmt.Sprintf("- #%d (%s) %s: %s", s.Number, s.Kind, s.Title, s.Text))
	}
	return strings.Join(lines, "\n")
}
