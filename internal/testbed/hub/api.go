package hub

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strconv"
	"strings"
)

const (
	apiPrefix   = "/api/v3"
	graphQLPath = "/api/graphql"
)

// A call is one API request, with the things its path names. Handlers run under the hub's lock.
type call struct {
	*http.Request
	hub    *Hub
	route  *route
	params map[string]string
	body   []byte
	header http.Header // of the reply

	token   *token
	repo    *Repo
	issue   *Issue
	comment *Comment
}

type reply struct {
	status int
	body   any
}

func ok(body any) reply      { return reply{http.StatusOK, body} }
func created(body any) reply { return reply{http.StatusCreated, body} }
func notFound() reply        { return failure(http.StatusNotFound, "Not Found") }
func forbidden() reply {
	return failure(http.StatusForbidden, "Resource not accessible by integration")
}

func failure(status int, message string) reply {
	return reply{status, obj{"message": message, "status": strconv.Itoa(status), "documentation_url": "https://docs.github.com/rest"}}
}

// invalid is GitHub's usual 422, whose errors are strings.
func invalid(why string) reply {
	r := failure(http.StatusUnprocessableEntity, "Unprocessable Entity")
	r.body.(obj)["errors"] = []string{why}
	return r
}

func (h *Hub) serveAPI(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	h.intercept(r)
	c := &call{Request: r, hub: h, body: body, header: http.Header{"Content-Type": {"application/json; charset=utf-8"}}}
	c.route, c.params = match(r.Method, strings.TrimPrefix(r.URL.EscapedPath(), apiPrefix))
	status, answer := c.answer()
	h.validate(c, status, answer)
	h.logCall(r, status)
	maps.Copy(w.Header(), c.header)
	w.WriteHeader(status)
	_, _ = w.Write(answer) // the client may have gone
}

func (c *call) answer() (status int, body []byte) {
	defer c.hub.lock()()
	r, faulted := c.hub.faults.refuse(c)
	if !faulted {
		r = c.dispatch()
	}
	if r.status < 300 && c.Method != http.MethodGet && c.hub.faults.strikes(BadGateway, describe(c.Request)) {
		r = failure(http.StatusBadGateway, "Server Error")
	}
	if r.body == nil {
		return r.status, nil
	}
	return r.status, must(json.Marshal(r.body))
}

// badJSON carries a decoding error from deep in a handler out to dispatch.
type badJSON struct{ error }

func (c *call) decode(into any) {
	if len(c.body) == 0 {
		return
	}
	if err := json.Unmarshal(c.body, into); err != nil {
		panic(badJSON{err})
	}
}

func (c *call) dispatch() (r reply) {
	defer func() {
		switch p := recover().(type) {
		case nil:
		case badJSON:
			r = failure(http.StatusBadRequest, "Problems parsing JSON: "+p.Error())
		default:
			c.hub.violations = append(c.hub.violations, fmt.Sprintf("%s broke the hub: %v", describe(c.Request), p))
			r = failure(http.StatusInternalServerError, "Server Error")
		}
	}()
	if c.route == nil {
		c.hub.violations = append(c.hub.violations, describe(c.Request)+" is not an operation the hub knows")
		return notFound()
	}
	_, secret, _ := strings.Cut(c.Header.Get("Authorization"), " ")
	switch c.route.needs {
	case needsNothing:
	case needsJWT:
		if err := verifyJWT(secret); err != nil {
			return failure(http.StatusUnauthorized, "A JSON web token could not be decoded: "+err.Error())
		}
	default:
		if c.token = c.hub.liveToken(secret, describe(c.Request)); c.token == nil {
			return failure(http.StatusUnauthorized, "Bad credentials")
		}
	}
	if !c.locate() {
		return notFound()
	}
	if c.token != nil && c.repo != nil && !c.token.allows(c.repo, c.needs()) {
		return forbidden()
	}
	return c.route.handle(c)
}

// needs narrows the permissions that issues and pull requests share to the one that applies.
func (c *call) needs() string {
	if c.route.needs == writeTalk && c.issue != nil && c.issue.pull == nil {
		return "issues:write"
	}
	return c.route.needs
}

// locate finds what the path names, and reports whether it all exists.
func (c *call) locate() bool {
	if c.params["repo"] == "" {
		return true
	}
	c.repo = c.hub.repo(c.params["owner"], c.params["repo"])
	if c.repo == nil || c.repo.private && c.token != nil && !c.token.covers(c.repo) {
		return false
	}
	onPull := strings.Contains(c.route.path, "/pulls/")
	if n := cmp.Or(c.id("issue_number"), c.id("pull_number")); n != 0 {
		c.issue = find(c.repo.issues, func(i *Issue) bool { return int64(i.Number) == n })
		if c.issue == nil || onPull && c.issue.pull == nil {
			return false
		}
	}
	if c.params["comment_id"] != "" {
		c.comment = c.repo.comment(c.id("comment_id"))
		if c.comment == nil || onPull != (c.comment.Path != "") {
			return false
		}
		c.issue = c.comment.issue
	}
	return c.issue != nil || !strings.Contains(c.route.path, "_number}")
}

func (c *call) id(param string) int64 {
	n, _ := strconv.ParseInt(c.params[param], 10, 64) // absent is zero
	return n
}

func (c *call) query(name string) string { return c.URL.Query().Get(name) }

func (c *call) queryInt(name string, otherwise int) int {
	if n, err := strconv.Atoi(c.query(name)); err == nil && n > 0 {
		return n
	}
	return otherwise
}

func (c *call) pageSize() int { return min(c.queryInt("per_page", 30), 100) }

// link formats one entry of a Link header: this request with one parameter changed.
func (c *call) link(rel, param string, value any) string {
	query := c.URL.Query()
	query.Set(param, fmt.Sprint(value))
	return fmt.Sprintf(`<%s%s?%s>; rel="%s"`, c.hub.URL, c.URL.EscapedPath(), query.Encode(), rel)
}

// paged returns the page of items that c asks for, and links to the next.
func paged[T any](c *call, items []T) []T {
	size, page := c.pageSize(), c.queryInt("page", 1)
	if last := (len(items) + size - 1) / size; page < last {
		c.header.Set("Link", c.link("next", "page", page+1)+", "+c.link("last", "page", last))
	}
	return items[min((page-1)*size, len(items)):min(page*size, len(items))]
}
