package github

import (
	"context"
	"net/http"
	"time"

	gh "github.com/google/go-github/v62/github"
)

// A Comment is a comment in a conversation or on the diff, or the body of a review.
type Comment struct {
	ID      int64     `json:"id"`
	Author  User      `json:"user"`
	Body    string    `json:"body"`
	URL     string    `json:"html_url"`
	Created time.Time `json:"created_at"`
	// ReplyTo is the first comment of its thread, for a reply on the diff.
	ReplyTo int64 `json:"in_reply_to_id"`
}

// Comments lists the conversation of an issue or a pull request, oldest first.
func (r *Repo) Comments(ctx context.Context, number int) ([]Comment, error) {
	comments, err := list[Comment](ctx, r.api, r.path("issues/%d/comments", number))
	return comments, doing(err, "reading the comments on #%d", number)
}

// Comment adds to the conversation.
func (r *Repo) Comment(ctx context.Context, number int, body string) (Comment, error) {
	made, _, err := r.api.Issues.CreateComment(ctx, r.Owner, r.Name, number, &gh.IssueComment{Body: &body})
	return Comment{
		ID: made.GetID(), Author: User{made.GetUser().GetLogin(), made.GetUser().GetType()},
		Body: body, URL: made.GetHTMLURL(), Created: made.GetCreatedAt().Time,
	}, doing(err, "commenting on #%d", number)
}

// EditComment replaces the text of a comment in a conversation.
func (r *Repo) EditComment(ctx context.Context, id int64, body string) error {
	_, _, err := r.api.Issues.EditComment(repeatable(ctx), r.Owner, r.Name, id, &gh.IssueComment{Body: &body})
	return doing(err, "editing comment %d", id)
}

// React puts a reaction, such as "eyes", on a comment in a conversation or on the diff.
func (r *Repo) React(ctx context.Context, id int64, onDiff bool, reaction string) error {
	create := r.api.Reactions.CreateIssueCommentReaction
	if onDiff {
		create = r.api.Reactions.CreatePullRequestCommentReaction
	}
	_, _, err := create(repeatable(ctx), r.Owner, r.Name, id, reaction)
	return doing(err, "reacting to comment %d", id)
}

// DiffComments lists the comments on a pull request's diff, oldest first.
func (r *Repo) DiffComments(ctx context.Context, number int) ([]Comment, error) {
	comments, err := list[Comment](ctx, r.api, r.path("pulls/%d/comments", number))
	return comments, doing(err, "reading the comments on the diff of #%d", number)
}

// Reply answers in the thread on the diff that begins with the comment thread.
func (r *Repo) Reply(ctx context.Context, number int, thread int64, body string) error {
	_, err := r.api.call(ctx, http.MethodPost, r.path("pulls/%d/comments/%d/replies", number, thread), map[string]string{"body": body}, nil)
	return doing(err, "replying on the diff of #%d", number)
}

// Reviews lists the bodies of a pull request's reviews, oldest first.
func (r *Repo) Reviews(ctx context.Context, number int) ([]Comment, error) {
	reviews, err := list[Comment](ctx, r.api, r.path("pulls/%d/reviews", number))
	return reviews, doing(err, "reading the reviews of #%d", number)
}

// A Review is a review to post. It comments, and neither approves nor blocks.
type Review struct {
	// Commit is "" for the newest.
	Commit string
	Body   string
	Notes  []Note
}

// A Note is a review's comment on the lines Start to Line of a file as the commit has it. Start is 0 for one line.
type Note struct {
	Path        string
	Start, Line int
	Body        string
}

// Review posts a review. One note outside the diff makes GitHub refuse all of it, with 422.
func (r *Repo) Review(ctx context.Context, number int, review Review) error {
	request := &gh.PullRequestReviewRequest{Body: &review.Body, Event: new("COMMENT")}
	if review.Commit != "" {
		request.CommitID = &review.Commit
	}
	for _, n := range review.Notes {
		c := &gh.DraftReviewComment{Path: &n.Path, Body: &n.Body, Line: &n.Line, Side: new("RIGHT")}
		if n.Start != 0 && n.Start != n.Line {
			c.StartLine, c.StartSide = &n.Start, c.Side
		}
		request.Comments = append(request.Comments, c)
	}
	_, _, err := r.api.PullRequests.CreateReview(ctx, r.Owner, r.Name, number, request)
	return doing(err, "reviewing #%d", number)
}
