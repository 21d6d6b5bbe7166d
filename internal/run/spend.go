package run

import "time"

// A Role is a kind of agent.
type Role string

// The first six roles work in a round; the last three in a debate.
const (
	Lead     Role = "lead"
	Builder  Role = "builder"
	Critic   Role = "critic"
	Visual   Role = "visual"
	Judge    Role = "judge"
	Smoother Role = "smoother"
	Devil    Role = "devil"
	Advocate Role = "advocate"
	Mediator Role = "mediator"
)

// Roles lists every role in the order reports show them.
var Roles = []Role{Lead, Builder, Critic, Visual, Judge, Smoother, Devil, Advocate, Mediator}

// Spend is what one agent call cost, or the sum of several.
type Spend struct {
	Role Role `json:"role,omitempty"`
	// Input includes tokens written to the vendor's cache; Cached were read from it.
	Input  int64         `json:"input,omitempty"`
	Cached int64         `json:"cached,omitempty"`
	Output int64         `json:"output,omitempty"`
	Time   time.Duration `json:"time,omitempty"`
	// Dollars is the harness's own estimate, and zero where it gives none.
	Dollars float64 `json:"dollars,omitempty"`
}

// Tokens is the figure budgets count, in which a cached read weighs a tenth.
func (s Spend) Tokens() int64 { return s.Input + s.Output + s.Cached/10 }

// Add returns the sum of s and o under s's role.
func (s Spend) Add(o Spend) Spend {
	s.Input += o.Input
	s.Cached += o.Cached
	s.Output += o.Output
	s.Time += o.Time
	s.Dollars += o.Dollars
	return s
}
