package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	gh "github.com/google/go-github/v62/github"

	"gauntlet/internal/git"
)

// ActionsLogin is the account behind a workflow's GITHUB_TOKEN.
const ActionsLogin = "github-actions[bot]"

// A Repo is one repository, as one account sees it. It is safe for concurrent use.
type Repo struct {
	Owner, Name string
	// Login is the account that its posts appear under.
	Login string

	host   Host
	api    client
	tokens *tokens
}

var personalToken = regexp.MustCompile(`^(gh[pou]|github_pat)_`)

// NewRepo returns the client for the repository "owner/name" that uses a workflow's GITHUB_TOKEN.
func NewRepo(host Host, name, token string) (*Repo, error) {
	owner, repo, err := splitName(name)
	if err != nil {
		return nil, err
	}
	if token = strings.TrimSpace(token); token == "" || personalToken.MatchString(token) {
		return nil, errors.New("the workflow's GITHUB_TOKEN is needed, or an App's id and key: a personal token cannot write check runs")
	}
	return newRepo(host, owner, repo, ActionsLogin, &tokens{token: token})
}

// Identify learns whose the token is, for a workflow may pass an App's in place of its own.
// Posts are known by their account, so under the wrong one each would be made again and again.
func (r *Repo) Identify(ctx context.Context) error {
	var data struct{ Viewer User }
	// REST has no call that tells an installation's token its account.
	err := r.graphQL(ctx, `query { viewer { login } }`, nil, &data)
	if strings.HasSuffix(data.Viewer.Login, "[bot]") {
		r.Login = data.Viewer.Login
	}
	return doing(err, "asking whose the token is")
}

func newRepo(host Host, owner, name, login string, t *tokens) (*Repo, error) {
	api, err := newClient(host, patient{http.DefaultTransport, t})
	return &Repo{Owner: owner, Name: name, Login: login, host: host, api: api, tokens: t}, err
}

var repoName = regexp.MustCompile(`^([\w-][\w.-]*)/(\.*[\w-][\w.-]*)$`)

func splitName(name string) (owner, repo string, err error) {
	m := repoName.FindStringSubmatch(name)
	if m == nil {
		return "", "", fmt.Errorf("%q is not a repository's name, which looks like owner/name", name)
	}
	return m[1], m[2], nil
}

// IsApp reports whether r acts as an App. Unlike GITHUB_TOKEN, an App's pushes start workflows.
func (r *Repo) IsApp() bool { return r.Login != ActionsLogin }

// URL is the repository's page.
func (r *Repo) URL() string { return strings.TrimRight(r.host.Web, "/") + "/" + r.Owner + "/" + r.Name }

// Remote is the repository for git.
func (r *Repo) Remote() git.Remote {
	return git.Remote{URL: r.URL() + ".git", Token: r.tokens.get, Refused: func(token string) { r.tokens.discard(token) }}
}

// HasRef reports whether the repository has a ref, given by its whole name. It asks
// git, since the REST API is not documented to know refs that are neither branches nor tags.
func (r *Repo) HasRef(ctx context.Context, ref string) (bool, error) {
	refs, err := (&git.Repo{Dir: "/"}).List(ctx, r.Remote(), ref)
	return refs[ref] != "", doing(err, "looking for %s", ref)
}

func (r *Repo) path(format string, args ...any) string {
	return "repos/" + r.Owner + "/" + r.Name + "/" + fmt.Sprintf(format, args...)
}

// A User is an account. A deleted one is the zero User.
type User struct {
	Login string `json:"login"`
	Type  string `json:"type"`
}

// Bot reports whether u is an App. No person can take such a name.
func (u User) Bot() bool { return u.Type == "Bot" || strings.HasSuffix(u.Login, "[bot]") }

// CanWrite reports whether login has write access. A comment's author_association
// cannot tell: it hides private members, and says nothing of their role.
func (r *Repo) CanWrite(ctx context.Context, login string) (bool, error) {
	if login == "" {
		return false, nil
	}
	level, _, err := r.api.Repositories.GetPermissionLevel(ctx, r.Owner, r.Name, url.PathEscape(login))
	if Status(err) == http.StatusNotFound {
		return false, nil
	}
	return level.GetPermission() == "admin" || level.GetPermission() == "write", doing(err, "checking the access of %s", login)
}

// SignCommit makes a commit that GitHub signs, of a tree that the repository already has.
func (r *Repo) SignCommit(ctx context.Context, tree, parent, message string) (string, error) {
	// Naming an author or a committer would turn the signature off.
	commit := &gh.Commit{Message: &message, Tree: &gh.Tree{SHA: &tree}, Parents: []*gh.Commit{{SHA: &parent}}}
	made, _, err := r.api.Git.CreateCommit(repeatable(ctx), r.Owner, r.Name, commit, nil)
	if err == nil && !made.GetVerification().GetVerified() {
		err = errors.New("GitHub did not sign it")
	}
	return made.GetSHA(), doing(err, "making a signed commit")
}

// A Rule is one rule of a ruleset that applies to a branch.
type Rule struct {
	Type    string `json:"type"`
	Ruleset int64  `json:"ruleset_id"`
}

// Rules lists the rules for a branch, which need not exist. There are none
// on an older Enterprise Server, or on a plan without rulesets.
func (r *Repo) Rules(ctx context.Context, branch string) ([]Rule, error) {
	rules, err := list[Rule](ctx, r.api, r.path("rules/branches/%s", url.PathEscape(branch)))
	if Refused(err) {
		return nil, nil
	}
	return rules, doing(err, "reading the rules for %s", branch)
}
