package hub

import (
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
)

// A Call is one request to the API or to git.
type Call struct {
	Request string // such as "GET /api/v3/repos/o/r/pulls/1"
	Status  int
}

func (h *Hub) logCall(r *http.Request, status int) {
	defer h.lock()()
	h.calls = append(h.calls, Call{describe(r), status})
}

// Calls lists the requests that match a regular expression, such as "^POST /api/".
func (h *Hub) Calls(where string) []Call {
	pattern := regexp.MustCompile(where)
	defer h.lock()()
	return slices.DeleteFunc(slices.Clone(h.calls), func(c Call) bool { return !pattern.MatchString(c.Request) })
}

// Issues lists the repository's issues and pull requests, oldest first.
func (r *Repo) Issues() []*Issue {
	defer r.hub.lock()()
	return slices.Clone(r.issues)
}

// Text returns the title and the body.
func (i *Issue) Text() (title, body string) {
	defer i.Repo.hub.lock()()
	return i.title, i.body
}

// State is "open" or "closed".
func (i *Issue) State() string {
	defer i.Repo.hub.lock()()
	return i.state()
}

// Labels lists the labels.
func (i *Issue) Labels() []string {
	defer i.Repo.hub.lock()()
	return slices.Clone(i.labels)
}

func value[T any](p *T) T { return *p }

// Comments returns a copy of the conversation, oldest first.
func (i *Issue) Comments() []Comment {
	defer i.Repo.hub.lock()()
	return each(i.commentsOn(false), value)
}

// ReviewComments returns a copy of the comments on the diff, oldest first.
func (p *Pull) ReviewComments() []Comment {
	defer p.Repo.hub.lock()()
	return each(p.commentsOn(true), value)
}

// Reviews returns a copy of the reviews, oldest first.
func (p *Pull) Reviews() []Review {
	defer p.Repo.hub.lock()()
	return each(p.reviews, func(r *Review) Review {
		review := *r
		for _, c := range p.comments {
			if c.ReviewID == r.ID {
				review.Comments = append(review.Comments, *c)
			}
		}
		return review
	})
}

// checks are those of every commit that the pull request has had.
func (p *Pull) checks() []*CheckRun {
	had := map[string]bool{}
	for _, h := range p.history {
		for _, k := range h.Commits {
			had[k.SHA] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(p.Repo.checks), func(k *CheckRun) bool { return !had[k.Commit] })
}

// CheckRuns returns a copy of the check runs on any commit the pull request has had, oldest first.
func (p *Pull) CheckRuns() []CheckRun {
	defer p.Repo.hub.lock()()
	return each(p.checks(), value)
}

// Head is the pull request's newest commit.
func (p *Pull) Head() string {
	defer p.Repo.hub.lock()()
	return p.head
}

// Commits lists the pull request's commits, oldest first.
func (p *Pull) Commits() []Commit {
	defer p.Repo.hub.lock()()
	return slices.Clone(p.diff(p.head).commits)
}

// JSON holds the reviews, review_comments, comments and check_runs, each a list in GitHub's REST shape.
func (p *Pull) JSON() []byte {
	defer p.Repo.hub.lock()()
	return must(json.MarshalIndent(obj{
		"reviews":         each(p.reviews, p.reviewJSON),
		"review_comments": each(p.commentsOn(true), (*Comment).json),
		"comments":        each(p.commentsOn(false), (*Comment).json),
		"check_runs":      each(p.checks(), p.Repo.checkJSON),
	}, "", "  "))
}
