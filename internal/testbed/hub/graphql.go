package hub

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A query is a GraphQL request. The hub has no schema: it recognises review
// threads and resolving them, and answers with every field it knows.
type query struct {
	Query     string
	Variables map[string]any
}

// arg returns the first argument of that name, written in place or as a variable.
func (q query) arg(name string) string {
	m := regexp.MustCompile(`[(,{\s]` + name + `\s*:\s*(\$\w+|"[^"]*"|\d+)`).FindStringSubmatch(q.Query)
	if m == nil {
		return ""
	}
	variable, isVariable := strings.CutPrefix(m[1], "$")
	if !isVariable {
		return strings.Trim(m[1], `"`)
	}
	if n, isNumber := q.Variables[variable].(float64); isNumber {
		return strconv.Itoa(int(n))
	}
	text, _ := q.Variables[variable].(string) // null is ""
	return text
}

// graphError is sent with status 200, like every GraphQL error.
func graphError(kind, message string) reply {
	return ok(obj{"data": nil, "errors": []obj{{"type": kind, "message": message}}})
}

func graphQL(c *call) reply {
	var q query
	c.decode(&q)
	switch {
	case strings.Contains(q.Query, "unresolveReviewThread"):
		return resolveThread(c, q.arg("threadId"), "unresolveReviewThread")
	case strings.Contains(q.Query, "resolveReviewThread"):
		return resolveThread(c, q.arg("threadId"), "resolveReviewThread")
	case strings.Contains(q.Query, "reviewThreads"):
		return listThreads(c, q)
	case strings.Contains(q.Query, "viewer"):
		return ok(obj{"data": obj{"viewer": obj{"login": c.token.login, "databaseId": nameID(c.token.login)}}})
	}
	c.hub.violations = append(c.hub.violations, "the hub does not know this GraphQL query: "+q.Query)
	return graphError("UNKNOWN", "The hub does not know this query")
}

// threads returns the comments on the diff, each first comment with its replies.
func (i *Issue) threads() (threads [][]*Comment) {
	for _, c := range i.commentsOn(true) {
		if at := slices.IndexFunc(threads, func(t []*Comment) bool { return t[0].ID == c.InReplyTo }); at >= 0 {
			threads[at] = append(threads[at], c)
		} else {
			threads = append(threads, []*Comment{c})
		}
	}
	return threads
}

func threadJSON(thread []*Comment) obj {
	first := thread[0]
	return obj{
		"id": nodeID("PRRT", first.ID), "isResolved": first.Resolved, "isOutdated": first.Outdated, "path": first.Path,
		"comments": obj{"nodes": each(thread, func(c *Comment) obj {
			// Unlike REST, GraphQL names a bot without its suffix.
			author := obj{"login": strings.TrimSuffix(c.User, "[bot]"), "__typename": c.issue.Repo.hub.userJSON(c.User)["type"]}
			return obj{"id": nodeID("PRRC", c.ID), "databaseId": c.ID, "fullDatabaseId": strconv.FormatInt(c.ID, 10), "body": c.Body, "author": author}
		})},
	}
}

func listThreads(c *call, q query) reply {
	r := c.hub.repo(q.arg("owner"), q.arg("name"))
	if r == nil || !c.token.allows(r, "pull_requests:read") {
		return graphError("NOT_FOUND", "Could not resolve to a Repository")
	}
	i := find(r.issues, func(i *Issue) bool { return i.pull != nil && strconv.Itoa(i.Number) == q.arg("number") })
	if i == nil {
		return graphError("NOT_FOUND", "Could not resolve to a PullRequest")
	}
	size, err := strconv.Atoi(q.arg("first"))
	if err != nil || size > 100 {
		return graphError("EXCESSIVE_PAGINATION", "A connection needs a `first` of at most 100")
	}
	threads := i.threads()
	from, _ := strconv.Atoi(q.arg("after")) // no cursor is the start
	to := min(from+size, len(threads))
	page := obj{
		"nodes":    each(threads[min(from, to):to], threadJSON),
		"pageInfo": obj{"hasNextPage": to < len(threads), "endCursor": strconv.Itoa(to)},
	}
	return ok(obj{"data": obj{"repository": obj{"pullRequest": obj{"reviewThreads": page}}}})
}

func resolveThread(c *call, id, mutation string) reply {
	number, _ := strconv.ParseInt(strings.TrimPrefix(id, "PRRT_"), 10, 64) // anything else finds no comment
	for _, r := range c.hub.repos {
		first := r.comment(number)
		if first == nil || id != nodeID("PRRT", number) {
			continue
		}
		if !c.token.allows(r, "pull_requests:write") || !c.token.allows(r, "contents:write") {
			return graphError("FORBIDDEN", "Resource not accessible by integration")
		}
		first.Resolved = mutation == "resolveReviewThread"
		return ok(obj{"data": obj{mutation: obj{"thread": threadJSON([]*Comment{first})}}})
	}
	return graphError("NOT_FOUND", "Could not resolve to a node with the global id of '"+id+"'")
}
