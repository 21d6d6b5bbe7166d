// Package agent asks coding agents questions and gets checked answers back.
//
// A [Task] names a role, and the role decides everything about access: builders
// write, the lead and source critics read, and the rest see only their prompt.
// A harness is the program that plays the role: a vendor's own CLI, or any
// command. Every call is a new process in a new sandbox, and its only way to a
// model is through the meter, which enforces the role's tools a second time.
package agent

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"gauntlet/internal/config"
	"gauntlet/internal/meter"
	"gauntlet/internal/run"
	"gauntlet/internal/sandbox"
	"gauntlet/internal/toolbox"
)

// Options are what a crew works with. [Crew.Ready] needs only Tools, Config and Operator.
type Options struct {
	Host     *sandbox.Host
	Tools    *toolbox.Box
	Config   config.Config
	Operator config.Operator
	Budget   *meter.Budget
	// Scratch is a folder for the files of calls in flight.
	Scratch string
}

// A Crew is the agents of one round. It is safe for concurrent use.
type Crew struct {
	opts Options
	// patience is how long pi waits for a command whose model set no limit. It is the most that Claude Code allows.
	patience time.Duration

	mu          sync.Mutex
	codexModels []byte
}

// NewCrew returns a crew. Nothing is installed or started until it is needed.
func NewCrew(opts Options) *Crew { return &Crew{opts: opts, patience: 10 * time.Minute} }

// A Task is one question for one agent.
type Task struct {
	Role  run.Role
	Round int
	Piece string
	// Instructions and then Context make the system prompt. Vendors cache it, so
	// it should hold nothing that differs between two calls of a role.
	Instructions, Context string
	Prompt                string
	// Criteria repeats, for a command harness, the criteria that Prompt sets out.
	Criteria []Criterion
	Images   []Image
	// Box is where the agent works. A role that may not write gets it read-only, with a new home and no network.
	Box sandbox.Spec
}

// A Criterion is something that the agent must meet or judge.
type Criterion struct {
	ID     string     `json:"id"`
	Text   string     `json:"text"`
	Method run.Method `json:"method"`
}

// An Image is a picture on this machine. The agent learns its ID and never its File.
type Image struct {
	ID              string
	File            string
	Route, Viewport string
}

// A harness is a program that can play any role.
type harness interface {
	// ready returns the installed program, or an error that names the cure.
	ready(context.Context) (toolbox.Program, error)
	vendors() []meter.Vendor
	// play runs the call and returns what the agent answered, which may be nothing.
	play(context.Context, *call) (answer string, err error)
}

func (c *Crew) harness(role run.Role) harness {
	agent := c.opts.Config.Agent(string(role))
	agent.Effort = strings.ToLower(agent.Effort)
	switch agent.Harness {
	case "command":
		return command{c, agent}
	case "codex":
		return codex{c, agent}
	case "pi":
		return newPi(c, agent)
	default:
		return claude{c, agent}
	}
}

// Ready checks, without spending a token, that each role has its key, and installs its harness.
func (c *Crew) Ready(ctx context.Context, roles ...run.Role) error {
	for _, role := range roles {
		if _, err := c.ready(ctx, role); err != nil {
			return err
		}
	}
	return nil
}

func (c *Crew) ready(ctx context.Context, role run.Role) (toolbox.Program, error) {
	program, err := c.harness(role).ready(ctx)
	if err != nil {
		return program, fmt.Errorf("the %s runs on %s: %w", role, cmp.Or(c.opts.Config.Agent(string(role)).Harness, "claude"), err)
	}
	return program, nil
}

// Browses reports whether role's agent can open files for itself. If not, what it needs must be in its prompt.
func (c *Crew) Browses(role run.Role) bool { return c.access(role) != blind }

// An access is what an agent may do to its tree.
type access int

const (
	blind access = iota
	reads
	writes
)

func (c *Crew) access(role run.Role) access {
	_, isCodex := c.harness(role).(codex)
	switch {
	case role == run.Builder || role == run.Smoother:
		return writes
	case (role == run.Lead || role == run.Critic) && !isCodex: // Codex reads only through its shell
		return reads
	}
	return blind
}
