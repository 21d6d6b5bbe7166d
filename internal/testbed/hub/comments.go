package hub

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// A Comment is part of the conversation or, when it has a Path, sits on the diff.
type Comment struct {
	ID               int64
	User, Body       string
	Created, Updated time.Time
	Reactions        []Reaction

	Path, Side      string
	StartLine, Line int // zero for a comment on the whole file
	Commit, Hunk    string
	ReviewID        int64
	InReplyTo       int64
	Resolved        bool // set on the first comment of a thread
	Outdated        bool // its line has since left the diff

	issue *Issue
}

// A Reaction is an emoji by GitHub's name for it, such as "eyes" or "+1".
type Reaction struct {
	ID            int64
	User, Content string
}

func tooLong(body string) bool { return utf8.RuneCountInString(body) > 65536 }

// bodyProblem says why GitHub would refuse a comment, or is "".
func bodyProblem(body string) string {
	switch {
	case strings.TrimSpace(body) == "":
		return "Body can't be blank"
	case tooLong(body):
		return "Body is too long (maximum is 65536 characters)"
	}
	return ""
}

func (r *Repo) comment(id int64) *Comment {
	for _, i := range r.issues {
		if c := find(i.comments, func(c *Comment) bool { return c.ID == id }); c != nil {
			return c
		}
	}
	return nil
}

func (i *Issue) commentsOn(diff bool) []*Comment {
	return slices.DeleteFunc(slices.Clone(i.comments), func(c *Comment) bool { return (c.Path != "") != diff })
}

func (i *Issue) add(c *Comment) *Comment {
	c.ID, c.issue, c.Created, c.Updated, i.updated = i.Repo.hub.newID(), i, now(), now(), now()
	i.comments = append(i.comments, c)
	return c
}

func (c *Comment) edit(user, body string) Event {
	was := c.Body
	c.Body, c.Updated = body, now()
	return c.announce("edited", user, obj{"changes": obj{"body": obj{"from": was}}})
}

func (c *Comment) remove(user string) Event {
	c.issue.comments = slices.DeleteFunc(c.issue.comments, func(other *Comment) bool { return other == c })
	return c.announce("deleted", user, nil)
}

func (c *Comment) announce(action, sender string, more obj) Event {
	name, payload := "issue_comment", obj{"issue": c.issue.json()}
	if c.Path != "" {
		name, payload = "pull_request_review_comment", obj{"pull_request": c.issue.pull.payload()}
	}
	e := c.issue.Repo.emit(name, action, sender, payload.with(obj{"comment": c.json()}).with(more))
	e.CommentID = c.ID
	return e
}

func (c *Comment) json() obj {
	i, r := c.issue, c.issue.Repo
	o := obj{
		"id": c.ID, "body": c.Body, "user": r.hub.userJSON(c.User), "author_association": r.association(c.User),
		"created_at": c.Created, "updated_at": c.Updated,
	}
	if c.Path == "" {
		return o.with(obj{
			"node_id": nodeID("IC", c.ID), "url": fmt.Sprintf("%s/issues/comments/%d", r.apiURL(), c.ID), "issue_url": i.apiURL(),
			"html_url": fmt.Sprintf("%s#issuecomment-%d", i.URL(), c.ID), "performed_via_github_app": r.hub.appJSON(c.User),
		})
	}
	o.with(obj{
		"node_id": nodeID("PRRC", c.ID), "url": fmt.Sprintf("%s/pulls/comments/%d", r.apiURL(), c.ID), "pull_request_url": i.pull.apiURL(),
		"html_url": fmt.Sprintf("%s#discussion_r%d", i.URL(), c.ID), "_links": links(i.URL(), "self html pull_request"),
		"pull_request_review_id": c.ReviewID, "path": c.Path, "diff_hunk": c.Hunk, "subject_type": "file",
		"commit_id": c.Commit, "original_commit_id": c.Commit, "position": 1, "original_position": 1,
	})
	if c.Line != 0 {
		o.with(obj{"subject_type": "line", "side": c.Side, "original_line": c.Line, "start_line": orNull(c.StartLine)})
	}
	if c.Line != 0 && !c.Outdated {
		o["line"] = c.Line
	}
	if c.InReplyTo != 0 {
		o["in_reply_to_id"] = c.InReplyTo
	}
	return o
}

func (c *call) commentPage(comments []*Comment) reply {
	comments = slices.DeleteFunc(comments, func(m *Comment) bool { return c.before(m.Updated) })
	return ok(each(paged(c, comments), (*Comment).json))
}

func listComments(c *call) reply { return c.commentPage(c.issue.commentsOn(false)) }
func getComment(c *call) reply   { return ok(c.comment.json()) }

// withBody decodes a comment's text and, if GitHub would take it, hands it on.
func (c *call) withBody(use func(body string) reply) reply {
	var in struct{ Body string }
	c.decode(&in)
	if why := bodyProblem(in.Body); why != "" {
		return invalid(why)
	}
	return use(in.Body)
}

func createComment(c *call) reply {
	return c.withBody(func(body string) reply {
		m := c.issue.add(&Comment{User: c.token.login, Body: body})
		m.announce("created", m.User, nil)
		return created(m.json())
	})
}

func updateComment(c *call) reply {
	return c.withBody(func(body string) reply {
		c.comment.edit(c.token.login, body)
		return ok(c.comment.json())
	})
}

func deleteComment(c *call) reply {
	c.comment.remove(c.token.login)
	return reply{status: http.StatusNoContent}
}

var emoji = map[string]string{"+1": "👍", "-1": "👎", "laugh": "😄", "confused": "😕", "heart": "❤️", "hooray": "🎉", "rocket": "🚀", "eyes": "👀"}

func (c *call) reactionJSON(r Reaction) obj {
	return obj{"id": r.ID, "node_id": nodeID("REA", r.ID), "user": c.hub.userJSON(r.User), "content": r.Content, "created_at": c.comment.Created}
}

func listReactions(c *call) reply { return ok(each(paged(c, c.comment.Reactions), c.reactionJSON)) }

func createReaction(c *call) reply {
	var in struct{ Content string }
	c.decode(&in)
	if emoji[in.Content] == "" {
		return invalid("Content is not included in the list")
	}
	for _, r := range c.comment.Reactions {
		if r.User == c.token.login && r.Content == in.Content {
			return ok(c.reactionJSON(r))
		}
	}
	r := Reaction{c.hub.newID(), c.token.login, in.Content}
	c.comment.Reactions = append(c.comment.Reactions, r)
	return created(c.reactionJSON(r))
}
