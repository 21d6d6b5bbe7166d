package github

import (
	"context"
	"net/http"
	"net/url"

	gh "github.com/google/go-github/v62/github"
)

// A Check is a check run.
type Check struct {
	// ID is 0 until GitHub has it. Key is the caller's own name for it.
	ID     int64
	Key    string
	Name   string
	Commit string
	// Conclusion, such as "success", is "" while the check is in progress.
	Conclusion     string
	Title, Summary string
	// Buttons are shown once there is a conclusion. GitHub does not list them back.
	Buttons []Button
}

// A Button is one of a check run's actions. Its ID comes back in a webhook when someone presses it.
type Button struct{ ID, Label, Description string }

// Checks lists our own check runs of one name on a commit. There are none where GitHub will not list them.
func (r *Repo) Checks(ctx context.Context, commit, name string) ([]Check, error) {
	var checks []Check
	path := r.path("commits/%s/check-runs?filter=all&check_name=%s", commit, url.QueryEscape(name))
	err := pages(ctx, r.api, path, func(page gh.ListCheckRunsResults) bool {
		for _, c := range page.CheckRuns {
			if c.GetApp().GetSlug()+"[bot]" == r.Login {
				checks = append(checks, Check{
					ID: c.GetID(), Key: c.GetExternalID(), Name: name, Commit: commit,
					Conclusion: c.GetConclusion(), Title: c.GetOutput().GetTitle(), Summary: c.GetOutput().GetSummary(),
				})
			}
		}
		return true
	})
	if Refused(err) {
		return nil, nil
	}
	return checks, doing(err, "reading the check runs of %.7s", commit)
}

// SetCheck creates c or, if it has an ID, updates it. It returns the ID.
func (r *Repo) SetCheck(ctx context.Context, c Check) (id int64, err error) {
	status, output := "in_progress", &gh.CheckRunOutput{Title: &c.Title, Summary: &c.Summary}
	var conclusion *string
	if c.Conclusion != "" {
		status, conclusion = "completed", &c.Conclusion
	}
	actions := []*gh.CheckRunAction{}
	for _, b := range c.Buttons {
		actions = append(actions, &gh.CheckRunAction{Identifier: b.ID, Label: b.Label, Description: b.Description})
	}
	if c.ID == 0 {
		var made *gh.CheckRun
		made, _, err = r.api.Checks.CreateCheckRun(ctx, r.Owner, r.Name, gh.CreateCheckRunOptions{
			Name: c.Name, HeadSHA: c.Commit, ExternalID: &c.Key, Status: &status, Conclusion: conclusion, Output: output, Actions: actions,
		})
		c.ID = made.GetID()
	} else {
		// go-github leaves an empty list of buttons out, and the old ones would stay.
		update := struct {
			gh.UpdateCheckRunOptions
			Actions []*gh.CheckRunAction `json:"actions"`
		}{gh.UpdateCheckRunOptions{Name: c.Name, ExternalID: &c.Key, Status: &status, Conclusion: conclusion, Output: output}, actions}
		_, err = r.api.call(repeatable(ctx), http.MethodPatch, r.path("check-runs/%d", c.ID), update, nil)
	}
	return c.ID, doing(err, "writing the check run on %.7s", c.Commit)
}
