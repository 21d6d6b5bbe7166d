package hub

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"
)

// A Review is a pull request review. A lone comment or reply on the diff
// comes wrapped in one with an empty body, as it does on GitHub.
type Review struct {
	ID                int64
	User, Body, State string
	Commit            string
	Submitted         time.Time
	Comments          []Comment // filled in by Pull.Reviews
}

// A draft is a comment on the diff as a request describes it.
type draft struct {
	Path, Body, Side string
	Line, Position   int
	StartLine        int    `json:"start_line"`
	StartSide        string `json:"start_side"`
}

var draftFields = []string{"path", "body", "line", "side", "start_line", "start_side", "position"}

const foreignCommit = "The commitOID is not part of the pull request"

// place anchors a draft in the diff at commit, or says why GitHub would not.
func (p *Pull) place(d draft, commit string, wholeFile bool) (*Comment, string) {
	f := p.diff(commit).file(d.Path)
	if f == nil {
		return nil, "Path could not be resolved"
	}
	if why := bodyProblem(d.Body); why != "" {
		return nil, why
	}
	c := &Comment{Body: d.Body, Path: d.Path, Commit: commit}
	if wholeFile {
		return c, ""
	}
	if d.Line == 0 && d.Position > 0 && d.Position < len(f.rows) {
		if d.Line, d.Side = f.rows[d.Position].Right, "RIGHT"; d.Line == 0 {
			d.Line, d.Side = f.rows[d.Position].Left, "LEFT"
		}
	}
	c.Side, c.StartLine, c.Line = cmp.Or(d.Side, "RIGHT"), d.StartLine, d.Line
	end := f.index(c.Side, c.Line)
	if end < 0 {
		return nil, "Line could not be resolved"
	}
	if d.StartLine != 0 {
		start := f.index(cmp.Or(d.StartSide, c.Side), d.StartLine)
		if start < 0 || f.rows[start].hunk != f.rows[end].hunk {
			return nil, "Pull request review thread start line must be part of the same hunk as the line."
		}
		if start >= end {
			return nil, "Pull request review thread start line must precede the end line."
		}
	}
	c.Hunk = f.hunkTo(end)
	return c, ""
}

// reviewable returns the commit a request means, if the pull request has it.
func (c *call) reviewable(commit string) (string, bool) {
	head := c.visibleHead()
	commit = cmp.Or(commit, head)
	return commit, slices.ContainsFunc(c.issue.pull.diff(head).commits, func(k Commit) bool { return k.SHA == commit })
}

// submit stores a review with its comments, and returns the last event that causes.
func (p *Pull) submit(r *Review, comments ...*Comment) (e Event) {
	r.ID, r.Submitted, p.updated = p.Repo.hub.newID(), now(), now()
	p.reviews = append(p.reviews, r)
	for _, c := range comments {
		c.User, c.ReviewID = r.User, r.ID
		p.add(c)
	}
	if r.State == "PENDING" {
		return e
	}
	e = p.Repo.emit("pull_request_review", "submitted", r.User, obj{"review": p.reviewJSON(r), "pull_request": p.payload()})
	for _, c := range comments {
		e = c.announce("created", r.User, nil)
	}
	return e
}

func (p *Pull) submitAlone(user string, c *Comment) Event {
	return p.submit(&Review{User: user, State: "COMMENTED", Commit: c.Commit}, c)
}

func (c *Comment) reply(body string) *Comment {
	return &Comment{
		Body: body, InReplyTo: cmp.Or(c.InReplyTo, c.ID),
		Path: c.Path, Side: c.Side, StartLine: c.StartLine, Line: c.Line, Commit: c.Commit, Hunk: c.Hunk, Outdated: c.Outdated,
	}
}

func (p *Pull) reviewJSON(r *Review) obj {
	return obj{
		"id": r.ID, "node_id": nodeID("PRR", r.ID), "body": r.Body, "state": r.State, "commit_id": r.Commit, "submitted_at": r.Submitted,
		"user": p.Repo.hub.userJSON(r.User), "author_association": p.Repo.association(r.User), "pull_request_url": p.apiURL(),
		"html_url": fmt.Sprintf("%s#pullrequestreview-%d", p.URL(), r.ID), "_links": links(p.URL(), "html pull_request"),
	}
}

