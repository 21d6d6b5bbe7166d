package chaos

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"gauntlet/internal/testbed/hub"
)

// A Plan is what one trial does to the App.
type Plan struct {
	Seed     uint64
	Postgres bool
	Blows    []Blow
}

// Harm is what a blow does to every worker that is running.
type Harm string

// The harms. Another machine has a cache of its own and, on PostgreSQL, a data folder too.
const (
	Crash  Harm = "kill -9, restart"
	Lose   Harm = "kill -9, another machine"
	Deploy Harm = "SIGTERM, restart"
	Freeze Harm = "freeze, another machine, thaw"
)

// The kinds of event that a blow can wait for.
const (
	onRead  = "API reads"
	onWrite = "API writes"
	onFetch = "git reads"
	onPush  = "git pushes"
	onAgent = "agent calls"
)

// A cue is a kind of event in one round of the story.
type cue struct {
	round int
	event string
}

// A Blow falls Jitter after one of its cues: the one that is Share of the way through those of the undisturbed story.
type Blow struct {
	Harm Harm
	cue
	Share  float64
	Jitter time.Duration
	// Thaw is how many writes others make, once the lease has passed, before a frozen worker wakes.
	Thaw int

	nth int
}

// faultRates are the shares of requests and deliveries that GitHub mishandles.
var faultRates = map[hub.Fault]float64{
	hub.BadGateway: 0.08, hub.Outage: 0.02, hub.ExpiredToken: 0.01, hub.StaleHead: 0.3,
	hub.Limit403: 0.01, hub.Limit429: 0.01, hub.QuotaSpent: 0.005,
	hub.Drop: 0.2, hub.Repeat: 0.3, hub.Reorder: 0.2, hub.Delay: 0.15,
}

// NewPlan draws one to three blows.
func NewPlan(seed uint64) Plan {
	random := rand.New(rand.NewPCG(seed, 1))
	p := Plan{Seed: seed, Postgres: random.IntN(3) > 0}
	harms := []Harm{Crash, Crash, Lose, Deploy}
	if p.Postgres {
		// SQLite has no second machine to take over from one that is frozen.
		harms = []Harm{Crash, Lose, Deploy, Freeze, Freeze}
	}
	// Writes and pushes are few and are where the harm is done, so they count double.
	events := []string{onRead, onWrite, onWrite, onFetch, onPush, onPush, onAgent}
	for range 1 + random.IntN(3) {
		b := Blow{
			Harm:  harms[random.IntN(len(harms))],
			cue:   cue{1 + random.IntN(rounds), events[random.IntN(len(events))]},
			Share: random.Float64(), Thaw: random.IntN(30),
		}
		// With none, the request is carried out and its sender never hears.
		if random.IntN(3) > 0 {
			b.Jitter = time.Duration(random.ExpFloat64() * float64(30*time.Millisecond)).Round(100 * time.Microsecond)
		}
		p.Blows = append(p.Blows, b)
	}
	return p
}

func (p Plan) String() string {
	parts := []string{"SQLite"}
	if p.Postgres {
		parts[0] = "PostgreSQL"
	}
	for _, b := range p.Blows {
		parts = append(parts, fmt.Sprintf("%s at %.0f%% of round %d's %s + %s", b.Harm, 100*b.Share, b.round, b.event, b.Jitter))
	}
	return strings.Join(parts, "; ")
}

// eventOf returns the kind of a request to the hub.
func eventOf(request string) string {
	switch {
	case strings.HasSuffix(request, "/git-receive-pack"):
		return onPush
	case !strings.Contains(request, " /api/"):
		return onFetch
	case strings.HasPrefix(request, "GET "):
		return onRead
	}
	return onWrite
}
