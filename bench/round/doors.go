package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"gauntlet/internal/config"
	"gauntlet/internal/publish"
	"gauntlet/internal/run"
	"gauntlet/internal/testbed"
	"gauntlet/internal/testbed/hub"
	"gauntlet/internal/testbed/puppet"
	"gauntlet/internal/testbed/sample"
	"gauntlet/internal/testbed/stage"
)

// script is every command, in an order in which each has something to do: as a comment, as
// typed in the terminal, and the state that the terminal then reports.
var script = []struct {
	comment, typed string
	want           run.State
}{
	{"start", "run", run.Waiting}, {"status", "status", run.Waiting}, {"help", "--help", ""}, {"dismiss", "dismiss", run.Waiting},
	{"land", "land", run.Waiting}, {"undo", "undo", run.Waiting}, {"continue", "continue", run.Waiting}, {"stop", "stop", run.Stopped},
	{"prompt", "prompt Finish", ""}, {"debate", "debate idea.md", run.Deciding}, {"decide 1 a", "decide 1 a", run.Passed},
}

// doors times each command through each door, on a project whose work is held and whose whole is faulted.
func (l *lab) doors() {
	p := library(1000, 0, 100, 3)
	p.base[config.Path] += "land: ask\n"
	p.base["idea.md"] = "# " + sample.IdeaTitle + "\n" + sample.Idea
	play := func(ctx context.Context, r puppet.Request) puppet.Act {
		switch {
		case r.Role == "devil" || r.Role == "advocate":
			return puppet.Act{Answer: puppet.JSON{"text": "Its cost is open."}}
		case r.Role == "mediator":
			return puppet.Act{Answer: mediation()}
		case r.Role == "critic" && r.Piece == "":
			return puppet.Act{Answer: r.Verdict("fail", "pass", puppet.JSON{
				"priority": "material", "basis": "brand", "text": "It is unfinished.", "path": fmt.Sprintf("src/1/%d.js", r.Round), "quote": "module",
			})}
		}
		return p.play(0)(ctx, r)
	}
	c := l.checkout(p, play)
	s := must(stage.Start(context.Background(), stage.Options{Binary: l.binary, Env: l.env(c.agents)}))
	defer func() { check(s.Close()) }()
	traffic := &traffic{}
	s.Hub.Watch(traffic.see)
	open := func(name string) *hub.Pull {
		return s.Hub.NewRepo("bench/"+name, p.base).OpenPull(hub.Proposal{Title: sample.IdeaTitle, Body: sample.Idea, Files: p.change})
	}

	columns := [][]string{{"Three pieces, 1,000 files"}, {"terminal"}, {"App: first sign, done"}, {"calls, pushes"}, {"Action, cold"}, {"Action, warm"}}
	pull := open("app")
	for _, step := range script {
		took, _ := c.gauntlet(step.want, strings.Fields(step.typed)...)
		pushes := pull.Repo.Pushes()
		first, done, calls := traffic.time(func() { ask(pull, step.comment) })
		expect(pull, step.want)
		for i, cell := range []string{step.comment, short(took), short(first) + ", " + short(done), fmt.Sprintf("%d, %d", calls, pull.Repo.Pushes()-pushes)} {
			columns[i] = append(columns[i], cell)
		}
	}
	s.Hub.SetWebhook("")
	check(s.StopApp())
	for i, name := range []string{"cold", "warm"} {
		pull, cache := open(name), l.emptyCache()
		for _, step := range script {
			if name == "cold" {
				cache = l.emptyCache()
			}
			columns[4+i] = append(columns[4+i], short(c.job(s.Hub, pull, ask(pull, step.comment), cache)))
			expect(pull, step.want)
		}
	}
	for i := range columns[0] {
		var cells []any
		for _, column := range columns {
			cells = append(cells, column[i])
		}
		l.row(cells...)
	}
}

func short(d time.Duration) string { return fmt.Sprintf("%d ms", d.Milliseconds()) }

func ask(pull *hub.Pull, verb string) hub.Event {
	if verb == "start" {
		return pull.Label(hub.Writer, "gauntlet")
	}
	return pull.Comment(hub.Writer, "/gauntlet "+verb)
}

// expect checks that the pull request shows the state that the terminal reported.
func expect(pull *hub.Pull, want run.State) {
	switch want {
	case "", run.Deciding:
	case run.Passed:
		if !slices.Contains(pull.Labels(), publish.Greenlight) {
			log.Panic("the idea did not pass")
		}
	default:
		if r := must(stage.Record(pull)); r.State != want || !r.Reported {
			log.Panicf("the run is %s and reported is %v, want %s", r.State, r.Reported, want)
		}
	}
}

// mediation leaves one decision open.
func mediation() puppet.JSON {
	var marks []puppet.JSON
	for _, dimension := range run.Dimensions {
		marks = append(marks, puppet.JSON{"dimension": dimension, "status": "warn", "reason": "It was argued."})
	}
	return puppet.JSON{"summary": "One point is open.", "scorecard": marks,
		"decisions": []puppet.JSON{{"question": "When?", "options": []string{"Now.", "Later."}, "recommended": "a"}}}
}

// emptyCache is a new runner's: the mirror has to be fetched.
func (l *lab) emptyCache() string { return must(os.MkdirTemp(l.dir, "")) }

// job runs the Action's binary on one event. Building or restoring that binary is not timed.
func (c *checkout) job(h *hub.Hub, pull *hub.Pull, event hub.Event, cache string) time.Duration {
	dir := must(os.MkdirTemp(c.dir, ""))
	check(os.WriteFile(filepath.Join(dir, "event"), event.Payload, 0o600))
	var said strings.Builder
	cmd := exec.Command(c.binary, "action")
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &said, &said
	cmd.Env = slices.Concat(c.env(c.agents), []string{
		"GAUNTLET_CACHE_DIR=" + cache, "GITHUB_EVENT_NAME=" + event.Name, "GITHUB_EVENT_PATH=event", "GITHUB_OUTPUT=output", "GITHUB_STEP_SUMMARY=summary",
		"GITHUB_SERVER_URL=" + h.URL, "GITHUB_TOKEN=" + pull.Repo.ActionsToken(hub.Permissions{"contents": "write", "pull_requests": "write", "issues": "write", "checks": "write"}),
	})
	took, _, err := testbed.Timed(cmd)
	if err != nil {
		log.Panicf("the job failed: %v\n%s", err, said.String())
	}
	return took
}

// traffic times the App by what it asks of GitHub.
type traffic struct {
	mu                sync.Mutex
	first, last, seen time.Time
	calls             int
}

// visible matches the requests whose effect a person sees.
var visible = regexp.MustCompile(`^(POST|PATCH) /api/v3/repos/`)

func (t *traffic) see(request string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.seen = time.Now()
	if strings.Contains(request, " /api/") {
		t.calls++
	}
	if visible.MatchString(request) {
		if t.last = t.seen; t.first.IsZero() {
			t.first = t.seen
		}
	}
}

// time does something on the pull request, and waits until the App has gone quiet.
func (t *traffic) time(do func()) (first, done time.Duration, calls int) {
	const quiet = 3 * time.Second // longer than a running round goes without looking for a stop
	began := time.Now()
	t.mu.Lock()
	t.first, t.seen, t.calls = time.Time{}, began, 0
	t.mu.Unlock()
	do()
	for {
		time.Sleep(100 * time.Millisecond)
		t.mu.Lock()
		first, done, calls = t.first.Sub(began), t.last.Sub(began), t.calls
		idle := time.Since(t.seen)
		t.mu.Unlock()
		if idle > quiet {
			return first, done, calls
		}
	}
}
