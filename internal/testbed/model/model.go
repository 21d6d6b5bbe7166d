// Package model is a scripted stand-in for the vendors' APIs, for the real agent CLIs to talk to.
//
// A [Script] sees each request and lists the steps of that agent's whole
// conversation. The server plays the step whose turn it is:
//
//	server := model.Start(func(r model.Request) []model.Step {
//		if r.Role == run.Builder {
//			return []model.Step{model.Shell("echo fixed >app.css"), model.Answer(agent.Work{Outcome: "changed"})}
//		}
//		return []model.Step{model.Answer(agent.Critique{Verdict: "pass"})}
//	})
//	defer server.Close()
//
// It proves mechanics, and never judgement.
package model

import (
	"crypto/sha256"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"time"

	"gauntlet/internal/config"
)

// Key is the only key that the server accepts, for either vendor.
const Key = "scripted-model-key"

// A Script returns a conversation's steps. The last is repeated if the agent goes on. It is called concurrently.
type Script func(Request) []Step

// A Server plays a script on loopback.
type Server struct {
	// URL has no path. OpenAI's clients want "/v1" after it.
	URL string

	script Script
	server *httptest.Server

	mu       sync.Mutex
	requests []Request
	prefixes map[[sha256.Size]byte]bool
}

// Start starts a server, which the caller must close.
func Start(script Script) *Server {
	s := &Server{script: script, prefixes: map[[sha256.Size]byte]bool{}}
	mux := http.NewServeMux()
	for route, dialect := range dialects {
		mux.HandleFunc("POST "+route, func(w http.ResponseWriter, r *http.Request) { s.serve(w, r, dialect) })
	}
	s.server = httptest.NewServer(mux)
	s.URL = s.server.URL
	return s
}

// Close stops the server, and cuts short any step that is waiting.
func (s *Server) Close() {
	s.server.CloseClientConnections()
	s.server.Close()
}

// Env returns the operator's variables that lead Gauntlet to this server.
func (s *Server) Env() []string {
	return []string{"ANTHROPIC_BASE_URL=" + s.URL, "ANTHROPIC_API_KEY=" + Key, "OPENAI_BASE_URL=" + s.URL + "/v1", "OPENAI_API_KEY=" + Key}
}

// Operator returns the settings that [Server.Env] gives.
func (s *Server) Operator() config.Operator {
	op, _ := config.FromEnv(s.Env()) // any text is a valid key or address
	return op
}

// Requests returns every request that had the right key, in order of arrival.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request, speak dialect) {
	if r.Header.Get("X-Api-Key") != Key && r.Header.Get("Authorization") != "Bearer "+Key {
		fail(w, http.StatusUnauthorized, "invalid API key")
		return
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	request, id := s.record(parse(r.URL.Path, body))
	steps := s.script(request)
	if len(steps) == 0 {
		fail(w, http.StatusBadRequest, "the script has no step for this "+string(request.Role))
		return
	}
	step := steps[min(request.Turn, len(steps)-1)]
	select {
	case <-time.After(step.delay):
	case <-r.Context().Done():
		return
	}
	if step.status != 0 {
		fail(w, step.status, step.text)
		return
	}
	newReply(id, request, step.act(request)).send(w, speak)
}

// record notes a request, and how much of it a vendor's cache could have held.
func (s *Server) record(r Request) (_ Request, id int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	prefix := sha256.Sum256([]byte(r.Model))
	for _, part := range r.parts {
		prefix = sha256.Sum256(append(prefix[:], part...))
		if r.TextBytes += len(part); s.prefixes[prefix] {
			r.CachedBytes = r.TextBytes
		}
		s.prefixes[prefix] = true
	}
	r.parts = nil
	s.requests = append(s.requests, r)
	return r, len(s.requests)
}

func fail(w http.ResponseWriter, status int, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Retry-After", "0")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, encode(object{"type": "error", "error": object{"type": "api_error", "message": message}}))
}
