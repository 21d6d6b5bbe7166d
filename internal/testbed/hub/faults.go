package hub

import (
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"time"
)

// A Fault is one way in which GitHub misbehaves.
type Fault string

// Faults of requests. BadGateway, Outage and ExpiredToken strike git too.
const (
	BadGateway   Fault = "502 after a write that succeeded"
	Outage       Fault = "503, and nothing is done"
	ExpiredToken Fault = "the installation token expires"
	StaleHead    Fault = "the pull request shows its head before the last push"
	Unsigned     Fault = "a commit made through the API is left unsigned, as some Enterprise Servers do"
	Limit403     Fault = "403 with Retry-After: 1"
	Limit429     Fault = "429 with Retry-After: 1"
	BareLimit403 Fault = "403 for rate, with no hint of how long to wait"
	BareLimit429 Fault = "429 with no hint of how long to wait"
	QuotaSpent   Fault = "403 with no requests remaining until a reset a second or two away"
)

// Faults of deliveries.
const (
	Drop    Fault = "the delivery fails, and is logged so"
	Repeat  Fault = "the delivery is made twice"
	Reorder Fault = "the next delivery, if one comes within a second, goes first"
	Delay   Fault = "the delivery is a second late"
)

// lag is how long after a push Chaos may show a stale head.
const lag = 5 * time.Second

type faults struct {
	down   bool
	traps  []trap
	rates  map[Fault]float64
	random *rand.Rand
	struck map[Fault]int
	watch  func(request string)
}

// A trap springs once: with a fault or, if that is "", by calling do.
type trap struct {
	fault Fault
	where *regexp.Regexp
	do    func()
}

// Inject makes fault strike once, at its next chance that matches the regular
// expression where. Requests read "POST /api/v3/repos/o/r/pulls/1/reviews" or
// "POST /o/r.git/git-receive-pack"; deliveries read "pull_request labeled".
func (h *Hub) Inject(fault Fault, where string) {
	defer h.lock()()
	h.faults.traps = append(h.faults.traps, trap{fault: fault, where: regexp.MustCompile(where)})
}

// Before calls do just before the next request that matches where is served, to stage a race.
func (h *Hub) Before(where string, do func()) {
	defer h.lock()()
	h.faults.traps = append(h.faults.traps, trap{where: regexp.MustCompile(where), do: do})
}

// Watch calls see just before each request is served. Requests read as they do for Inject.
func (h *Hub) Watch(see func(request string)) {
	defer h.lock()()
	h.faults.watch = see
}

// Chaos makes each fault strike that share of its chances, from 0 to 1. Nil rates end it.
// A seed gives the same faults again as long as requests come in the same order.
func (h *Hub) Chaos(seed uint64, rates map[Fault]float64) {
	defer h.lock()()
	h.faults.rates, h.faults.random = rates, rand.New(rand.NewPCG(seed, 0))
}

// SetDown starts or ends an outage of git and the API.
func (h *Hub) SetDown(down bool) {
	defer h.lock()()
	h.faults.down = down
}

// Struck counts the times that fault has struck.
func (h *Hub) Struck(fault Fault) int {
	defer h.lock()()
	return h.faults.struck[fault]
}

func describe(r *http.Request) string { return r.Method + " " + r.URL.Path }

func (h *Hub) intercept(r *http.Request) {
	h.mu.Lock()
	t, sprung := h.faults.spring("", describe(r))
	watch := h.faults.watch
	h.mu.Unlock()
	if watch != nil {
		watch(describe(r))
	}
	if sprung {
		t.do()
	}
}

func (f *faults) spring(fault Fault, what string) (trap, bool) {
	for i, t := range f.traps {
		if t.fault == fault && t.where.MatchString(what) {
			f.traps = slices.Delete(f.traps, i, i+1)
			return t, true
		}
	}
	return trap{}, false
}

func (f *faults) strikes(fault Fault, what string) bool {
	return f.takes(fault, what) || f.draws(fault)
}

func (f *faults) takes(fault Fault, what string) bool {
	_, sprung := f.spring(fault, what)
	return f.count(fault, sprung)
}

func (f *faults) draws(fault Fault) bool {
	return f.count(fault, f.rates[fault] > 0 && f.random.Float64() < f.rates[fault])
}

func (f *faults) count(fault Fault, struck bool) bool {
	if struck {
		f.struck[fault]++
	}
	return struck
}

// refuse returns the answer of a fault that strikes before c is served.
func (f *faults) refuse(c *call) (reply, bool) {
	strikes := func(fault Fault) bool { return f.strikes(fault, describe(c.Request)) }
	const secondary = "You have exceeded a secondary rate limit. Please wait a few minutes before you try again."
	quota := func(remaining int, reset time.Duration) {
		c.header.Set("X-RateLimit-Limit", "5000")
		c.header.Set("X-RateLimit-Remaining", strconv.Itoa(remaining))
		c.header.Set("X-RateLimit-Reset", strconv.FormatInt(now().Add(reset).Unix(), 10))
	}
	quota(4000, 50*time.Minute)
	switch {
	case f.down || strikes(Outage):
		return failure(http.StatusServiceUnavailable, "Service Unavailable"), true
	case strikes(QuotaSpent):
		quota(0, 2*time.Second)
		return failure(http.StatusForbidden, "API rate limit exceeded for installation."), true
	case strikes(Limit403):
		c.header.Set("Retry-After", "1")
		return failure(http.StatusForbidden, secondary), true
	case strikes(Limit429):
		c.header.Set("Retry-After", "1")
		return failure(http.StatusTooManyRequests, secondary), true
	case strikes(BareLimit403):
		return failure(http.StatusForbidden, secondary), true
	case strikes(BareLimit429):
		return failure(http.StatusTooManyRequests, secondary), true
	}
	return reply{}, false
}
