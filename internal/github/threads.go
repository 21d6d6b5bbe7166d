package github

import (
	"context"
	"errors"
	"net/http"
)

// A Thread is a discussion on the diff.
type Thread struct {
	ID       string
	Resolved bool
	// First is the ID of the comment that begins it.
	First int64
}

const threadsQuery = `query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      reviewThreads(first: 100, after: $after) {
        pageInfo { hasNextPage endCursor }
        nodes { id isResolved comments(first: 1) { nodes { fullDatabaseId } } }
      }
    }
  }
}`

type threadPage struct {
	PageInfo struct {
		HasNextPage bool
		EndCursor   string
	}
	Nodes []struct {
		ID         string
		IsResolved bool
		Comments   struct {
			Nodes []struct {
				ID int64 `json:"fullDatabaseId,string"`
			}
		}
	}
}

// Threads lists the threads on a pull request's diff.
func (r *Repo) Threads(ctx context.Context, number int) ([]Thread, error) {
	var threads []Thread
	variables := map[string]any{"owner": r.Owner, "name": r.Name, "number": number}
	for {
		var data struct {
			Repository struct {
				PullRequest struct{ ReviewThreads threadPage }
			}
		}
		if err := r.graphQL(ctx, threadsQuery, variables, &data); err != nil {
			return nil, doing(err, "reading the threads of #%d", number)
		}
		page := data.Repository.PullRequest.ReviewThreads
		for _, t := range page.Nodes {
			if len(t.Comments.Nodes) > 0 {
				threads = append(threads, Thread{t.ID, t.IsResolved, t.Comments.Nodes[0].ID})
			}
		}
		if !page.PageInfo.HasNextPage {
			return threads, nil
		}
		variables["after"] = page.PageInfo.EndCursor
	}
}

// Resolve marks a thread as resolved.
func (r *Repo) Resolve(ctx context.Context, thread string) error {
	const mutation = `mutation($threadId: ID!) { resolveReviewThread(input: {threadId: $threadId}) { thread { id } } }`
	return doing(r.graphQL(ctx, mutation, map[string]any{"threadId": thread}, nil), "resolving a thread")
}

// graphQL makes a call that is harmless to repeat. GitHub reports its failures with a status of 200.
func (r *Repo) graphQL(ctx context.Context, query string, variables map[string]any, data any) error {
	answer := struct {
		Data   any
		Errors []struct{ Message string }
	}{Data: data}
	_, err := r.api.call(repeatable(ctx), http.MethodPost, r.host.GraphQL, map[string]any{"query": query, "variables": variables}, &answer)
	if err == nil && len(answer.Errors) > 0 {
		return errors.New(answer.Errors[0].Message)
	}
	return err
}
