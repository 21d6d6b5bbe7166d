package run

import (
	"fmt"
	"slices"
	"strings"
)

// The states of a debate. Debating is one whose six turns are not all in.
const (
	Debating State = "debating"
	Deciding State = "deciding"
	Passed   State = "passed"
)

// Dimensions are what the devil's advocate challenges and the mediator scores.
var Dimensions = []string{"problem", "beneficiary", "cost", "success_test", "overlap", "urgency"}

// speakers take their turns in this order, in each of the debate's two rounds.
var speakers = []Role{Devil, Advocate, Mediator}

// Turns is the number of turns in a debate.
const Turns = 6

// A Debate is the record of one idea being tested.
type Debate struct {
	Format int  `json:"format"`
	Idea   Idea `json:"idea"`
	// Similar is nil where there were no issues to search.
	Similar []Similar `json:"similar"`

	Transcript []Turn     `json:"transcript,omitempty"`
	Scorecard  []Score    `json:"scorecard,omitempty"`
	Decisions  []Decision `json:"decisions,omitempty"`
	// Bar and Tasks are the lead's, and are there once the idea has passed.
	Bar   string `json:"bar,omitempty"`
	Tasks []Task `json:"tasks,omitempty"`

	Spend Spend `json:"spend"`
	// Failure is why the last call gave nothing. Only a new request pays for another.
	Failure *Refusal `json:"failure,omitempty"`
	// Obeyed are the IDs of the requests taken here, and Door is who posts the debate.
	Obeyed []string `json:"obeyed,omitempty"`
	Door   string   `json:"door,omitempty"`
}

// A Similar is an issue or a pull request that resembles an idea.
type Similar struct {
	Number int    `json:"number"`
	Kind   string `json:"kind"` // such as "open issue"
	Title  string `json:"title"`
	Text   string `json:"text,omitempty"`
}

// A Turn is what one agent said.
type Turn struct {
	Role  Role   `json:"role"`
	Round int    `json:"round"`
	Text  string `json:"text"`
}

// Speaker names who took t.
func (t Turn) Speaker() string {
	return map[Role]string{Devil: "devil's advocate", Advocate: "positive advocate", Mediator: "mediator"}[t.Role]
}

// Warn is a Score that is neither a Pass nor a Fail.
const Warn Status = "warn"

// A Score is the mediator's word on one dimension.
type Score struct {
	Dimension string `json:"dimension"`
	Status    Status `json:"status"`
	Reason    string `json:"reason"`
}

// A Task is one step of an idea that has passed.
type Task struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	// Deliverable is empty where the title says it all.
	Deliverable string   `json:"deliverable,omitempty"`
	Checks      []string `json:"checks"`
}

// Check joins the checks, with a full stop between any two that would run together.
func (t Task) Check() string {
	checks := slices.Clone(t.Checks)
	for i, check := range checks {
		if i < len(checks)-1 && strings.TrimRight(check, ".!?…") == check {
			checks[i] += "."
		}
	}
	return strings.Join(checks, " ")
}

// Next returns the turn that is due, and false once all are in.
func (d *Debate) Next() (Turn, bool) {
	n := len(d.Transcript)
	return Turn{Role: speakers[n%len(speakers)], Round: n/len(speakers) + 1}, n < Turns
}

// Open returns the decisions that nobody has made yet.
func (d *Debate) Open() []Decision {
	return slices.DeleteFunc(slices.Clone(d.Decisions), Decision.Made)
}

// Settled reports whether the debate is over and every decision is made.
func (d *Debate) Settled() bool { return len(d.Transcript) == Turns && len(d.Open()) == 0 }

// State says where d stands. A settled debate has passed once the lead's tasks are in.
func (d *Debate) State() State {
	switch {
	case len(d.Transcript) < Turns:
		return Debating
	case d.Settled() && d.Bar != "":
		return Passed
	}
	return Deciding
}

// Rulings puts each decision that is made on one line, for an agent.
func (d *Debate) Rulings() []string {
	var lines []string
	for _, c := range d.Decisions {
		line := fmt.Sprintf("%s Decided: %s", c.Question, c.Answer)
		if c.Choice == "" {
			// Own words may lean on the menu, as "b, but only for a month" does.
			var menu []string
			for i, option := range c.Options {
				menu = append(menu, Letter(i)+": "+option)
			}
			line += " (In a writer's own words. The options were " + strings.Join(menu, "; ") + ")"
		}
		if c.Made() {
			lines = append(lines, line)
		}
	}
	return lines
}

// Briefing is what the lead of a later run is told: nothing, unless the idea has passed.
func (d *Debate) Briefing() string {
	if d.State() != Passed {
		return ""
	}
	lines := []string{fmt.Sprintf("The idea “%s” was debated and passed. Its bar: %s", d.Idea["title"], d.Bar)}
	for _, ruling := range d.Rulings() {
		lines = append(lines, "- "+ruling)
	}
	for i, t := range d.Tasks {
		lines = append(lines, Normalise(fmt.Sprintf("Task %d: %s. %s Check: %s", i+1, t.Title, t.Deliverable, t.Check())))
	}
	return strings.Join(lines, "\n")
}

// A Design is a launch prompt, for people who run such a loop in their own agent.
type Design struct {
	Harness string `json:"harness"`
	Bar     string `json:"bar"`
	Prompt  string `json:"prompt"`
	// Note says which references could not be opened, and what the harness lacks.
	Note   string `json:"note,omitempty"`
	Tokens int64  `json:"tokens"`
}
