// Package hub stands in for GitHub, over HTTP and with real git repositories.
//
// It is addressed like an Enterprise Server: web pages and git at URL, REST
// under URL/api/v3 and GraphQL at URL/api/graphql. It is meant to be at least
// as hard to please as the real thing, and to misbehave on request.
//
// Programs use HTTP. People are played from Go:
//
//	h := hub.New(t)
//	h.SetWebhook(app.URL + "/webhook")
//	repo := h.NewRepo("kitchen/recipes", hub.Files{"README.md": "Recipes"})
//	pr := repo.OpenPull(hub.Proposal{Title: "Add soup", Files: hub.Files{"soup.md": "Hot"}})
//	pr.Label(hub.Writer, "gauntlet")
//	reviews := pr.Reviews()
//
// Those methods return no errors: asking for the impossible is a mistake in
// the script, and panics.
package hub

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"time"
)

// The App that every hub starts with, installed on every repository but forks.
const (
	AppID          = 4242
	AppSlug        = "gauntlet-test"
	InstallationID = 9001
	WebhookSecret  = "a made-up webhook secret"
)

// Accounts, named by their role on every repository.
const (
	Admin        = "admin"
	Maintainer   = "maintainer"
	Writer       = "writer"
	HiddenWriter = "hidden-writer" // can write, but is shown as a CONTRIBUTOR
	Triager      = "triager"       // can label, but not write
	Outsider     = "outsider"
	Bot          = AppSlug + "[bot]"
	ActionsBot   = "github-actions[bot]"
	OtherBot     = "other[bot]"
)

// A Hub is one stand-in GitHub. It is safe for concurrent use.
type Hub struct {
	URL string

	dir    string
	server *httptest.Server
	done   chan struct{}

	mu          sync.Mutex
	lastID      int64
	repos       []*Repo
	permissions Permissions
	tokens      map[string]*token
	manifests   map[string]obj
	calls       []Call
	violations  []string
	hooks       webhooks
	faults      faults
}

// Start serves a hub on loopback and keeps its repositories under dir.
func Start(dir string) *Hub {
	h := &Hub{
		dir:         dir,
		done:        make(chan struct{}),
		lastID:      5_000_000_000, // like GitHub's, ids do not fit 32 bits
		permissions: defaultPermissions(),
		tokens:      map[string]*token{},
		manifests:   map[string]obj{},
		faults:      faults{struck: map[Fault]int{}},
	}
	h.server = httptest.NewUnstartedServer(http.HandlerFunc(h.serve))
	h.URL = "http://" + h.server.Listener.Addr().String()
	h.server.Start()
	return h
}

// Close stops the hub and drops the deliveries it has not made.
func (h *Hub) Close() {
	close(h.done)
	h.server.CloseClientConnections()
	h.server.Close()
	h.Settle()
}

// TB is the part of testing.TB that New needs.
type TB interface {
	TempDir() string
	Cleanup(func())
	Logf(format string, args ...any)
	Errorf(format string, args ...any)
}

// New starts a hub that ends with the test, and fails the test if any traffic
// departed from GitHub's REST description.
func New(t TB) *Hub {
	h := Start(t.TempDir())
	if !Validating() {
		t.Logf("hub: GitHub's REST description is absent, so traffic is not validated against it")
	}
	t.Cleanup(func() {
		h.Close()
		for _, v := range h.TakeViolations() {
			t.Errorf("hub: %s", v)
		}
	})
	return h
}

// APIURL is the root of the REST API, without a trailing slash.
func (h *Hub) APIURL() string { return h.URL + apiPrefix }

// GraphQLURL is the GraphQL endpoint.
func (h *Hub) GraphQLURL() string { return h.URL + graphQLPath }

func (h *Hub) serve(w http.ResponseWriter, r *http.Request) {
	switch path := r.URL.Path; {
	case strings.HasPrefix(path, "/api/"):
		h.serveAPI(w, r)
	case gitPath.MatchString(path):
		h.serveGit(w, r)
	case blobPath.MatchString(path):
		h.serveBlob(w, r)
	case strings.HasSuffix(path, "/settings/apps/new"):
		h.serveManifestForm(w, r)
	default:
		http.NotFound(w, r)
	}
}

// lock takes the hub's one lock, for use as: defer h.lock()().
func (h *Hub) lock() (unlock func()) {
	h.mu.Lock()
	return h.mu.Unlock
}

// newID numbers everything from one sequence, so ids also give the order of events.
func (h *Hub) newID() int64 {
	h.lastID++
	return h.lastID
}

// now is as coarse as GitHub's clock.
func now() time.Time { return time.Now().UTC().Truncate(time.Second) }

func check(err error) {
	if err != nil {
		panic(fmt.Errorf("hub: %w", err))
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

// find returns the first item that matches, or nil.
func find[T any](items []*T, match func(*T) bool) *T {
	for _, item := range items {
		if match(item) {
			return item
		}
	}
	return nil
}

// each maps items to a list that is never nil, which JSON would write as null.
func each[T, U any](items []T, f func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}
