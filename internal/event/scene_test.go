package event

import (
	"fmt"
	"log/slog"
	"maps"
	"os"
	"strings"
	"testing"

	"gauntlet/internal/config"
	"gauntlet/internal/github"
	"gauntlet/internal/publish"
	"gauntlet/internal/run"
	"gauntlet/internal/sandbox"
	"gauntlet/internal/testbed/hub"
)

func TestMain(m *testing.M) {
	sandbox.Main()
	os.Exit(m.Run())
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// Each round the lead plans one piece and the builder adds a line. The critic of the whole finds the same thing wrong each time.
const cook = `request=$(tr -d ' \n')
case $request in
*'"role":"lead"'*) echo '{"bar": "Hot soup.", "pieces": [{"id": "salt", "title": "Salt", "paths": ["soup.md"], "criteria": [{"text": "It is salted.", "method": "source"}]}]}' ;;
*'"role":"builder"'*) echo Salt >>soup.md; echo '{"outcome": "changed"}' ;;
*'"piece":"salt"'*)
	ids=$(echo "$request" | grep -o '"id":"[cf][-0-9a-f]*"' | sort -u | sed 's/.*/{&, "status": "pass", "evidence": "Seen."}/' | paste -sd,)
	echo '{"verdict": "pass", "criteria": ['"$ids"']}' ;;
*) echo '{"verdict": "fail", "gap": "Cold.", "findings": [{"criterion": "c1", "priority": "material", "basis": "criterion", "text": "It is cold.", "path": "soup.md", "line": 1, "quote": "Cold soup"}]}' ;;
esac
`

// project is a repository that a round can run in, with more added to its config.
func project(more string) hub.Files {
	return hub.Files{
		".github/gauntlet.yml": "build: 'true'\nbrief: {brand: [brand.md]}\nagents: {default: {harness: command, command: sh agent.sh}}\n" + more,
		"brand.md":             "Soup is served hot.\n",
		"agent.sh":             cook,
	}
}

// A scene is a pull request, and both doors to it.
type scene struct {
	*testing.T
	hub         *hub.Hub
	pull        *hub.Pull
	app, action *Handler
}

func newScene(t *testing.T, files hub.Files, change ...func(*hub.Proposal)) *scene {
	t.Helper()
	t.Parallel()
	s := &scene{T: t, hub: hub.New(t)}
	base := hub.Files{"README.md": "Recipes\n"}
	maps.Copy(base, files)
	repo, proposal := s.hub.NewRepo("kitchen/recipes", base), hub.Proposal{Title: "Add soup", Files: hub.Files{"soup.md": "Cold soup\n"}}
	for _, c := range change {
		c(&proposal)
	}
	s.pull = repo.OpenPull(proposal)

	host, log := must(github.ParseHost(s.hub.URL)), slog.New(slog.NewTextHandler(t.Output(), nil))
	operator := must(config.FromEnv([]string{"GAUNTLET_CACHE_DIR=" + cache(t)}))
	app := must(must(github.NewApp(host, hub.AppID, s.hub.PrivateKey())).Repo(t.Context(), hub.InstallationID, repo.FullName()))
	s.app = &Handler{Repo: app, Operator: operator, Log: log, Webhooks: true}
	s.action = &Handler{Repo: must(github.NewRepo(host, repo.FullName(), repo.ActionsToken(nil))), Operator: operator, Log: log}
	return s
}

// cache is a folder that the sandbox's user can reach, which t.TempDir is not.
func cache(t *testing.T) string {
	t.Helper()
	dir := must(os.MkdirTemp("", "gauntlet-event-"))
	t.Cleanup(func() { os.RemoveAll(dir) })
	must(0, os.Chmod(dir, 0o755))
	return dir
}

func fromFork(p *hub.Proposal) { p.Author, p.Fork = hub.Outsider, true }

func (s *scene) admit(door *Handler, e hub.Event) (Request, bool) {
	s.Helper()
	req, ok, err := Parse(e.Name, e.Payload)
	if ok {
		req, ok, err = door.Admit(s.Context(), req)
	}
	if err != nil {
		s.Errorf("admitting %s %s: %v", e.Name, e.Action, err)
	}
	return req, ok
}

func (s *scene) do(door *Handler, req Request) Outcome {
	s.Helper()
	out, err := door.Do(s.Context(), req)
	if err != nil {
		s.Errorf("doing %s: %v", req.Verb, err)
	}
	return out
}

// deliver takes an event through a door from end to end.
func (s *scene) deliver(door *Handler, e hub.Event) Outcome {
	s.Helper()
	if req, ok := s.admit(door, e); ok {
		return s.do(door, req)
	}
	return Outcome{}
}

// say has a writer comment, and delivers that to the App.
func (s *scene) say(body string) Outcome {
	s.Helper()
	return s.deliver(s.app, s.pull.Comment(hub.Writer, body))
}

// posts returns the bots' comments whose keys begin with prefix.
func (s *scene) posts(prefix string) (posts []hub.Comment) {
	for _, c := range s.pull.Comments() {
		if strings.HasSuffix(c.User, "[bot]") && strings.HasPrefix(publish.KeyOf(c.Body), prefix) {
			posts = append(posts, c)
		}
	}
	return posts
}

// said checks the newest of those posts.
func (s *scene) said(prefix string, parts ...string) {
	s.Helper()
	posts := s.posts(prefix)
	if len(posts) == 0 {
		s.Fatalf("nothing was posted under %q", prefix)
	}
	s.contains(posts[len(posts)-1].Body, parts...)
}

func (s *scene) contains(text string, parts ...string) {
	s.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			s.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func (s *scene) equal(what string, got, want any) {
	s.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		s.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func (s *scene) refused(out Outcome, parts ...string) {
	s.Helper()
	s.equal("state", out.Summary.State, run.Refused)
	s.contains(out.Markdown, parts...)
	s.said("answer/", parts...)
}

func (s *scene) waiting(out Outcome, round int) {
	s.Helper()
	if out.Summary.State != run.Waiting || out.Summary.Round != round {
		s.Fatalf("want a run waiting after round %d, got %+v\n%s", round, out.Summary, out.Markdown)
	}
}
