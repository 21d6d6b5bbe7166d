package github

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// An answer is a status, a body, and then pairs of a header's name and value. A status of 0 is a broken connection.
type answer struct {
	status  int
	body    string
	headers []string
}

type script struct {
	answers []answer
	bodies  []string
}

func (s *script) RoundTrip(req *http.Request) (*http.Response, error) {
	a := s.answers[min(len(s.bodies), len(s.answers)-1)]
	var sent []byte
	if req.Body != nil {
		sent, _ = io.ReadAll(req.Body)
	}
	s.bodies = append(s.bodies, string(sent))
	if a.status == 0 {
		return nil, io.ErrUnexpectedEOF
	}
	resp := &http.Response{StatusCode: a.status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(a.body)), Request: req}
	for i := 0; i < len(a.headers); i += 2 {
		resp.Header.Set(a.headers[i], a.headers[i+1])
	}
	return resp, nil
}

// The clock is synctest's, so the waits are exact and cost nothing.
func TestWhatIsRepeatedAndAfterHowLong(t *testing.T) {
	const midnight = 946684800 // where synctest's clock starts
	ok, slowDown := answer{status: 200}, `{"message":"You have exceeded a secondary rate limit."}`
	spent := []string{"X-RateLimit-Remaining", "0", "X-RateLimit-Reset", fmt.Sprint(midnight + 600)}
	plenty := []string{"X-RateLimit-Remaining", "4000", "X-RateLimit-Reset", fmt.Sprint(midnight + 3000)}
	for name, tt := range map[string]struct {
		method  string
		answers []answer
		tries   int
		waited  time.Duration
		status  int
		unsure  bool
	}{
		"403 with Retry-After":      {"POST", []answer{{403, "{}", []string{"Retry-After", "7"}}, ok}, 2, 7 * time.Second, 0, false},
		"429 with Retry-After":      {"POST", []answer{{429, "", []string{"Retry-After", "7"}}, ok}, 2, 7 * time.Second, 0, false},
		"403 with no hint":          {"POST", []answer{{403, slowDown, plenty}, ok}, 2, time.Minute, 0, false},
		"429 with no hint, twice":   {"POST", []answer{{status: 429}, {status: 429}, ok}, 3, 3 * time.Minute, 0, false},
		"the hour's quota is spent": {"GET", []answer{{403, "{}", spent}, ok}, 2, 601 * time.Second, 0, false},
		"submitted too quickly":     {"POST", []answer{{422, `{"errors":["was submitted too quickly"]}`, nil}, ok}, 2, time.Minute, 0, false},
		"a missing permission":      {"POST", []answer{{403, `{"message":"Resource not accessible by integration"}`, plenty}}, 1, 0, 403, false},
		"a read that fails":         {"GET", []answer{{status: 502}, {}, ok}, 3, 750 * time.Millisecond, 0, false},
		"a write that fails":        {"POST", []answer{{status: 502}, ok}, 1, 0, 502, true},
		"a write that is cut off":   {"POST", []answer{{}, ok}, 1, 0, 0, true},
		"a call the server lacks":   {"GET", []answer{{status: 501}, ok}, 1, 0, 501, false},
		"a given token is refused":  {"GET", []answer{{status: 401}, ok}, 1, 0, 401, false},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := &script{answers: tt.answers}
				began := time.Now()
				_, err := scripted(t, s).call(t.Context(), tt.method, "x", "body", nil)
				if waited := time.Since(began); len(s.bodies) != tt.tries || waited != tt.waited || Status(err) != tt.status || Unsure(err) != tt.unsure {
					t.Errorf("%d tries in %v, ending in %v; want %+v", len(s.bodies), waited, err, tt)
				}
				if last := s.bodies[len(s.bodies)-1]; last != "\"body\"\n" {
					t.Errorf("the last try sent %q", last)
				}
			})
		})
	}
}

func scripted(t *testing.T, s *script) client {
	t.Helper()
	c, err := newClient(Host{API: "https://github.invalid"}, patient{s, &tokens{token: "made-up"}})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestALimitThatNeverLiftsEndsTheCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, err := scripted(t, &script{answers: []answer{{status: 429}}}).call(t.Context(), "POST", "x", nil, nil)
		if !errors.As(err, new(*RateLimit)) || Unsure(err) {
			t.Errorf("got %v", err)
		}
	})
}

func TestACallerWithNoTimeToWaitIsToldWhenToAskAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		_, err := scripted(t, &script{answers: []answer{{429, "", []string{"Retry-After", "600"}}}}).call(ctx, "GET", "x", nil, nil)
		if limit, ok := errors.AsType[*RateLimit](err); !ok || time.Until(limit.Until) != 10*time.Minute {
			t.Errorf("got %v", err)
		}
	})
}

func TestTheCallAfterTheLastOfTheQuotaIsStillSent(t *testing.T) {
	reset := fmt.Sprint(time.Now().Add(time.Hour).Unix())
	for _, status := range []int{200, 502} {
		c := scripted(t, &script{answers: []answer{{status, "", []string{"X-RateLimit-Remaining", "0", "X-RateLimit-Reset", reset}}, {status: 200}}})
		_, _ = c.call(t.Context(), "POST", "x", nil, nil)
		if _, err := c.call(t.Context(), "GET", "x", nil, nil); err != nil {
			t.Errorf("after a %d: %v", status, err)
		}
	}
}

func TestARedirectIsFollowedOnlyWithinTheHost(t *testing.T) {
	for place, tries := range map[string]int{"https://github.invalid/renamed": 2, "https://other.invalid/x": 1, "http://github.invalid/x": 1} {
		s := &script{answers: []answer{{301, "", []string{"Location", place}}, {status: 200}}}
		_, err := scripted(t, s).call(t.Context(), "GET", "x", nil, nil)
		if len(s.bodies) != tries || (err == nil) != (tries == 2) {
			t.Errorf("%s: %d requests, ending in %v", place, len(s.bodies), err)
		}
	}
}

func TestATokenIsReplacedHalfwayThroughItsLife(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		minted := 0
		source := &tokens{mint: func(context.Context) (string, time.Time, error) {
			minted++
			return fmt.Sprint(minted), time.Now().Add(time.Hour), nil
		}}
		for _, want := range []string{"1", "1", "2", "2"} {
			if got, err := source.get(t.Context()); got != want || err != nil {
				t.Errorf("at %v: token %s, %v; want %s", time.Now(), got, err, want)
			}
			time.Sleep(20 * time.Minute)
		}
	})
}
