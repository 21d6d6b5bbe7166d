package github

import (
	"context"
	"slices"
	"strings"
	"time"

	gh "github.com/google/go-github/v62/github"
)

// An Issue is an issue, or the conversation of a pull request.
type Issue struct {
	Number int     `json:"number"`
	Title  string  `json:"title"`
	Body   string  `json:"body"`
	State  string  `json:"state"`
	URL    string  `json:"html_url"`
	Labels []Label `json:"labels"`
}

// A Label is a label.
type Label struct {
	Name string `json:"name"`
}

// Open reports whether i is neither closed nor merged.
func (i Issue) Open() bool { return i.State == "open" }

// Has reports whether i has the label, in any letter case.
func (i Issue) Has(label string) bool {
	return slices.ContainsFunc(i.Labels, func(l Label) bool { return strings.EqualFold(l.Name, label) })
}

// A Pull is a pull request. Head.SHA can lag a push by some seconds.
type Pull struct {
	Issue
	Head End `json:"head"`
	Base End `json:"base"`
}

// An End is the head or the base of a pull request. Its Repo is zero if that was deleted.
type End struct {
	Ref  string `json:"ref"`
	SHA  string `json:"sha"`
	Repo struct {
		Name   string       `json:"full_name"`
		Pushed gh.Timestamp `json:"pushed_at"`
	} `json:"repo"`
}

// Fork reports whether the head is in another repository.
func (p Pull) Fork() bool { return !strings.EqualFold(p.Head.Repo.Name, p.Base.Repo.Name) }

// Pull reads a pull request as it is now.
func (r *Repo) Pull(ctx context.Context, number int) (Pull, error) {
	pull, err := get[Pull](ctx, r.api, r.path("pulls/%d", number))
	return pull, doing(err, "reading pull request #%d", number)
}

// A Change is an entry in the history of an issue, such as "labeled" or "closed".
type Change struct {
	ID    int64     `json:"id"`
	Event string    `json:"event"`
	Actor User      `json:"actor"`
	Label Label     `json:"label"`
	At    time.Time `json:"created_at"`
}

// History lists what has happened to an issue or a pull request, oldest first.
func (r *Repo) History(ctx context.Context, number int) ([]Change, error) {
	changes, err := list[Change](ctx, r.api, r.path("issues/%d/events", number))
	return changes, doing(err, "reading the history of #%d", number)
}
