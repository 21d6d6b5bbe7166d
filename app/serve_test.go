package app

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"gauntlet/internal/github"
	"gauntlet/internal/testbed/hub"
)

// A site is the App, served from this process, and a pull request on its GitHub.
type site struct {
	*testing.T
	hub           *hub.Hub
	pull          *hub.Pull
	url, data     string
	env           []string
	console, logs *output
}

func newSite(t *testing.T, env ...string) *site {
	// A database's address is a URL, so the path is one that needs escaping.
	s := &site{T: t, hub: hub.New(t), data: filepath.Join(t.TempDir(), "the data? 100%")}
	s.pull = s.hub.NewRepo("kitchen/recipes", hub.Files{"README.md": "Recipes"}).OpenPull(hub.Proposal{Files: hub.Files{"soup.md": "Hot"}})
	s.env = append([]string{"GAUNTLET_LISTEN=127.0.0.1:0", "GAUNTLET_DATA_DIR=" + s.data, "GAUNTLET_GITHUB_URL=" + s.hub.URL}, env...)
	return s
}

// withApp gives the site the hub's App, as an operator who made it by hand would.
func (s *site) withApp() *site {
	s.env = append(append(s.env, s.hub.AppEnv(s.TempDir())...), "GAUNTLET_WEBHOOK_SECRET="+hub.WebhookSecret+"\n")
	return s
}

func (s *site) start() (stop func()) {
	s.console, s.logs = new(output), newLogs(s.T)
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		if err := serve(ctx, s.env, s.console, s.logs); err != nil {
			s.Error(err)
		}
	})
	stop = func() { cancel(); running.Wait() }
	s.Cleanup(stop)
	var found []string
	await(s.T, "the App to listen", func() bool {
		found = regexp.MustCompile(`"address":"(.*?)"`).FindStringSubmatch(s.logs.String())
		return found != nil || s.Failed()
	})
	s.url = "http://" + found[1]
	return stop
}

func (s *site) send(method, path string, body io.Reader, headers ...string) (int, string) {
	req := must(http.NewRequest(method, s.url+path, body))
	for pair := range slices.Chunk(headers, 2) {
		req.Header.Set(pair[0], pair[1])
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		s.Fatal(err)
	}
	defer resp.Body.Close()
	return resp.StatusCode, string(must(io.ReadAll(resp.Body)))
}

func (s *site) get(path string) (int, string) { return s.send(http.MethodGet, path, nil) }

func (s *site) deliver(e hub.Event) int {
	status, _ := s.send(http.MethodPost, "/webhook", bytes.NewReader(e.Payload),
		"X-GitHub-Event", e.Name, "X-GitHub-Delivery", e.GUID, "X-Hub-Signature-256", e.Signature())
	return status
}

// replies counts the App's comments that hold text.
func replies(pull *hub.Pull, text string) (n int) {
	for _, c := range pull.Comments() {
		if c.User == hub.Bot && strings.Contains(c.Body, text) {
			n++
		}
	}
	return n
}

const helpText = "What it does"

func (s *site) awaitHelp(n int) {
	s.Helper()
	await(s.T, fmt.Sprint(n, " replies"), func() bool { return replies(s.pull, helpText) == n })
}

func TestBadDeliveriesAreRefusedBeforeAnyWork(t *testing.T) {
	t.Parallel()
	s := newSite(t).withApp()
	s.start()
	help := s.pull.Comment(hub.Writer, "/gauntlet help")
	sign := func(body string) string { return hub.Event{Payload: []byte(body)}.Signature() }
	good, chat := string(help.Payload), string(s.pull.Comment(hub.Writer, "Looks good").Payload)
	large := `{"commits": "` + strings.Repeat("x", 1<<20) + `"}`
	for _, c := range []struct {
		name, event, body, signature string
		chunked                      bool
		want                         int
	}{
		{"unsigned", help.Name, good, "", false, 401},
		{"signed with SHA-1", help.Name, good, "sha1=" + strings.Repeat("0", 40), false, 401},
		{"signed in part", help.Name, good, sign(good)[:39], false, 401},
		{"changed after signing", help.Name, good + " ", sign(good), false, 401},
		{"of no event", "", good, sign(good), false, 400},
		{"not JSON", help.Name, "payload=%7B", sign("payload=%7B"), false, 400},
		{"cut short", help.Name, good[:len(good)/2], sign(good[:len(good)/2]), false, 400},
		{"too large", "push", strings.Repeat("x", maxBody+1), sign(""), false, 413},
		{"too large, of no stated length", "push", strings.Repeat("x", maxBody+1), sign(""), true, 413},
		{"large", "push", large, sign(large), false, 200},
		{"of no stated length", help.Name, chat, sign(chat), true, 200},
		{"a ping", "ping", "{}", sign("{}"), false, 200},
	} {
		var body io.Reader = strings.NewReader(c.body)
		if c.chunked {
			body = io.MultiReader(body)
		}
		status, answer := s.send(http.MethodPost, "/webhook", body, "X-GitHub-Event", c.event, "X-Hub-Signature-256", c.signature, "Expect", "100-continue")
		if status != c.want {
			t.Errorf("a delivery that is %s got %d %q, want %d", c.name, status, answer, c.want)
		}
	}
	db := must(openSQLite(filepath.Join(s.data, "gauntlet.db")))
	defer db.Close()
	if jobs := must(db.ids(t.Context(), "SELECT id FROM river_job")); len(jobs) > 0 {
		t.Errorf("%d jobs were stored", len(jobs))
	}
	if status, _ := s.get("/webhook"); status != http.StatusMethodNotAllowed {
		t.Errorf("GET /webhook got %d", status)
	}
	if _, metrics := s.get("/metrics"); !strings.Contains(metrics, `gauntlet_deliveries_total{code="401"} 4`) {
		t.Errorf("the metrics do not count the refusals:\n%s", metrics)
	}
}

