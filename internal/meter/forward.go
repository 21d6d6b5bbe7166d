package meter

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"syscall"

	"github.com/cenkalti/backoff/v5"
	"github.com/tidwall/gjson"
)

// tries rides out about fifteen seconds of a vendor being busy, or as long as its Retry-After asks.
const tries = 8

// client follows no redirect, which would take the key along.
var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// passedOn matches the headers by which an agent picks a version or feature of the API.
var passedOn = regexp.MustCompile(`^(Accept|User-Agent|Originator|X-App|Openai-Beta|Anthropic-(Version|Beta)|X-(Openai|Codex)-.*)$`)

// A rejection is a vendor's answer other than success.
type rejection struct {
	status int
	body   string
}

func (r *rejection) Error() string {
	message := cmp.Or(gjson.Get(r.body, "error.message").String(), r.body)
	return fmt.Sprintf("the model's API answered %d: %.300s", r.status, strings.Join(strings.Fields(message), " "))
}

func (r *rejection) passing() bool {
	return r.status == http.StatusRequestTimeout || r.status == http.StatusTooManyRequests || r.status >= 500
}

// forward sends a request to the vendor, and its answer to the agent as it arrives.
func (c *Call) forward(w http.ResponseWriter, r *http.Request, v Vendor, body []byte) error {
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(c.ctx, cancel)()

	// Retrying here makes every harness equally patient.
	answer, err := backoff.Retry(ctx, func() (*http.Response, error) { return v.send(ctx, r, body) }, backoff.WithMaxTries(tries))
	rejected, _ := errors.AsType[*rejection](err)
	switch {
	case err == nil:
		defer answer.Body.Close()
		kind := answer.Header.Get("Content-Type")
		w.Header().Set("Content-Type", kind)
		c.charge(measure(r.URL.Path, body, io.TeeReader(answer.Body, flusher{w}), strings.HasPrefix(kind, "text/event-stream")))
		return nil
	case ctx.Err() != nil:
		// The vendor may have begun work on a request that was abandoned.
		c.charge(measure(r.URL.Path, body, http.NoBody, false))
		return nil
	case rejected == nil:
		err = fmt.Errorf("reaching the model's API: %w; check %s_BASE_URL", err, v.name)
	case rejected.status == http.StatusUnauthorized || rejected.status == http.StatusForbidden:
		err = fmt.Errorf("%w: check %s_API_KEY (%w)", ErrKey, v.name, rejected)
	case !rejected.passing():
		// The agent may know what to do, as when its conversation has grown too long.
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(rejected.status)
		_, _ = io.WriteString(w, rejected.body)
		return rejected
	}
	refuse(w, http.StatusBadRequest, err)
	c.end(err)
	return err
}

// send makes one attempt. Its errors tell backoff whether, and when, to make another.
func (v Vendor) send(ctx context.Context, r *http.Request, body []byte) (*http.Response, error) {
	out, err := http.NewRequestWithContext(ctx, http.MethodPost, v.address(r), bytes.NewReader(body))
	if err != nil {
		return nil, backoff.Permanent(err)
	}
	for name, values := range r.Header {
		if passedOn.MatchString(name) {
			out.Header[name] = values
		}
	}
	out.Header.Set("Content-Type", "application/json")
	out.Header.Set(v.header, v.scheme+v.key)

	answer, err := client.Do(out)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err // without the address, which may hold a secret
	}
	switch {
	case errors.Is(err, syscall.ECONNREFUSED):
		return nil, backoff.Permanent(err)
	case err != nil || answer.StatusCode == http.StatusOK:
		return answer, err
	}
	defer answer.Body.Close()
	text, _ := io.ReadAll(io.LimitReader(answer.Body, 64<<10)) // the status is the news
	rejected := &rejection{answer.StatusCode, v.hideKey(string(text))}
	if !rejected.passing() {
		return nil, backoff.Permanent(rejected)
	}
	if seconds, err := strconv.Atoi(answer.Header.Get("Retry-After")); err == nil {
		return nil, postponed{rejected, backoff.RetryAfter(seconds)}
	}
	return nil, rejected
}

// postponed is a rejection that also tells backoff how long to wait.
type postponed struct {
	*rejection
	wait error
}

func (p postponed) Unwrap() []error { return []error{p.rejection, p.wait} }

// A flusher passes each write straight on.
type flusher struct{ w http.ResponseWriter }

func (f flusher) Write(p []byte) (int, error) {
	n, err := f.w.Write(p)
	return n, cmp.Or(err, http.NewResponseController(f.w).Flush())
}
