package agent

import "gauntlet/internal/run"

// These are the answers that every harness returns. Their schemas go out with
// each call, so the descriptions are short and the prompts do the explaining.

// A Plan is the lead's answer.
type Plan struct {
	Bar         string         `json:"bar"`
	Pieces      []PlannedPiece `json:"pieces"`
	NeedsPerson []string       `json:"needs_person,omitempty"`
	Withdraw    []Withdrawal   `json:"withdraw,omitempty"`
}

// A PlannedPiece is one piece of a Plan.
type PlannedPiece struct {
	ID       string             `json:"id"`
	Title    string             `json:"title"`
	Task     string             `json:"task,omitempty"`
	Paths    []string           `json:"paths"`
	After    []string           `json:"after,omitempty"`
	Criteria []PlannedCriterion `json:"criteria"`
}

// A PlannedCriterion is what must be true of a piece, and how to observe it.
type PlannedCriterion struct {
	Text      string     `json:"text"`
	Method    run.Method `json:"method" jsonschema:"enum=command,enum=browser,enum=screenshot,enum=source"`
	Gate      string     `json:"gate,omitempty"`
	Route     string     `json:"route,omitempty"`
	Reference string     `json:"reference,omitempty"`
}

// A Withdrawal retires a criterion of an earlier round.
type Withdrawal struct {
	ID  string `json:"id"`
	Why string `json:"why"`
}

// Work is a builder's or a smoother's answer.
type Work struct {
	Outcome run.Outcome `json:"outcome" jsonschema:"enum=changed,enum=already_satisfied,enum=cannot"`
	Note    string      `json:"note,omitempty"`
}

// A Critique is a source or a visual critic's answer. The verdict comes last so that a model reaches it last.
type Critique struct {
	Criteria []Assessment `json:"criteria,omitempty"`
	Findings []Claim      `json:"findings,omitempty"`
	Summary  string       `json:"summary,omitempty"`
	Gap      string       `json:"gap,omitempty"`
	Verdict  run.Status   `json:"verdict" jsonschema:"enum=pass,enum=fail,enum=unverified"`
}

// An Assessment is a critic's word on one criterion or open finding.
type Assessment struct {
	ID       string     `json:"id"`
	Evidence string     `json:"evidence,omitempty"`
	Status   run.Status `json:"status" jsonschema:"enum=pass,enum=fail,enum=unverified"`
}

// A Claim is a finding whose evidence has yet to be checked.
type Claim struct {
	Criterion string       `json:"criterion,omitempty"`
	Priority  run.Priority `json:"priority" jsonschema:"enum=blocking,enum=material,enum=polish"`
	Basis     run.Basis    `json:"basis" jsonschema:"enum=brand,enum=ban,enum=non_goal,enum=criterion,enum=opinion"`
	Text      string       `json:"text"`

	Path  string `json:"path,omitempty"`
	Line  int    `json:"line,omitempty"`
	Quote string `json:"quote,omitempty"`

	Image string `json:"image,omitempty"`
	// Box is [x, y, width, height], or an object with those fields. A box that is neither is left out.
	Box any `json:"box,omitempty"`

	// Gate is the browser gate that measures what is claimed, and Unreached says that no route shows it.
	Gate      string `json:"gate,omitempty"`
	Unreached bool   `json:"unreached,omitempty"`
}

// A Preference is a judge's answer.
type Preference struct {
	Why    string `json:"why,omitempty"`
	Winner string `json:"winner" jsonschema:"enum=a,enum=b,enum=tie"`
}
