// Package puppet plays agents from Go, at a fraction of a real CLI's start-up time.
//
// Command is a real `harness: command` agent. It runs in its role's sandbox, sends
// its request through the metering proxy to a Server, and runs the shell script
// that comes back. So a test sees exactly what each agent was given, and decides what it does.
package puppet

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
)

// Command is the agent, and Config the lines of a gauntlet.yml that cast it in every role.
const (
	Command = `(echo '{"request":'; cat; echo '}') | curl -sS -H "x-api-key: $ANTHROPIC_API_KEY" --data-binary @- "$ANTHROPIC_BASE_URL/v1/messages" | cut -d\" -f4 | base64 -d >/tmp/act && sh /tmp/act`
	Config  = "agents:\n  default:\n    harness: command\n    command: |\n      " + Command + "\n"
)

// Key is the made-up key that a Server accepts.
const Key = "made-up-key-for-puppets"

// A Request is what an agent was asked.
type Request struct {
	Role, Piece, Prompt string
	Round               int
	Criteria            []struct{ ID, Text, Method string }
	Images              []struct{ ID, Path, Route, Viewport string }
}

// An Act is what an agent does.
type Act struct {
	// Shell runs first, and must succeed. Then Answer, unless it is nil, is printed as JSON.
	Shell  string
	Answer any
	// Tokens is what the call costs. Zero is 100.
	Tokens int
}

// JSON is an answer, or part of one.
type JSON = map[string]any

// Pass is a critic's answer that passes everything it was asked about.
func (r Request) Pass() JSON { return r.Verdict("pass", "pass") }

// Verdict is a critic's answer that gives every criterion the same status.
func (r Request) Verdict(verdict, status string, findings ...JSON) JSON {
	criteria := []JSON{}
	for _, c := range r.Criteria {
		criteria = append(criteria, JSON{"id": c.ID, "status": status, "evidence": "Read it."})
	}
	return JSON{"verdict": verdict, "criteria": criteria, "findings": append([]JSON{}, findings...)}
}

// A Server stands in for the model. Its URL is the operator's ANTHROPIC_BASE_URL.
type Server struct {
	*httptest.Server
	mu       sync.Mutex
	requests []Request
}

// New starts a server that asks play what each agent does. The context ends when that agent does.
func New(play func(context.Context, Request) Act) *Server {
	s := &Server{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var body struct{ Request Request }
		if r.Header.Get("X-Api-Key") != Key {
			http.Error(w, `{"error":{"message":"invalid x-api-key"}}`, http.StatusUnauthorized)
			return
		}
		if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		s.mu.Lock()
		s.requests = append(s.requests, body.Request)
		s.mu.Unlock()
		act := play(r.Context(), body.Request)
		if act.Tokens == 0 {
			act.Tokens = 100
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"act":%q,"usage":{"input_tokens":%d}}`, base64.StdEncoding.EncodeToString([]byte(act.script())), act.Tokens)
	}))
	return s
}

func (a Act) script() string {
	script := "set -e\n" + a.Shell + "\n"
	if a.Answer == nil {
		return script
	}
	answer, err := json.Marshal(a.Answer)
	if err != nil {
		panic(fmt.Sprintf("a puppet's answer must be JSON: %v", err))
	}
	return script + "printf %s '" + strings.ReplaceAll(string(answer), "'", `'\''`) + "'\n"
}

// Requests returns what agents in role have been asked so far, or all agents if role is "".
func (s *Server) Requests(role string) []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.requests), func(r Request) bool { return role != "" && r.Role != role })
}
