package agent

import "gauntlet/internal/run"

// These are the answers of a debate and of design mode. A debate's tasks are a Plan.

// A Speech is either advocate's answer.
type Speech struct {
	Text string `json:"text"`
}

// A Mediation is the mediator's answer. Round one needs only its summary.
type Mediation struct {
	Summary   string      `json:"summary"`
	Scorecard []Mark      `json:"scorecard,omitempty"`
	Decisions []OpenPoint `json:"decisions,omitempty"`
}

// A Mark is one row of a scorecard. The status comes last so that a model reaches it last.
type Mark struct {
	Dimension string     `json:"dimension"`
	Reason    string     `json:"reason,omitempty"`
	Status    run.Status `json:"status" jsonschema:"enum=pass,enum=warn,enum=fail"`
}

// An OpenPoint is a question for a person.
type OpenPoint struct {
	Question string   `json:"question"`
	Options  []string `json:"options"`
	// Recommended is an option's letter, its index or its text.
	Recommended any `json:"recommended"`
}

// An Aim is the lead's answer in design mode: the part of a launch prompt that depends on the goal.
type Aim struct {
	Goal        string   `json:"goal,omitempty"`
	Bar         string   `json:"bar"`
	Gates       []string `json:"gates,omitempty"`
	Constraints []string `json:"constraints,omitempty"`
}
