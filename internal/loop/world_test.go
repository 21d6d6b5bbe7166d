package loop_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"gauntlet/internal/config"
	"gauntlet/internal/git"
	"gauntlet/internal/loop"
	"gauntlet/internal/report"
	"gauntlet/internal/run"
	"gauntlet/internal/sandbox"
	"gauntlet/internal/testbed"
	"gauntlet/internal/testbed/puppet"
	"gauntlet/internal/workbench"
)

func TestMain(m *testing.M) {
	sandbox.Main()
	os.Exit(m.Run())
}

type (
	files   = map[string]string
	request = puppet.Request
	act     = puppet.Act
	obj     = puppet.JSON
	// A cast says what some agents do, by role or by "role piece", where the whole is "critic whole".
	cast = map[string]func(request) act
)

// The project greets in two languages. Its tests pass, and neither greeting is finished.
var project = files{
	"en.txt": "hello\n", "fr.txt": "bonjour\n", "docs/brand.md": "Greetings end with an exclamation mark.\n",
	"check.sh": "for t in tests/*.sh; do . ./$t; done\n", "tests/greet.sh": "grep -q hello en.txt || exit 1\n",
}

const settings = "build: test -f en.txt\nbrief: {brand: [docs/brand.md]}\n"

// A world is a remote with a pull request's branch, and scripted agents.
type world struct {
	*testing.T
	origin *git.Repo
	loop   loop.Loop
	agents *puppet.Server
	// reported is everything that people were last told, as Markdown.
	reported string

	mu   sync.Mutex
	cast cast
}

// newWorld makes a world whose config has the lines of extra. Unless c says otherwise, the lead
// plans the piece "en", builders add an exclamation mark to their piece's file, and critics pass.
func newWorld(t *testing.T, extra string, more files, c cast) *world {
	t.Helper()
	w := &world{T: t, origin: must(git.Init(t.Context(), filepath.Join(t.TempDir(), "origin"))), cast: c}
	base := maps.Clone(project)
	if !strings.Contains(extra, "gates:") {
		extra += "\ngates: {tests: sh check.sh}"
	}
	base[config.Path] = settings + puppet.Config + extra + "\n"
	maps.Copy(base, more)
	w.git("update-ref", "refs/heads/feature", w.push("main", base))
	w.push("feature", files{"notes.txt": "The change.\n"})

	w.agents = puppet.New(w.play)
	t.Cleanup(w.agents.Close)
	w.loop = loop.Loop{
		Target: loop.Target{Remote: git.Remote{URL: w.origin.Dir}, Subject: run.Subject{PR: 7, Branch: "feature", Base: "main"}, Goal: "Finish the greetings."},
		Report: func(_ context.Context, r workbench.Record) error {
			w.mu.Lock()
			defer w.mu.Unlock()
			w.reported = report.Progress(&r.Run, report.Links{})
			if rd := r.Round(); rd != nil {
				w.reported += report.Closing(&r.Run, rd, report.Links{})
				for _, review := range r.Reviews(rd) {
					w.reported += report.Critique(&r.Run, review)
				}
			}
			return nil
		},
	}
	w.moveMachine()
	return w
}

// moveMachine carries on with nothing but what is in git, and the installed tools.
func (w *world) moveMachine() {
	cache := w.TempDir()
	tools := filepath.Join(testbed.Cache(w), "tools")
	if err := errors.Join(os.MkdirAll(tools, 0o755), os.Symlink(tools, filepath.Join(cache, "tools"))); err != nil {
		w.Fatal(err)
	}
	w.loop.Operator = must(config.FromEnv([]string{"GAUNTLET_CACHE_DIR=" + cache, "ANTHROPIC_API_KEY=" + puppet.Key, "ANTHROPIC_BASE_URL=" + w.agents.URL}))
}

func (w *world) recast(c cast) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.cast = c
}

func (w *world) play(_ context.Context, r request) act {
	piece := r.Piece
	if piece == "" {
		piece = "whole"
	}
	w.mu.Lock()
	c := w.cast
	w.mu.Unlock()
	for _, name := range []string{r.Role + " " + piece, r.Role} {
		if play := c[name]; play != nil {
			return play(r)
		}
	}
	switch r.Role {
	case "lead":
		return plans(greeting("en"))(r)
	case "builder":
		return runs("sed -i 's/$/!/' " + r.Piece + ".txt")(r)
	case "judge":
		return act{Answer: obj{"winner": "tie"}}
	}
	return passes(r)
}

func greeting(id string, change ...obj) obj {
	p := obj{"id": id, "title": "Finish " + id, "paths": []string{id + ".txt"}, "criteria": []obj{{"text": "The " + id + " greeting is warm.", "method": "source"}}}
	for _, c := range change {
		maps.Copy(p, c)
	}
	return p
}

