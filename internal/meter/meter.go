// Package meter is the proxy between agents and models. It holds the keys and counts the tokens.
//
// Each agent call gets its own [Call]: an HTTP handler, served on that
// sandbox's loopback, with a made-up key that is worth nothing anywhere else.
// A request is forwarded only if it is for a model's route, offers no tool that
// the role may not have, and the round's [Budget] can still pay. What the vendor
// says it used is charged before the call's next request is looked at.
package meter

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"gauntlet/internal/run"
)

// mostBytes bounds a request, and an answer or one event of it. It is Anthropic's limit for a request.
const mostBytes = 32 << 20

// Terms say what one agent call may do.
type Terms struct {
	Role    run.Role
	Vendors []Vendor
	Budget  *Budget
	// Allows reports whether a request may offer the model the tool called name.
	// Tools that run at the vendor, such as web search, are never allowed.
	Allows func(name string) bool
	// Prefix is the same for calls whose prompts start alike, so that OpenAI sends them to one cache.
	Prefix string
}

// A Call meters one agent's requests.
type Call struct {
	terms Terms
	key   string
	ctx   context.Context
	end   context.CancelCauseFunc

	// turn admits one request at a time, so that many at once cannot outrun the budget. It guards the rest.
	turn    sync.Mutex
	spend   run.Spend
	trouble error
}

// Open starts a call. The agent should run under the returned context, which
// ends as soon as the call cannot succeed. Its cause is then [ErrKey],
// [ErrBudget], [ErrDay], or says that the vendor is not answering.
func Open(ctx context.Context, terms Terms) (context.Context, *Call) {
	c := &Call{terms: terms, key: "gauntlet-" + rand.Text(), spend: run.Spend{Role: terms.Role}}
	c.ctx, c.end = context.WithCancelCause(ctx)
	return c.ctx, c
}

// Key returns the key that the agent must send.
func (c *Call) Key() string { return c.key }

// Close ends the call and returns what it spent. If the last request was
// turned down, here or by the vendor, trouble says why.
func (c *Call) Close() (spend run.Spend, trouble error) {
	c.end(nil)
	c.turn.Lock()
	defer c.turn.Unlock()
	return c.spend, c.trouble
}

func (c *Call) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("X-Api-Key") != c.key && r.Header.Get("Authorization") != "Bearer "+c.key {
		refuse(w, http.StatusUnauthorized, errors.New("this is not the key that the call was given"))
		return
	}
	i := slices.IndexFunc(c.terms.Vendors, func(v Vendor) bool { return v.routes[r.URL.Path] != "" })
	if i < 0 || r.Method != http.MethodPost {
		refuse(w, http.StatusNotFound, fmt.Errorf("%s %s is not forwarded", r.Method, r.URL.Path))
		return
	}
	c.turn.Lock()
	defer c.turn.Unlock()
	vendor := c.terms.Vendors[i]
	body, err := c.admit(w, r, vendor)
	if err != nil {
		c.trouble = err
		// Agents give up at once on a 400, and retry most other statuses for minutes.
		refuse(w, http.StatusBadRequest, err)
		return
	}
	c.trouble = c.forward(w, r, vendor, body)
}

// admit returns the body to send on, or the reason not to.
func (c *Call) admit(w http.ResponseWriter, r *http.Request, vendor Vendor) ([]byte, error) {
	if err := errors.Join(context.Cause(c.ctx), vendor.Ready()); err != nil {
		return nil, err
	}
	if err := c.terms.Budget.Check(c.terms.Role); err != nil {
		c.end(err)
		return nil, err
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, mostBytes))
	if err != nil {
		return nil, fmt.Errorf("reading a request of at most %d MiB: %w", mostBytes>>20, err)
	}
	if err := c.terms.inspect(body); err != nil {
		return nil, err
	}
	return c.terms.amend(r.URL.Path, body)
}

// charge records what one request used.
func (c *Call) charge(used run.Spend) {
	before := c.spend.Tokens()
	c.spend = c.spend.Add(used)
	if err := c.terms.Budget.charge(c.terms.Role, c.spend.Tokens()-before); err != nil {
		c.end(err)
	}
}

// refuse answers in a shape that both vendors' clients can read.
func refuse(w http.ResponseWriter, status int, reason error) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Should-Retry", "false")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(map[string]any{
		"type":  "error",
		"error": map[string]string{"type": "invalid_request_error", "message": "Gauntlet: " + strings.TrimSpace(reason.Error())},
	})
}