func TestNothingIsLostWhileGitHubOrTheAppIsAway(t *testing.T) {
	onBoth(t, func(t *testing.T, database string) {
		s := newSite(t, database, "GAUNTLET_RECOVER_EVERY=200ms", "GAUNTLET_WATCHDOG=6s").withApp()
		s.hub.SetDown(true)
		stop := s.start()
		if status, _ := s.get("/healthz"); status != http.StatusOK {
			t.Errorf("/healthz got %d while GitHub was away", status)
		}
		stored := s.pull.Comment(hub.Writer, "/gauntlet help")
		if first, again := s.deliver(stored), s.deliver(stored); first != http.StatusAccepted || again != first {
			t.Fatalf("a command got %d, and its repeat %d", first, again)
		}
		stop()

		s.hub.SetWebhook(s.url + "/webhook")
		s.hub.Inject(hub.Drop, "issue_comment")
		s.pull.Comment(hub.Writer, "/gauntlet help")
		s.hub.Settle()
		s.start()
		s.hub.SetWebhook(s.url + "/webhook")
		s.hub.SetDown(false)
		s.awaitHelp(2)

		s.hub.Inject(hub.Drop, "issue_comment created")
		s.pull.Comment(hub.Writer, "/gauntlet help")
		s.awaitHelp(3)

		for line := range strings.Lines(s.logs.String()) {
			if !json.Valid([]byte(line)) {
				t.Errorf("this line of the log is not JSON: %s", line)
			}
		}
		for _, secret := range append(s.hub.Secrets(), hub.WebhookSecret) {
			if strings.Contains(s.logs.String(), secret) {
				t.Error("a secret is in the log")
			}
		}
	})
}

func TestMissed(t *testing.T) {
	attempt := func(id int64, guid, action string, status int) github.Delivery {
		return github.Delivery{ID: id, GUID: guid, Event: "pull_request", Action: action, StatusCode: status}
	}
	var got []string
	for _, d := range missed([]github.Delivery{
		attempt(9, "twice lost", "closed", 503),
		attempt(8, "recovered", "labeled", 202),
		attempt(7, "wrong secret", "unlabeled", 401),
		attempt(6, "malformed", "labeled", 400),
		attempt(5, "of no interest", "synchronize", 0),
		attempt(4, "twice lost", "closed", 0),
		attempt(3, "recovered", "labeled", 0),
	}) {
		got = append(got, d.GUID)
	}
	if want := []string{"twice lost", "wrong secret"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestBadSettingsPreventTheStart(t *testing.T) {
	t.Parallel()
	s := newSite(t).withApp()
	for setting, want := range map[string]string{
		"GAUNTLET_WEBHOOK_SECRET= ":                           "GAUNTLET_WEBHOOK_SECRET must be set",
		"GAUNTLET_APP_ID=Iv1.abc":                             "GAUNTLET_APP_ID",
		"GAUNTLET_PRIVATE_KEY_FILE=-----BEGIN hunter2":        "must be the path",
		"GAUNTLET_PRIVATE_KEY_FILE=" + os.DevNull:             "whole .pem file",
		"GAUNTLET_GITHUB_URL=ftp://example.com":               "GAUNTLET_GITHUB_URL",
		"GAUNTLET_DATABASE_URL=mysql://me:hunter2@example/db": "not a PostgreSQL address",
		"GAUNTLET_CONCURRENT_ROUNDS=0":                        "from 1 to 1000",
		"GAUNTLET_WATCHDOG=soon":                              "GAUNTLET_WATCHDOG",
		"GAUNTLET_DATA_DIR=" + os.DevNull:                     "GAUNTLET_DATA_DIR",
		"GAUNTLET_LISTEN=127.0.0.1:99999":                     "GAUNTLET_LISTEN",
	} {
		err := serve(t.Context(), append(slices.Clone(s.env), setting), io.Discard, io.Discard)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("with %s: got %v, want an error with %q and no secret", setting, err, want)
		}
	}
}

func TestFoldersDefaultToTheHome(t *testing.T) {
	s := must(readSettings([]string{"HOME=/home/operator", "GAUNTLET_LISTEN=3000"}))
	if s.Operator.CacheDir != "/home/operator/.local/state/gauntlet/cache" || s.Listen != ":3000" {
		t.Errorf("the cache is %s, and the address %s", s.Operator.CacheDir, s.Listen)
	}
}

func TestTheLogHidesTheOperatorsSecrets(t *testing.T) {
	var logs output
	log := newLog(&logs, must(readSettings([]string{
		"HOME=/home/operator", "GAUNTLET_WEBHOOK_SECRET=made-up-1", "ANTHROPIC_API_KEY=made-up-2",
		"GAUNTLET_DATABASE_URL=postgres://me:made-up-3@example/db", "GAUNTLET_SETUP_ENV=NPM", "NPM=made-up-4",
	})))
	log.With("with", "made-up-1").Warn("said made-up-2", "error", fmt.Errorf("made-up-3"), "list", []string{"made-up-4"})
	if strings.Count(logs.String(), "[redacted]") != 4 {
		t.Errorf("got %s", &logs)
	}
}
