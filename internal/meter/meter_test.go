package meter

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"gauntlet/internal/config"
	"gauntlet/internal/run"
)

const realKey = "the-operators-key"

// A rig is a critic's call, which may offer only the tool "read", in front of a vendor of the test's own.
type rig struct {
	*Call
	ctx     context.Context
	reached atomic.Int32
}

func newRig(t *testing.T, limits Limits, vendor http.HandlerFunc) *rig {
	r := new(rig)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		r.reached.Add(1)
		vendor(w, req)
	}))
	t.Cleanup(server.Close)
	op := config.Operator{AnthropicURL: server.URL + "/gateway/", AnthropicKey: realKey, OpenAIURL: server.URL + "/v1", OpenAIKey: realKey}
	r.ctx, r.Call = Open(t.Context(), Terms{
		Role: run.Critic, Vendors: []Vendor{Anthropic(op), OpenAI(op)}, Budget: NewBudget(limits),
		Allows: func(name string) bool { return name == "read" }, Prefix: "shared",
	})
	return r
}

func (r *rig) post(route, body string) *httptest.ResponseRecorder {
	req, w := httptest.NewRequest(http.MethodPost, route, strings.NewReader(body)), httptest.NewRecorder()
	req.Header.Set("Authorization", "Bearer "+r.Key())
	req.Header.Set("Anthropic-Version", "1")
	req.Header.Set("Openai-Project", "another")
	r.ServeHTTP(w, req)
	return w
}

func answers(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

const hundredTokens = `{"usage": {"input_tokens": 90, "output_tokens": 10}}`

func TestTheVendorSeesTheRealKeyAndLittleElse(t *testing.T) {
	t.Parallel()
	r := newRig(t, Limits{}, func(w http.ResponseWriter, req *http.Request) {
		body, _ := io.ReadAll(req.Body)
		h := req.Header.Get
		fmt.Fprintf(w, "%s|%s|%s|%s%s|%s", req.URL, h("X-Api-Key"), h("Authorization"), h("Anthropic-Version"), h("Openai-Project"), body)
	})
	for _, c := range [][3]string{
		{"/v1/messages?beta=true&x=1", `{}`, "/gateway/v1/messages?beta=true|" + realKey + "||1|{}"},
		{"/v1/responses", `{"prompt_cache_key":"mine"}`, "/v1/responses||Bearer " + realKey + `|1|{"prompt_cache_key":"shared"}`},
		{"/v1/chat/completions", `{"stream":true}`, "/v1/chat/completions||Bearer " + realKey + `|1|{"stream":true,"stream_options":{"include_usage":true}}`},
	} {
		if got := r.post(c[0], c[1]).Body.String(); got != c[2] {
			t.Errorf("got  %s\nwant %s", got, c[2])
		}
	}
}

func TestRefusedRequestsNeverReachTheVendor(t *testing.T) {
	t.Parallel()
	r := newRig(t, Limits{}, answers(http.StatusOK, hundredTokens))
	for body, want := range map[string]string{
		`{"tools": [{"name": "read"}, {"name": "Write"}]}`:                                                           "Write",
		`{"tools": [], "tools": [{"name": "Write"}]}`:                                                                "Write",
		`{"tools": [{"type": "function", "function": {"name": "bash"}}]}`:                                            "bash",
		`{"functions": [{"name": "bash"}]}`:                                                                          "bash",
		`{"tools": [{"type": "web_search_20250305", "name": "read"}]}`:                                               "vendor's own tool",
		`{"input": [{"type": "additional_tools", "tools": [{"type": "namespace", "tools": [{"name": "exec"}]}]}]}`:   "exec",
		`{"messages": [{}, {"content": [{}, {"type": "tool_addition", "tool": {"definition": {"name": "Edit"}}}]}]}`: "Edit",
		`{"mcp_servers": [{}]}`:                    "mcp_servers",
		`{"background": true}`:                     "background",
		`{"tools": [`:                              "not a JSON object",
		`"` + strings.Repeat("x", mostBytes) + `"`: "at most 32 MiB",
	} {
		if w := r.post("/v1/responses", body); w.Code != http.StatusBadRequest || !strings.Contains(w.Body.String(), want) {
			t.Errorf("%.80s: got %d %s", body, w.Code, w.Body)
		}
	}
	if w := r.post("/v1/files", `{}`); w.Code != http.StatusNotFound {
		t.Errorf("another route: %d", w.Code)
	}
	req, w := httptest.NewRequest(http.MethodPost, "/v1/messages", strings.NewReader(`{}`)), httptest.NewRecorder()
	req.Header.Set("X-Api-Key", newRig(t, Limits{}, nil).Key())
	if r.ServeHTTP(w, req); w.Code != http.StatusUnauthorized {
		t.Errorf("another call's key: %d", w.Code)
	}
	if w := r.post("/v1/messages", `{"tools": [{"name": "read"}], "background": false}`); w.Code != http.StatusOK {
		t.Errorf("a sound request: %d %s", w.Code, w.Body)
	}
	_, _ = r.Close()
	if w := r.post("/v1/messages", `{}`); w.Code != http.StatusBadRequest || r.reached.Load() != 1 {
		t.Errorf("after the call: %d, and %d requests went out", w.Code, r.reached.Load())
	}
}

func TestVendorErrors(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		status, relayed, requests int
		ends                      bool
	}{
		{http.StatusUnauthorized, http.StatusBadRequest, 1, true},
		{http.StatusTooManyRequests, http.StatusBadRequest, tries, true},
		{http.StatusRequestEntityTooLarge, http.StatusRequestEntityTooLarge, 1, false},
	} {
		r := newRig(t, Limits{}, answers(c.status, `{"error": {"message": "no, `+realKey+`"}}`))
		w := r.post("/v1/messages", `{}`)
		if w.Code != c.relayed || int(r.reached.Load()) != c.requests || (r.ctx.Err() != nil) != c.ends {
			t.Errorf("%d: relayed %d after %d requests; the call's end is %v", c.status, w.Code, r.reached.Load(), context.Cause(r.ctx))
		}
		spend, trouble := r.Close()
		if spend.Tokens() != 0 || errors.Is(trouble, ErrKey) != (c.status == http.StatusUnauthorized) ||
			!strings.Contains(fmt.Sprint(trouble), "no, [key]") || strings.Contains(w.Body.String(), realKey) {
			t.Errorf("%d: spent %+v; %v; the agent read %s", c.status, spend, trouble, w.Body)
		}
	}
}

