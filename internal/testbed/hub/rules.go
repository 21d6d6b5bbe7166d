package hub

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Types of rule that the hub enforces on git and on the API. Others are only listed.
const (
	RequireSignatures  = "required_signatures"
	RequirePullRequest = "pull_request"
	RestrictCreation   = "creation"
	RestrictUpdate     = "update"
	RestrictDeletion   = "deletion"
	ForbidForcePush    = "non_fast_forward"
	// StaleWorkflows is no ruleset's rule, so it is never listed. GitHub is
	// reported to refuse a new branch whose workflows differ from the default's.
	StaleWorkflows = "stale_workflows"
)

// A Rule binds tokens, not the people played from Go.
type Rule struct {
	Type       string
	Branches   string // a name, or a prefix followed by "*"
	Parameters map[string]any
}

// SetRules replaces the repository's rules.
func (r *Repo) SetRules(rules ...Rule) *Repo {
	defer r.hub.lock()()
	r.rules = rules
	return r
}

func (r *Repo) rulesFor(branch string) []obj {
	list := []obj{}
	for _, rule := range r.rules {
		prefix, wild := strings.CutSuffix(rule.Branches, "*")
		applies := branch == prefix || wild && strings.HasPrefix(branch, prefix)
		if !applies || rule.Type == StaleWorkflows {
			continue
		}
		o := obj{"type": rule.Type, "ruleset_source_type": "Repository", "ruleset_source": r.FullName(), "ruleset_id": 1}
		if rule.Parameters != nil {
			o["parameters"] = rule.Parameters
		}
		list = append(list, o)
	}
	return list
}

func listRules(c *call) reply { return ok(paged(c, c.repo.rulesFor(c.params["branch"]))) }

// hookEnv tells update.sh the rules and who is pushing.
func (r *Repo) hookEnv(t *token) []string {
	var rules strings.Builder
	for _, rule := range r.rules {
		fmt.Fprintln(&rules, rule.Type, rule.Branches)
	}
	return []string{"RULES=" + rules.String(), "WORKFLOWS=" + t.permissions["workflows"]}
}

// refusal asks the hook that guards git whether the API may move a ref.
func (r *Repo) refusal(t *token, ref, from, to string) (refused reply, is bool) {
	cmd := exec.Command("sh", "hooks/update", ref, from, to)
	cmd.Dir, cmd.Env = r.Dir, append(gitEnv(), r.hookEnv(t)...)
	out, err := cmd.CombinedOutput()
	if err == nil {
		return reply{}, false
	}
	if _, why, found := strings.Cut(string(out), "\n- "); found {
		return failure(http.StatusUnprocessableEntity, "Repository rule violations found\n\n"+why), true
	}
	return forbidden(), true
}

// sign records that a commit has a verified signature, where update.sh looks.
func (r *Repo) sign(sha string) {
	check(os.MkdirAll(filepath.Join(r.Dir, "signed"), 0o755))
	check(os.WriteFile(filepath.Join(r.Dir, "signed", sha), nil, 0o644))
}

func (r *Repo) signed(sha string) bool {
	_, err := os.Stat(filepath.Join(r.Dir, "signed", sha))
	return err == nil
}