// problem says why GitHub would refuse a review, whatever its comments, or is "".
func (p *Pull) problem(r *Review) string {
	switch {
	case r.State == "":
		return "Event is not included in the list"
	case tooLong(r.Body), r.Body == "" && (r.State == "COMMENTED" || r.State == "CHANGES_REQUESTED"):
		return bodyProblem(r.Body)
	case r.State == "APPROVED" && r.User == p.author:
		return "Can not approve your own pull request"
	case r.State == "CHANGES_REQUESTED" && r.User == p.author:
		return "Can not request changes on your own pull request"
	case r.State == "APPROVED" && r.User == ActionsBot:
		return "GitHub Actions is not permitted to approve pull requests."
	case find(p.reviews, func(o *Review) bool { return o.User == r.User && o.State == "PENDING" }) != nil:
		return "User can only have one pending review per pull request"
	}
	return ""
}

func createReview(c *call) reply {
	var in struct {
		Event, Body string
		Commit      string `json:"commit_id"`
		Comments    []draft
	}
	var raw struct{ Comments []map[string]json.RawMessage }
	c.decode(&in)
	c.decode(&raw)
	p := c.issue.pull
	commit, known := c.reviewable(in.Commit)
	if !known {
		return invalid(foreignCommit)
	}
	state := map[string]string{"": "PENDING", "COMMENT": "COMMENTED", "APPROVE": "APPROVED", "REQUEST_CHANGES": "CHANGES_REQUESTED"}[in.Event]
	r := &Review{User: c.token.login, Body: in.Body, State: state, Commit: commit}
	if why := p.problem(r); why != "" {
		return invalid(why)
	}
	var comments []*Comment
	for i, d := range in.Comments {
		for field := range raw.Comments[i] {
			if !slices.Contains(draftFields, field) {
				return invalid("Field is not defined on DraftPullRequestReviewComment: " + field)
			}
		}
		m, why := p.place(d, commit, false)
		if why != "" {
			return invalid(why)
		}
		comments = append(comments, m)
	}
	p.submit(r, comments...)
	return ok(p.reviewJSON(r))
}

func listReviews(c *call) reply {
	p := c.issue.pull
	visible := slices.DeleteFunc(slices.Clone(p.reviews), func(r *Review) bool { return r.State == "PENDING" && r.User != c.token.login })
	return ok(each(paged(c, visible), p.reviewJSON))
}

func (c *call) ownReview() *Review {
	return find(c.issue.pull.reviews, func(r *Review) bool { return r.ID == c.id("review_id") && r.User == c.token.login })
}

func updateReview(c *call) reply {
	r := c.ownReview()
	if r == nil {
		return notFound()
	}
	return c.withBody(func(body string) reply {
		r.Body = body
		return ok(c.issue.pull.reviewJSON(r))
	})
}

func deleteReview(c *call) reply {
	p, r := c.issue.pull, c.ownReview()
	if r == nil {
		return notFound()
	}
	if r.State != "PENDING" {
		return invalid("Can not delete a non-pending pull request review")
	}
	p.reviews = slices.DeleteFunc(p.reviews, func(o *Review) bool { return o == r })
	p.comments = slices.DeleteFunc(p.comments, func(m *Comment) bool { return m.ReviewID == r.ID })
	return ok(p.reviewJSON(r))
}

func listReviewComments(c *call) reply {
	return c.commentPage(slices.DeleteFunc(c.issue.commentsOn(true), func(m *Comment) bool {
		return cmp.Or(c.id("review_id"), m.ReviewID) != m.ReviewID
	}))
}

func createReviewComment(c *call) reply {
	var in struct {
		draft
		Commit    string `json:"commit_id"`
		Subject   string `json:"subject_type"`
		InReplyTo int64  `json:"in_reply_to"`
	}
	c.decode(&in)
	if in.InReplyTo != 0 {
		if c.comment = c.repo.comment(in.InReplyTo); c.comment == nil || c.comment.Path == "" {
			return invalid("In reply to is invalid")
		}
		return createReply(c)
	}
	commit, known := c.reviewable(in.Commit)
	if !known {
		return invalid(foreignCommit)
	}
	m, why := c.issue.pull.place(in.draft, commit, in.Subject == "file")
	if why != "" {
		return invalid(why)
	}
	c.issue.pull.submitAlone(c.token.login, m)
	return created(m.json())
}

func createReply(c *call) reply {
	if c.comment.InReplyTo != 0 {
		return invalid("Replies to replies are not supported")
	}
	return c.withBody(func(body string) reply {
		m := c.comment.reply(body)
		c.issue.pull.submitAlone(c.token.login, m)
		return created(m.json())
	})
}
