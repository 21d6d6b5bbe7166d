package github

import (
	"context"
	"net/http"
	"net/url"
)

// Issue reads an issue, or the conversation of a pull request, as it is now.
func (r *Repo) Issue(ctx context.Context, number int) (Issue, error) {
	issue, err := get[Issue](ctx, r.api, r.path("issues/%d", number))
	return issue, doing(err, "reading #%d", number)
}

// A Listed is an issue or, if Pull is set, a pull request.
type Listed struct {
	Issue
	Pull *struct{} `json:"pull_request"`
}

// Recent lists about most issues and pull requests, open or closed, the last updated first.
func (r *Repo) Recent(ctx context.Context, most int) (all []Listed, err error) {
	err = pages(ctx, r.api, r.path("issues?state=all&sort=updated"), func(page []Listed) bool {
		all = append(all, page...)
		return len(all) < most
	})
	return all, doing(err, "listing the issues")
}

// SetLabel puts a label on an issue or a pull request, or takes it off. Either is harmless to repeat.
func (r *Repo) SetLabel(ctx context.Context, number int, label string, on bool) (err error) {
	if on {
		_, err = r.api.call(repeatable(ctx), http.MethodPost, r.path("issues/%d/labels", number), map[string][]string{"labels": {label}}, nil)
	} else if _, err = r.api.call(repeatable(ctx), http.MethodDelete, r.path("issues/%d/labels/%s", number, url.PathEscape(label)), nil, nil); Status(err) == http.StatusNotFound {
		return nil
	}
	return doing(err, "setting the label %s on #%d", label, number)
}

// Tip returns the newest commit of the default branch, or "" in an empty repository.
func (r *Repo) Tip(ctx context.Context) (string, error) {
	repo, err := get[struct {
		Branch string `json:"default_branch"`
	}](ctx, r.api, "repos/"+r.Owner+"/"+r.Name)
	if err != nil {
		return "", doing(err, "reading the repository")
	}
	ref, _, err := r.api.Git.GetRef(ctx, r.Owner, r.Name, "heads/"+repo.Branch)
	if s := Status(err); s == http.StatusNotFound || s == http.StatusConflict {
		return "", nil
	}
	return ref.GetObject().GetSHA(), doing(err, "reading the branch %s", repo.Branch)
}
