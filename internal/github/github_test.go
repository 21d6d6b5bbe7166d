package github_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"gauntlet/internal/git"
	"gauntlet/internal/github"
	"gauntlet/internal/testbed/hub"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func start(t *testing.T) (*hub.Hub, *hub.Pull, *github.App, *github.Repo) {
	t.Helper()
	t.Parallel()
	h := hub.New(t)
	pull := h.NewRepo("kitchen/recipes", hub.Files{"a.txt": "a\n"}).MakePrivate().OpenPull(hub.Proposal{Files: hub.Files{"a.txt": "b\n"}})
	app := must(github.NewApp(must(github.ParseHost(h.URL)), hub.AppID, h.PrivateKey()))
	return h, pull, app, must(app.Repo(t.Context(), 0, "kitchen/recipes"))
}

func TestParseHost(t *testing.T) {
	for address, want := range map[string]string{
		"":                                "https://github.com https://api.github.com https://api.github.com/graphql",
		"https://GitHub.com/":             "https://github.com https://api.github.com https://api.github.com/graphql",
		"https://api.example.com":         "https://api.example.com https://api.example.com/api/v3 https://api.example.com/api/graphql",
		"https://example.com:8443/api/v3": "https://example.com:8443 https://example.com:8443/api/v3 https://example.com:8443/api/graphql",
	} {
		if h, err := github.ParseHost(" " + address + "\n"); err != nil || h.Web+" "+h.API+" "+h.GraphQL != want {
			t.Errorf("%q: %v, %v", address, h, err)
		}
	}
	for _, address := range []string{"example.com", "ftp://example.com", "https://user:secret@example.com"} {
		if _, err := github.ParseHost(address); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: %v", address, err)
		}
	}
}

func TestNewRepoRefusesWhatCannotWork(t *testing.T) {
	for _, tt := range [][2]string{{"recipes", "ghs_x"}, {"kitchen/..", "ghs_x"}, {"a/b/c", "ghs_x"}, {"a/b", " "}, {"a/b", "ghp_x"}} {
		if _, err := github.NewRepo(github.Host{}, tt[0], tt[1]); err == nil {
			t.Errorf("%q was accepted", tt)
		}
	}
	if r, err := github.NewRepo(github.Host{}, "kitchen/.github", "ghs_x\n"); err != nil || r.IsApp() {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestATokenOpensOneRepositoryAndIsShared(t *testing.T) {
	h, pull, app, repo := start(t)
	h.NewRepo("kitchen/secrets", hub.Files{"a": "a"}).MakePrivate().OpenPull(hub.Proposal{Files: hub.Files{"a": "b"}})
	// The hub gives every repository a multi-select custom property.
	if got := must(repo.Pull(t.Context(), pull.Number)); got.Head.SHA != pull.Head() || got.Fork() || repo.Login != hub.Bot {
		t.Errorf("%s read %+v", repo.Login, got)
	}
	token := must(must(app.Repo(t.Context(), hub.InstallationID, "kitchen/recipes")).Remote().Token(t.Context()))
	if minted := h.Secrets(); len(minted) != 1 {
		t.Errorf("%d tokens were minted", len(minted))
	}
	other := must(github.NewRepo(must(github.ParseHost(h.URL)), "kitchen/secrets", token))
	if _, err := other.Pull(t.Context(), 1); github.Status(err)/100 != 4 {
		t.Errorf("reading another repository: %v", err)
	}
}

func TestAnExpiredTokenIsReplaced(t *testing.T) {
	h, pull, _, repo := start(t)
	must(repo.Comment(t.Context(), pull.Number, "first"))
	h.ExpireTokens()
	must(repo.Comment(t.Context(), pull.Number, "second"))
	if n := len(pull.Comments()); n != 2 {
		t.Errorf("%d comments", n)
	}
	h.ExpireTokens()
	refs := must(must(git.Init(t.Context(), t.TempDir())).List(t.Context(), repo.Remote(), "refs/heads/feature"))
	if refs["refs/heads/feature"] != pull.Head() {
		t.Errorf("git listed %v", refs)
	}
}

func TestCanWrite(t *testing.T) {
	_, _, _, repo := start(t)
	for user, want := range map[string]bool{
		hub.Admin: true, hub.Maintainer: true, hub.Writer: true, hub.HiddenWriter: true, hub.Triager: false, hub.Outsider: false, "": false,
	} {
		if got := must(repo.CanWrite(t.Context(), user)); got != want {
			t.Errorf("%q: %v", user, got)
		}
	}
}

func TestThreadsArePaged(t *testing.T) {
	_, pull, _, repo := start(t)
	notes := make([]github.Note, 101)
	for i := range notes {
		notes[i] = github.Note{Path: "a.txt", Line: 1, Body: fmt.Sprint(i)}
	}
	must(0, repo.Review(t.Context(), pull.Number, github.Review{Body: "Many", Notes: notes}))
	threads := must(repo.Threads(t.Context(), pull.Number))
	must(0, repo.Resolve(t.Context(), threads[100].ID))
	if last := pull.ReviewComments()[100]; len(threads) != 101 || threads[100].First != last.ID || !last.Resolved {
		t.Errorf("%d threads, the last on %+v", len(threads), last)
	}
	if err := repo.Resolve(t.Context(), "nothing"); err == nil {
		t.Error("an error sent with status 200 was missed")
	}
}

func TestDeliveries(t *testing.T) {
	h, pull, app, _ := start(t)
	hook := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer hook.Close()
	h.SetWebhook(hook.URL)
	h.Inject(hub.Drop, "issue_comment")
	lost := pull.Comment(hub.Writer, "lost")
	for range 100 {
		h.Redeliver(lost)
	}
	h.Settle()
	all := must(app.Deliveries(t.Context(), time.Now().Add(-time.Hour)))
	if len(all) != 101 || all[100].StatusCode != 0 || all[100].GUID != lost.GUID {
		t.Fatalf("%d deliveries", len(all))
	}
	must(0, app.Redeliver(t.Context(), all[100].ID))
	h.Settle()
	if n := len(h.Deliveries()); n != 102 {
		t.Errorf("%d deliveries after asking for another", n)
	}
	if later := must(app.Deliveries(t.Context(), time.Now().Add(time.Hour))); len(later) != 0 {
		t.Errorf("%d deliveries from the future", len(later))
	}
}

func TestASpentManifestCodeIsNotRepeatedInTheError(t *testing.T) {
	h, _, _, _ := start(t)
	_, err := github.Convert(t.Context(), must(github.ParseHost(h.URL)), "spent-code")
	if err == nil || strings.Contains(err.Error(), "spent-code") || !strings.Contains(err.Error(), "works once") {
		t.Errorf("got %v", err)
	}
}

func TestRulesOfUnknownTypesAndOlderServers(t *testing.T) {
	_, pull, _, repo := start(t)
	pull.Repo.SetRules(hub.Rule{Type: "copilot_code_review", Branches: "feat/*"})
	if rules := must(repo.Rules(t.Context(), "feat/50%#1")); len(rules) != 1 || rules[0].Type != "copilot_code_review" {
		t.Errorf("got %+v", rules)
	}
	old := httptest.NewServer(http.NotFoundHandler())
	defer old.Close()
	if rules, err := must(github.NewRepo(must(github.ParseHost(old.URL)), "a/b", "ghs_x")).Rules(t.Context(), "main"); rules != nil || err != nil {
		t.Errorf("got %v, %v", rules, err)
	}
}