func plans(pieces ...obj) func(request) act {
	return does(act{Answer: obj{"bar": "Every greeting follows the brand.", "pieces": append([]obj{}, pieces...)}})
}

func does(a act) func(request) act { return func(request) act { return a } }

func runs(shell string) func(request) act {
	return does(act{Shell: shell, Answer: obj{"outcome": "changed", "note": "BUILDERS-NOTE"}})
}

func passes(r request) act { return act{Answer: r.Pass()} }

func finding(path, quote string) obj {
	return obj{"priority": "material", "basis": "brand", "text": "This greeting is cold.", "path": path, "line": 1, "quote": quote}
}

func objects(findings ...obj) func(request) act {
	return func(r request) act { return act{Answer: r.Verdict("fail", "pass", findings...)} }
}

// inTurn plays each of plays once, and the last from then on.
func inTurn(plays ...func(request) act) func(request) act {
	var mu sync.Mutex
	return func(r request) act {
		mu.Lock()
		play := plays[0]
		if len(plays) > 1 {
			plays = plays[1:]
		}
		mu.Unlock()
		return play(r)
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func (w *world) git(args ...string) string { return must(w.origin.Run(w.Context(), args...)) }

// push commits texts on branch as its author would. An empty text removes its file.
func (w *world) push(branch string, texts files) string {
	draft := git.Draft{Parent: w.git("for-each-ref", "--format=%(objectname)", "refs/heads/"+branch), Files: map[string][]byte{}, Message: "AUTHORS-MESSAGE"}
	for path, text := range texts {
		if draft.Files[path] = []byte(text); text == "" {
			draft.Files[path] = nil
		}
	}
	commit := must(w.origin.Write(w.Context(), draft))[0]
	w.git("update-ref", "refs/heads/"+branch, commit)
	return commit
}

// file is what the pull request's branch has at path.
func (w *world) file(path string) string {
	data, _ := w.origin.Read(w.Context(), "refs/heads/feature", path)
	return strings.TrimSpace(string(data))
}

func (w *world) try(ctx context.Context, line string) (loop.Result, error) {
	verb, text, _ := strings.Cut(line, " ")
	l := w.loop
	return l.Do(ctx, run.Command{Verb: run.Verb(verb), Text: text, By: "writer"})
}

// do gives a command, and checks how the run stands afterwards, as in "waiting continue: en=landed fr=rejected".
func (w *world) do(line, want string) loop.Result {
	w.Helper()
	result, err := w.try(w.Context(), line)
	if err != nil {
		w.Fatalf("%s: %v", line, err)
	}
	if got := standing(result.Run); got != want {
		w.Fatalf("after %s the run is %q, want %q\n%s", line, got, want, w.reported)
	}
	if locks := w.git("for-each-ref", "refs/gauntlet/lock"); locks != "" && result.State != run.Running && result.Reported {
		w.Errorf("%s left a lock: %s", line, locks)
	}
	return result
}

func standing(r run.Run) string {
	text := strings.TrimSpace(fmt.Sprint(r.State, " ", r.Reason)) + ":"
	for _, p := range r.Summary().Pieces {
		text += fmt.Sprintf(" %s=%s", p.ID, p.State)
	}
	return text
}

// refused gives a command that must be refused, in words that include want.
func (w *world) refused(line, want string) {
	w.Helper()
	_, err := w.try(w.Context(), line)
	refusal, ok := errors.AsType[*run.Refusal](err)
	if !ok || !strings.Contains(report.Refusal(refusal, report.Links{}), want) {
		w.Fatalf("%s gave %#v, want a refusal with %q", line, err, want)
	}
}

func (w *world) wantReport(texts ...string) {
	w.Helper()
	for _, text := range texts {
		if !strings.Contains(w.reported, text) {
			w.Errorf("people were not told %q:\n%s", text, w.reported)
		}
	}
}

// wantCalls checks how often each role was paid, as in "lead=1 builder=2".
func (w *world) wantCalls(want string) {
	w.Helper()
	var got []string
	for _, role := range run.Roles {
		if n := len(w.agents.Requests(string(role))); n > 0 {
			got = append(got, fmt.Sprintf("%s=%d", role, n))
		}
	}
	if strings.Join(got, " ") != want {
		w.Errorf("agents were called %v, want %s", got, want)
	}
}

func (w *world) wantFile(path, want string) {
	w.Helper()
	if got := w.file(path); got != want {
		w.Errorf("%s on the branch is %q, want %q", path, got, want)
	}
}

// lastPrompt is the prompt of the latest agent in role.
func (w *world) lastPrompt(role string) string {
	requests := w.agents.Requests(role)
	return requests[len(requests)-1].Prompt
}
