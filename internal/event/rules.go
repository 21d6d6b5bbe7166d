package event

import (
	"context"
	"fmt"

	"gauntlet/internal/loop"
	"gauntlet/internal/run"
)

// barriers are the rules that let no new commit be pushed to a branch, and what each says.
var barriers = map[string]string{
	"update":                 "restricts updates to",
	"pull_request":           "requires a pull request for every change to",
	"merge_queue":            "requires the merge queue for every change to",
	"required_status_checks": "requires checks to pass before a push to",
	"required_deployments":   "requires a deployment before a push to",
}

// rules finds out whether work could land on branch, and whether it has to be signed. GitHub lists
// a rule whether or not we may bypass it, so builders' branches are left to the loop's trial push.
func (j *job) rules(ctx context.Context, branch string) (loop.Signer, error) {
	rules, err := j.Repo.Rules(ctx, branch)
	var signer loop.Signer
	for _, rule := range rules {
		if says, bars := barriers[rule.Type]; bars {
			return nil, &run.Refusal{
				Why:  fmt.Sprintf("A ruleset %s %s, so no work could land there.", says, branch),
				Cure: fmt.Sprintf("Leave the branch out of ruleset %d, under Settings, Rules; or propose the work from another branch.", rule.Ruleset),
			}
		}
		if rule.Type == "required_signatures" {
			signer = j.Repo.SignCommit
		}
	}
	return signer, err
}
