// Package config reads the two sources of settings: a repository's
// .github/gauntlet.yml, and the operator's environment, which no repository
// can change.
package config

import "slices"

// Path is where a repository keeps its configuration.
const Path = ".github/gauntlet.yml"

// Config is a repository's configuration, checked and with defaults filled in.
type Config struct {
	Dir      string
	Env      map[string]string
	Setup    string
	Services []Service
	Build    string
	Gates    []Gate // in the file's order
	Brief    Brief
	Web      *Web // nil for a project with no UI
	Rounds   int
	Pieces   int
	Repairs  int
	Budget   Budget
	Land     Land
	Protect  []string
	Network  []string
	Forks    bool
	Agents   map[string]Agent
}

// A Service is started inside each sandbox that builds, tests or serves.
type Service struct {
	Start string
	Port  int
}

// A Gate passes on exit 0 or, if it has a limit, when the last number it prints is within it.
type Gate struct {
	Name     string
	Run      string
	Min, Max *float64
	Advisory bool
}

// Brief lists, as globs from the repository root, what finished means.
type Brief struct {
	Brand      []string
	Standards  []string
	Bans       []string
	NonGoals   []string
	References []string
}

// Globs returns everything that b lists.
func (b Brief) Globs() []string {
	return slices.Concat(b.Brand, b.Standards, b.Bans, b.NonGoals, b.References)
}

// Web says how to serve the app and which screens to look at.
type Web struct {
	Static     string
	Start      string
	Port       int
	Login      []Step
	Routes     []Route
	Viewports  []Viewport
	TargetSize int
}

// A Route is one screen: a path, the steps that lead on from it, and text that proves it is there.
type Route struct {
	Path   string
	Steps  []Step
	Expect string
}

// A Step is one thing a visitor does. Exactly one of Goto, Click and Fill is set.
type Step struct {
	Goto  string
	Click string
	Fill  string
	With  string
}

// Budget is what one round may spend.
type Budget struct {
	Tokens  int64
	Minutes float64
}

// Land says whether accepted work waits for a person.
type Land string

// LandAsk holds accepted work on a branch until someone says land.
const (
	LandAuto Land = "auto"
	LandAsk  Land = "ask"
)

// Agent says which program plays a role.
type Agent struct {
	Harness string // claude, codex, pi or command
	Model   string
	Effort  string
	Command string
}

// Agent returns the settings for role.
func (c Config) Agent(role string) Agent {
	if a, ok := c.Agents[role]; ok {
		return a
	}
	return c.Agents["default"]
}
