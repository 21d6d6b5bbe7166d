package hub

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

// An Issue is an issue, or the conversation of a pull request.
type Issue struct {
	Number int
	Repo   *Repo

	id                  int64
	author, title, body string
	labels              []string
	created, updated    time.Time
	closed              time.Time
	comments            []*Comment // of the conversation and of the diff
	history             []happening
	pull                *Pull
}

// A happening is an entry in the timeline that is not a comment or review.
type happening struct {
	ID          int64
	Kind, Actor string
	Label       string
	Commits     []Commit
	At          time.Time
}

// URL is the web address of the issue or pull request.
func (i *Issue) URL() string {
	if i.pull != nil {
		return fmt.Sprintf("%s/pull/%d", i.Repo.URL(), i.Number)
	}
	return fmt.Sprintf("%s/issues/%d", i.Repo.URL(), i.Number)
}

func (i *Issue) apiURL() string { return fmt.Sprintf("%s/issues/%d", i.Repo.apiURL(), i.Number) }

func (r *Repo) newIssue(author, title, body string) *Issue {
	i := &Issue{Number: len(r.issues) + 1, Repo: r, id: r.hub.newID(), author: author, title: title, body: body, created: now(), updated: now()}
	r.issues = append(r.issues, i)
	return i
}

func (i *Issue) record(h happening) {
	h.ID, h.At, i.updated = i.Repo.hub.newID(), now(), now()
	i.history = append(i.history, h)
}

func (i *Issue) state() string {
	if i.closed.IsZero() {
		return "open"
	}
	return "closed"
}

// common holds the fields that issues and pull requests share.
func (i *Issue) common() obj {
	return obj{
		"id": i.id, "node_id": nodeID("I", i.id), "number": i.Number, "html_url": i.URL(),
		"title": i.title, "body": orNull(i.body), "state": i.state(), "locked": false,
		"user": i.Repo.hub.userJSON(i.author), "author_association": i.Repo.association(i.author),
		"labels": each(i.labels, i.Repo.labelJSON), "assignee": nil, "milestone": nil,
		"comments": len(i.commentsOn(false)), "comments_url": i.apiURL() + "/comments",
		"created_at": i.created, "updated_at": i.updated, "closed_at": orNull(i.closed),
	}
}

func (i *Issue) json() obj {
	o := i.common().with(obj{"url": i.apiURL(), "repository_url": i.Repo.apiURL()}).withURLs(i.apiURL(), "labels events")
	if p := i.pull; p != nil {
		o["pull_request"] = obj{"url": p.apiURL(), "html_url": i.URL(), "merged_at": orNull(p.merged)}.withURLs(i.URL(), "diff patch")
	}
	return o
}

// announce sends a pull_request or issues event.
func (i *Issue) announce(action, sender string, more obj) Event {
	if i.pull == nil {
		return i.Repo.emit("issues", action, sender, obj{"issue": i.json()}.with(more))
	}
	return i.Repo.emit("pull_request", action, sender, obj{"number": i.Number, "pull_request": i.pull.payload()}.with(more))
}

func named(name string) func(string) bool {
	return func(label string) bool { return strings.EqualFold(label, name) }
}

func (i *Issue) label(user, name string) Event {
	if slices.ContainsFunc(i.labels, named(name)) {
		return Event{}
	}
	i.labels = append(i.labels, name)
	return i.labelChanged("labeled", user, name)
}

func (i *Issue) unlabel(user, name string) Event {
	if !slices.ContainsFunc(i.labels, named(name)) {
		return Event{}
	}
	i.labels = slices.DeleteFunc(i.labels, named(name))
	return i.labelChanged("unlabeled", user, name)
}

func (i *Issue) labelChanged(action, user, name string) Event {
	i.record(happening{Kind: action, Actor: user, Label: name})
	return i.announce(action, user, obj{"label": i.Repo.labelJSON(name)})
}

func (i *Issue) setState(user, state string) Event {
	if state == i.state() {
		return Event{}
	}
	action := "reopened"
	if i.closed = (time.Time{}); state == "closed" {
		action, i.closed = "closed", now()
	}
	i.record(happening{Kind: action, Actor: user})
	return i.announce(action, user, nil)
}

