// Package github is the part of GitHub's API that Gauntlet uses.
//
// An App speaks for the App as a whole, and a Repo for one repository. Both
// wait out rate limits, replace an expired token and repeat a failed read. A
// write that fails is never repeated here, because GitHub may have made it:
// the caller looks first.
//
// Answers are decoded into small structs of our own. go-github's fail on parts
// that we never read, such as a repository's multi-select custom properties.
package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	gh "github.com/google/go-github/v62/github"
)

// A Host is the addresses of one GitHub, each without a final slash.
type Host struct{ Web, API, GraphQL string }

// ParseHost returns the Host whose pages are at address; "" is github.com.
func ParseHost(address string) (Host, error) {
	address = strings.TrimSpace(address)
	if address == "" {
		address = "https://github.com"
	}
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.User != nil || u.Scheme != "https" && u.Scheme != "http" {
		return Host{}, errors.New("the address of GitHub must look like https://github.example.com")
	}
	host := strings.ToLower(u.Host)
	web := u.Scheme + "://" + host
	if site := strings.TrimPrefix(strings.TrimPrefix(host, "www."), "api."); site == "github.com" {
		return Host{"https://github.com", "https://api.github.com", "https://api.github.com/graphql"}, nil
	}
	return Host{web, web + "/api/v3", web + "/api/graphql"}, nil
}

// A client makes calls through one transport.
type client struct{ *gh.Client }

func newClient(host Host, transport http.RoundTripper) (client, error) {
	// WithEnterpriseURLs guesses at the path from the host's name, so the address is set as it is.
	base, err := url.Parse(strings.TrimRight(host.API, "/") + "/")
	if err != nil {
		return client{}, fmt.Errorf("reading the address of GitHub's API: %w", err)
	}
	c := gh.NewClient(&http.Client{Transport: transport, CheckRedirect: stayOnHost})
	c.BaseURL, c.UserAgent = base, "gauntlet"
	return client{c}, nil
}

// stayOnHost follows a renamed repository, and keeps credentials from going anywhere else.
func stayOnHost(req *http.Request, via []*http.Request) error {
	first := via[0]
	if req.URL.Scheme != first.URL.Scheme || req.URL.Host != first.URL.Host || req.Method != first.Method || len(via) > 5 {
		return http.ErrUseLastResponse
	}
	return nil
}

func (c client) call(ctx context.Context, method, path string, body, answer any) (*gh.Response, error) {
	req, err := c.NewRequest(method, path, body)
	if err != nil {
		return nil, err
	}
	return c.Do(ctx, req, answer)
}

func get[T any](ctx context.Context, c client, path string) (T, error) {
	var answer T
	_, err := c.call(ctx, http.MethodGet, path, nil, &answer)
	return answer, err
}

// pages hands each page of a list to more, until that returns false or the list ends.
func pages[P any](ctx context.Context, c client, path string, more func(P) bool) error {
	path, rawQuery, _ := strings.Cut(path, "?")
	query, err := url.ParseQuery(rawQuery)
	if err != nil {
		return err
	}
	query.Set("per_page", "100")
	for {
		var page P
		resp, err := c.call(ctx, http.MethodGet, path+"?"+query.Encode(), nil, &page)
		switch {
		case err != nil || !more(page):
			return err
		case resp.Cursor != "":
			query.Set("cursor", resp.Cursor)
		case resp.NextPage != 0:
			query.Set("page", fmt.Sprint(resp.NextPage))
		default:
			return nil
		}
	}
}

func list[T any](ctx context.Context, c client, path string) ([]T, error) {
	var all []T
	err := pages(ctx, c, path, func(page []T) bool {
		all = append(all, page...)
		return true
	})
	return all, err
}

// Status returns the HTTP status with which GitHub turned a call down, and 0 for any other error.
func Status(err error) int {
	if refusal, ok := errors.AsType[*gh.ErrorResponse](err); ok {
		return refusal.Response.StatusCode
	}
	return 0
}

// Refused reports whether GitHub turned a call down for good: it is wrong, it is not allowed, or this server lacks it.
// A 401 says nothing of the call, only of the token, and the next token may do.
func Refused(err error) bool {
	status := Status(err)
	return status/100 == 4 && status != http.StatusUnauthorized || status == http.StatusNotImplemented
}

// Unsure reports whether a write that ended in err may have been made all the same.
func Unsure(err error) bool {
	return err != nil && !errors.As(err, new(*RateLimit)) && !Refused(err) && Status(err) != http.StatusUnauthorized
}

// doing says what was being done when err, if there is one, happened.
func doing(err error, format string, args ...any) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", fmt.Sprintf(format, args...), err)
}
