package hub

import (
	"regexp"
	"slices"
	"strings"
)

var searchTerm = regexp.MustCompile(`(?:(\w+):)?("[^"]*"|\S+)`)

// searchIssues knows words, phrases and the qualifiers in matches. Every term must match.
func searchIssues(c *call) reply {
	terms := searchTerm.FindAllStringSubmatch(c.query("q"), -1)
	if !slices.ContainsFunc(terms, func(t []string) bool {
		return (t[1] == "is" || t[1] == "type") && slices.Contains([]string{"issue", "pr", "pull-request"}, t[2])
	}) {
		return invalid("Query must include 'is:issue' or 'is:pull-request'")
	}
	var hits []*Issue
	for _, r := range c.hub.repos {
		for _, i := range r.issues {
			misses := func(t []string) bool { return !i.matches(t[1], strings.Trim(t[2], `"`)) }
			if c.token.allows(r, readTalk) && !slices.ContainsFunc(terms, misses) {
				hits = append(hits, i)
			}
		}
	}
	items := each(paged(c, hits), func(i *Issue) obj { return i.json().with(obj{"score": 1, "body": i.body}) })
	return ok(obj{"total_count": len(hits), "incomplete_results": false, "search_type": "lexical", "items": items})
}

func (i *Issue) matches(qualifier, value string) bool {
	switch qualifier {
	case "repo":
		return strings.EqualFold(value, i.Repo.FullName())
	case "label":
		return slices.ContainsFunc(i.labels, named(value))
	case "author":
		app, isApp := strings.CutPrefix(value, "app/")
		return value == i.author || isApp && app+"[bot]" == i.author
	case "is", "type", "state":
		if i.pull != nil {
			return value == i.state() || value == "pr" || value == "pull-request"
		}
		return value == i.state() || value == "issue"
	case "in":
		return true
	}
	text := i.title + "\n" + i.body
	for _, c := range i.comments {
		text += "\n" + c.Body
	}
	return strings.Contains(strings.ToLower(text), strings.ToLower(value))
}
