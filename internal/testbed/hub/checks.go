package hub

import (
	"cmp"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"
)

// A CheckRun is a check run. Its tags are those of the request that writes it.
type CheckRun struct {
	ID         int64  `json:"-"`
	User       string `json:"-"`
	Name       string
	Commit     string `json:"head_sha"`
	ExternalID string `json:"external_id"`
	DetailsURL string `json:"details_url"`
	Status     string
	Conclusion string
	Output     Output
	Actions    []Button

	started, completed time.Time
}

// Output is what a check run shows.
type Output struct {
	Title, Summary, Text string
	Annotations          []map[string]any
}

// A Button is one of a check run's actions.
type Button struct{ Label, Description, Identifier string }

func (k *CheckRun) problem() string {
	switch {
	case k.Name == "":
		return "name can't be blank"
	case k.Status == "completed" && k.Conclusion == "":
		return "conclusion is required when status is completed"
	case k.Conclusion == "stale":
		return "only GitHub can mark a check run as stale"
	case (k.Output.Title == "") != (k.Output.Summary == ""):
		return "output needs a title and a summary"
	case len(k.Output.Summary) > 65535:
		return "summary exceeds a maximum bytesize of 65535"
	case len(k.Output.Text) > 65535:
		return "text exceeds a maximum bytesize of 65535"
	case len(k.Output.Annotations) > 50:
		return "no more than 50 annotations are allowed"
	case len(k.Actions) > 3:
		return "no more than 3 actions are allowed"
	}
	for _, b := range k.Actions {
		if count := utf8.RuneCountInString; count(b.Label) > 20 || count(b.Identifier) > 20 || count(b.Description) > 40 {
			return "an action's label, identifier or description is too long"
		}
	}
	return ""
}

// write applies the request to k, unless GitHub would refuse it. Fields left
// out keep their values, and annotations pile up.
func (k *CheckRun) write(c *call) (problem string) {
	next := *k
	next.Status, next.Conclusion, next.Actions, next.Output.Annotations = "", "", nil, nil
	c.decode(&next)
	switch {
	case next.Conclusion != "":
		next.Status, next.completed = "completed", now()
	case next.Status == "":
		next.Status, next.Conclusion = k.Status, k.Conclusion
	}
	if next.Actions == nil {
		next.Actions = k.Actions
	}
	if problem = next.problem(); problem == "" {
		next.Output.Annotations = slices.Concat(k.Output.Annotations, next.Output.Annotations)
		*k = next
	}
	return problem
}

func (r *Repo) checkJSON(k *CheckRun) obj {
	pulls := []obj{}
	for _, i := range r.issues {
		if p := i.pull; p != nil && p.from == r && p.head == k.Commit && p.closed.IsZero() {
			repo := obj{"id": r.id, "name": r.Name, "url": r.apiURL()}
			pulls = append(pulls, obj{
				"id": p.id, "number": p.Number, "url": p.apiURL(),
				"head": obj{"ref": p.Branch, "sha": p.head, "repo": repo}, "base": obj{"ref": p.Base, "sha": p.baseSHA, "repo": repo},
			})
		}
	}
	self := fmt.Sprintf("%s/check-runs/%d", r.apiURL(), k.ID)
	return obj{
		"id": k.ID, "node_id": nodeID("CR", k.ID), "name": k.Name, "head_sha": k.Commit, "external_id": k.ExternalID,
		"url": self, "html_url": fmt.Sprintf("%s/runs/%d", r.URL(), k.ID), "details_url": orNull(k.DetailsURL),
		"status": k.Status, "conclusion": orNull(k.Conclusion), "started_at": k.started, "completed_at": orNull(k.completed),
		"check_suite": obj{"id": nameID(k.User + k.Commit)}, "app": r.hub.appJSON(k.User), "pull_requests": pulls,
		"output": obj{
			"title": orNull(k.Output.Title), "summary": orNull(k.Output.Summary), "text": orNull(k.Output.Text),
			"annotations_count": len(k.Output.Annotations), "annotations_url": self + "/annotations",
		},
	}
}

func (r *Repo) announceCheck(k *CheckRun, action, sender string, more obj) Event {
	return r.emit("check_run", action, sender, obj{"check_run": r.checkJSON(k)}.with(more))
}

func createCheck(c *call) reply {
	k := &CheckRun{ID: c.hub.newID(), User: c.token.login, Status: "queued", started: now()}
	if why := k.write(c); why != "" {
		return invalid(why)
	}
	if k.Commit == "" || c.repo.resolve(k.Commit) != k.Commit {
		return invalid("No commit found for SHA: " + k.Commit)
	}
	c.repo.checks = append(c.repo.checks, k)
	c.repo.announceCheck(k, "created", k.User, nil)
	return created(c.repo.checkJSON(k))
}

func (c *call) check() *CheckRun {
	return find(c.repo.checks, func(k *CheckRun) bool { return k.ID == c.id("check_run_id") })
}

func getCheck(c *call) reply {
	if k := c.check(); k != nil {
		return ok(c.repo.checkJSON(k))
	}
	return notFound()
}

func updateCheck(c *call) reply {
	k := c.check()
	if k == nil {
		return notFound()
	}
	if k.User != c.token.login {
		return forbidden()
	}
	was := k.Status
	if why := k.write(c); why != "" {
		return invalid(why)
	}
	if k.Status == "completed" && was != k.Status {
		c.repo.announceCheck(k, "completed", k.User, nil)
	}
	return ok(c.repo.checkJSON(k))
}

// checksOn lists a commit's check runs, newest first: all, or the latest of each App and name.
func (r *Repo) checksOn(commit string, all bool) (list []*CheckRun) {
	for _, k := range slices.Backward(r.checks) {
		if k.Commit == commit && (all || find(list, func(o *CheckRun) bool { return o.Name == k.Name && o.User == k.User }) == nil) {
			list = append(list, k)
		}
	}
	return list
}

func listChecks(c *call) reply {
	commit := c.repo.resolve(c.params["ref"])
	if commit == "" {
		return invalid("No commit found for SHA: " + c.params["ref"])
	}
	list := slices.DeleteFunc(c.repo.checksOn(commit, c.query("filter") == "all"), func(k *CheckRun) bool {
		app := fmt.Sprint(c.hub.appJSON(k.User)["id"])
		return cmp.Or(c.query("check_name"), k.Name) != k.Name || cmp.Or(c.query("status"), k.Status) != k.Status || cmp.Or(c.query("app_id"), app) != app
	})
	return ok(obj{"total_count": len(list), "check_runs": each(paged(c, list), c.repo.checkJSON)})
}