// listed returns the issues that a list's query asks for, newest first unless it says otherwise.
func (c *call) listed() []*Issue {
	state := cmp.Or(c.query("state"), "open")
	labels := strings.FieldsFunc(c.query("labels"), func(r rune) bool { return r == ',' })
	list := slices.DeleteFunc(slices.Clone(c.repo.issues), func(i *Issue) bool {
		lacks := func(name string) bool { return !slices.ContainsFunc(i.labels, named(name)) }
		return state != "all" && state != i.state() || slices.ContainsFunc(labels, lacks) || c.before(i.updated) ||
			cmp.Or(c.query("creator"), i.author) != i.author
	})
	if c.query("sort") == "updated" {
		slices.SortStableFunc(list, func(a, b *Issue) int { return a.updated.Compare(b.updated) })
	}
	if c.query("direction") != "asc" {
		slices.Reverse(list)
	}
	return list
}

// before reports whether t is earlier than the query's "since".
func (c *call) before(t time.Time) bool {
	since, err := time.Parse(time.RFC3339, c.query("since"))
	return err == nil && t.Before(since)
}

func listIssues(c *call) reply { return ok(each(paged(c, c.listed()), (*Issue).json)) }
func getIssue(c *call) reply   { return ok(c.issue.json()) }

func createIssue(c *call) reply {
	var in struct {
		Title, Body string
		Labels      []string
	}
	c.decode(&in)
	if in.Title == "" || tooLong(in.Body) {
		return invalid("An issue needs a title, and a body of at most 65536 characters")
	}
	i := c.repo.newIssue(c.token.login, in.Title, in.Body)
	i.announce("opened", c.token.login, nil)
	for _, name := range in.Labels {
		i.label(c.token.login, name)
	}
	return created(i.json())
}

func updateIssue(c *call) reply {
	i := c.issue
	in := struct{ Title, Body, State string }{i.title, i.body, i.state()}
	c.decode(&in)
	i.title, i.body, i.updated = in.Title, in.Body, now()
	i.setState(c.token.login, in.State)
	return ok(i.json())
}

func listIssueEvents(c *call) reply {
	events := slices.DeleteFunc(slices.Clone(c.issue.history), func(h happening) bool { return h.Kind == "committed" })
	return ok(each(paged(c, events), func(h happening) obj {
		o := obj{
			"id": h.ID, "node_id": nodeID("E", h.ID), "url": c.issue.apiURL(), "event": h.Kind, "actor": c.hub.userJSON(h.Actor),
			"created_at": h.At, "commit_id": nil, "commit_url": nil, "performed_via_github_app": c.hub.appJSON(h.Actor),
		}
		if h.Label != "" {
			o["label"] = obj{"name": h.Label, "color": "5319e7"}
		}
		return o
	}))
}

func addLabels(c *call) reply {
	var in struct{ Labels []string }
	if strings.HasPrefix(string(c.body), "[") {
		c.decode(&in.Labels)
	} else {
		c.decode(&in)
	}
	for _, name := range in.Labels {
		c.issue.label(c.token.login, name)
	}
	return ok(each(c.issue.labels, c.repo.labelJSON))
}

func removeLabel(c *call) reply {
	if c.issue.unlabel(c.token.login, c.params["name"]).Name == "" {
		return failure(http.StatusNotFound, "Label does not exist")
	}
	return ok(each(c.issue.labels, c.repo.labelJSON))
}

func createLabel(c *call) reply {
	var in struct{ Name string }
	c.decode(&in)
	if slices.ContainsFunc(c.repo.labels, named(in.Name)) {
		r := failure(http.StatusUnprocessableEntity, "Validation Failed")
		r.body.(obj)["errors"] = []obj{{"resource": "Label", "code": "already_exists", "field": "name"}}
		return r
	}
	c.repo.labels = append(c.repo.labels, in.Name)
	return created(c.repo.labelJSON(in.Name))
}
