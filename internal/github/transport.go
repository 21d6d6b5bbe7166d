package github

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"time"

	"gauntlet/internal/wait"
)

// A RateLimit is a call that GitHub refused for its rate, when the caller has no time to wait or every wait was in vain.
type RateLimit struct {
	// Until is when GitHub says to ask again.
	Until time.Time
}

func (*RateLimit) Error() string { return "GitHub's rate limit has not lifted" }

const (
	maxTries   = 6
	tryTimeout = time.Minute
	firstPause = 250 * time.Millisecond
	maxWait    = time.Hour + time.Minute // the longest limit is by the hour
)

// patient is a transport that repeats what is safe to repeat: a read that
// failed, and any call that GitHub refused for its rate or its token.
type patient struct {
	next http.RoundTripper
	// tokens is nil where next does the signing, or none is needed.
	tokens *tokens
}

type repeatableKey struct{}

// repeatable marks the calls made under ctx as harmless to make twice, whatever their method.
func repeatable(ctx context.Context) context.Context {
	return context.WithValue(ctx, repeatableKey{}, true)
}

type allowedKey struct{}

// While returns a context whose calls are sent only if allowed, asked just before each try, returns nil. A nil allowed always does.
func While(ctx context.Context, allowed func() error) context.Context {
	return context.WithValue(ctx, allowedKey{}, allowed)
}

func (p patient) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx := req.Context()
	harmless := req.Method == http.MethodGet || ctx.Value(repeatableKey{}) != nil
	renewed := false
	for try := 0; ; try++ {
		token, err := p.tokens.get(ctx)
		if allowed, _ := ctx.Value(allowedKey{}).(func() error); err == nil && allowed != nil {
			err = allowed()
		}
		if err != nil {
			return nil, err
		}
		resp, body, err := p.send(req, token)
		last := try == maxTries-1
		var pause time.Duration
		switch {
		case err != nil || resp.StatusCode >= 500 && resp.StatusCode != http.StatusNotImplemented:
			if !harmless || last {
				return withoutQuota(resp), err
			}
			pause = firstPause << try
		case limited(resp, body):
			pause = min(limitWait(resp.Header, try), maxWait)
			if deadline, hurried := ctx.Deadline(); last || hurried && time.Until(deadline) < pause {
				return nil, &RateLimit{time.Now().Add(pause)}
			}
		case resp.StatusCode == http.StatusUnauthorized && !renewed && !last && p.tokens.discard(token):
			renewed = true
		default:
			return withoutQuota(resp), nil
		}
		if err := wait.For(ctx, pause); err != nil {
			return nil, err
		}
	}
}

// withoutQuota hides that no calls remain, or go-github would refuse the next one itself instead of letting it wait here.
func withoutQuota(resp *http.Response) *http.Response {
	if resp != nil {
		resp.Header.Del("X-RateLimit-Remaining")
		resp.Header.Del("X-RateLimit-Reset")
	}
	return resp
}

// send makes one try and reads all of its answer, so that one cut short counts as a failure.
func (p patient) send(req *http.Request, token string) (resp *http.Response, body []byte, err error) {
	ctx, cancel := context.WithTimeout(req.Context(), tryTimeout)
	defer cancel()
	req = req.Clone(ctx)
	if req.GetBody != nil {
		if req.Body, err = req.GetBody(); err != nil {
			return nil, nil, err
		}
	}
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	if resp, err = p.next.RoundTrip(req); err != nil {
		return nil, nil, err
	}
	body, err = io.ReadAll(resp.Body)
	if err = errors.Join(err, resp.Body.Close()); err != nil {
		return nil, nil, err
	}
	resp.Body = io.NopCloser(bytes.NewReader(body))
	return resp, body, nil
}

var limitWords = regexp.MustCompile(`(?i)rate.limit|abuse`)

// limited tells a rate limit from a missing permission, which is a 403 too.
func limited(resp *http.Response, body []byte) bool {
	switch resp.StatusCode {
	case http.StatusTooManyRequests:
		return true
	case http.StatusForbidden:
		return resp.Header.Get("Retry-After") != "" || resp.Header.Get("X-RateLimit-Remaining") == "0" || limitWords.Match(body)
	case http.StatusUnprocessableEntity:
		return bytes.Contains(body, []byte("submitted too quickly"))
	}
	return false
}

// limitWait is how long GitHub asks a client to wait after a rate limit.
func limitWait(h http.Header, try int) time.Duration {
	if seconds, err := strconv.Atoi(h.Get("Retry-After")); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if reset, err := strconv.ParseInt(h.Get("X-RateLimit-Reset"), 10, 64); err == nil && h.Get("X-RateLimit-Remaining") == "0" {
		return max(time.Until(time.Unix(reset, 0)), 0) + time.Second
	}
	return time.Minute << try
}