func TestABusyVendorIsTriedAgain(t *testing.T) {
	t.Parallel()
	var r *rig
	r = newRig(t, Limits{}, func(w http.ResponseWriter, req *http.Request) {
		if r.reached.Load() < 3 {
			answers(529, "")(w, req)
			return
		}
		answers(http.StatusOK, hundredTokens)(w, req)
	})
	w := r.post("/v1/messages", `{}`)
	if spend, trouble := r.Close(); w.Code != http.StatusOK || spend.Tokens() != 100 || trouble != nil {
		t.Errorf("got %d, %+v, %v", w.Code, spend, trouble)
	}
}

func TestARedirectIsNotFollowed(t *testing.T) {
	t.Parallel()
	r := newRig(t, Limits{}, http.RedirectHandler("/elsewhere", http.StatusTemporaryRedirect).ServeHTTP)
	if w := r.post("/v1/messages", `{}`); r.reached.Load() != 1 || w.Header().Get("Location") != "" {
		t.Errorf("%d requests; the agent got %v", r.reached.Load(), w.Header())
	}
}

func TestManyRequestsAtOnceCannotOutrunALimit(t *testing.T) {
	t.Parallel()
	for want, limits := range map[error]Limits{ErrBudget: {Round: 250}, ErrDay: {Daily: 250, Day: DayFile(t.TempDir() + "/day")}} {
		r := newRig(t, limits, answers(http.StatusOK, hundredTokens))
		var requests sync.WaitGroup
		for range 20 {
			requests.Go(func() { r.post("/v1/messages", `{}`) })
		}
		requests.Wait()
		if spend, _ := r.Close(); spend.Tokens() != 300 || !errors.Is(context.Cause(r.ctx), want) {
			t.Errorf("spent %d and ended with %v; want %v", spend.Tokens(), context.Cause(r.ctx), want)
		}
	}
}

func TestAStreamFlowsAndIsPaidForWhenAbandoned(t *testing.T) {
	t.Parallel()
	r := newRig(t, Limits{}, func(w http.ResponseWriter, req *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(flusher{w}, `data: {"message": {"usage": {"input_tokens": 700}}}`+"\n\n")
		<-req.Context().Done()
	})
	proxy := httptest.NewServer(r)
	defer proxy.Close()
	req, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, proxy.URL+"/v1/messages", strings.NewReader(`{}`))
	req.Header.Set("X-Api-Key", r.Key())
	answer, err := proxy.Client().Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer answer.Body.Close()
	if _, err := io.ReadFull(answer.Body, make([]byte, 20)); err != nil {
		t.Fatal(err)
	}
	if spend, _ := r.Close(); spend.Input != 700 {
		t.Errorf("spent %+v", spend)
	}
}
