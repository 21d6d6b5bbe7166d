//go:build linux

package gate

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gauntlet/internal/config"
	"gauntlet/internal/git"
	"gauntlet/internal/run"
	"gauntlet/internal/sandbox"
	"gauntlet/internal/testbed"
	"gauntlet/internal/toolbox"
	"gauntlet/internal/workspace"
)

func TestMain(m *testing.M) {
	sandbox.Main()
	os.Exit(m.Run())
}

// A project is one commit, set up and ready to measure.
type project struct {
	*Gates
	t      *testing.T
	setup  *workspace.Setup
	commit string
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newProject takes the config, then names and contents in turn.
func newProject(t *testing.T, yaml string, files ...string) project {
	t.Helper()
	t.Parallel()
	cfg, err := config.Parse([]byte(yaml + "\nbrief: {brand: [brand.md]}"))
	check(t, err)
	repo, err := git.Init(t.Context(), t.TempDir()+"/repo")
	check(t, err)
	draft := git.Draft{Message: "Start", Files: map[string][]byte{"brand.md": []byte("Plain.")}}
	for pair := range slices.Chunk(files, 2) {
		draft.Files[pair[0]] = []byte(pair[1])
	}
	commits, err := repo.Write(t.Context(), draft)
	check(t, err)
	host, err := sandbox.Open(t.Context(), sandbox.Options{Dir: t.TempDir()})
	check(t, err)
	copies, err := workspace.Open(host, repo, cfg, config.Operator{}, t.TempDir(), t.TempDir())
	check(t, err)
	t.Cleanup(func() { check(t, errors.Join(copies.Close(), host.Close())) })
	p := project{t: t, commit: commits[0]}
	p.setup, err = copies.At(t.Context(), p.commit)
	check(t, err)
	p.Gates, err = New(t.Context(), host, cfg, config.Operator{}, toolbox.Open(testbed.Cache(t)), t.TempDir())
	check(t, err)
	t.Cleanup(p.Close)
	return p
}

func (p project) measure(opts Options) run.Measurement {
	p.t.Helper()
	result, err := p.Measure(p.t.Context(), p.setup, p.commit, opts)
	check(p.t, err)
	return result
}

// want compares checks, one a line, as "gate status value reason".
func (p project) want(checks []run.Check, want ...string) {
	p.t.Helper()
	var got []string
	for _, c := range checks {
		line := c.Gate + " " + string(c.Status)
		if c.Value != nil {
			line += fmt.Sprint(" ", *c.Value)
		}
		got = append(got, strings.TrimSpace(line+" "+c.Reason))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		p.t.Errorf("checks (-want +got):\n%s\n%+v", diff, checks)
	}
}

func TestCommandGates(t *testing.T) {
	p := newProject(t, `
dir: app
env: {WORD: hello}
setup: mkdir deps
build: mkdir dist && echo $WORD >dist/out
gates:
  tests: grep hello dist/out && touch ../report.xml
  lint: {run: "printf '\\033[31mtoo long\\033[0m'; exit 2", advisory: true}
  size: {run: "echo 'total: 1,200 bytes'; echo 'took 3 s' >&2", max: 1000}
  score: {run: "echo 80% >&2", min: 80}
  silent: {run: "echo done", max: 1}
  crashed: {run: "echo 0; exit 1", max: 1}
  noisy: "yes 'a line of the log' | head -c 50000000; echo; echo the end; exit 1"
  online: curl -s https://example.invalid
`, "app/main.txt", "")
	result := p.measure(Options{Baseline: true})
	p.want(result.Checks, "build pass", "tests pass", "lint fail exit 2", "size fail 1200", "score pass 80",
		"silent unverified it printed no number", "crashed unverified exit 1", "noisy fail exit 1", "online fail exit 56")
	if lint := result.Checks[2]; !lint.Advisory || lint.Log != "too long" {
		t.Errorf("lint is %+v", lint)
	}
	if log := result.Checks[7].Log; len(log) > 8000 || !strings.HasPrefix(log, "…\na line") || !strings.HasSuffix(log, "the end") {
		t.Errorf("the noisy gate's log is %d bytes: %.100q", len(log), log)
	}
	if log := result.Checks[8].Log; !strings.Contains(log, "Gauntlet blocked example.invalid") {
		t.Errorf("the online gate's log is %q", log)
	}
	if want := []string{"app/dist", "report.xml"}; !slices.Equal(result.Leftovers, want) {
		t.Errorf("leftovers are %q, want %q", result.Leftovers, want)
	}
	p.want(p.measure(Options{Only: []string{"size"}}).Checks, "build pass", "size fail 1200")
}

func TestABuildThatFailsLeavesEveryGateUnverified(t *testing.T) {
	p := newProject(t, "build: echo broken; exit 1\ngates: {tests: 'true'}\nweb: {static: dist, viewports: [375x812]}")
	want := []string{"build fail exit 1"}
	for _, gate := range append([]string{"tests"}, run.BrowserGates...) {
		want = append(want, gate+" unverified the build did not pass")
	}
	p.want(p.measure(Options{}).Checks, want...)
}

func TestATimeOutIsUnverifiedAndCancellingIsAnError(t *testing.T) {
	p := newProject(t, "build: sleep 600")
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	if _, err := p.Measure(ctx, p.setup, p.commit, Options{}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	p.timeout = 50 * time.Millisecond
	p.want(p.measure(Options{}).Checks, "build unverified timed out after 50ms")
}

func TestABrokenServiceIsUnverified(t *testing.T) {
	p := newProject(t, "build: 'true'\nservices: [{start: echo no data; exit 3, port: 5432}]")
	checks := p.measure(Options{}).Checks
	p.want(checks, `build unverified the service "echo no data; exit 3" did not listen on port 5432: exit 3`)
	if checks[0].Log != "no data" {
		t.Errorf("the log is %q", checks[0].Log)
	}
}

func TestPostgreSQLRunsAsAServiceAndKeepsItsData(t *testing.T) {
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if len(found) == 0 {
		t.Skip("Debian's PostgreSQL is not installed")
	}
	p := newProject(t, `
env: {BIN: `+filepath.Dir(found[0])+`, PGHOST: localhost, PGDATABASE: postgres}
setup: $BIN/initdb --no-sync -D ~/db
services: [{start: sh db.sh, port: 5432}]
build: sh sql.sh 'create table notes as select 7'
gates: {notes: {run: sh sql.sh 'table notes', min: 7}}
`, "db.sh", "exec $BIN/postgres -D ~/db -k /tmp -F", "sql.sh", `until $BIN/pg_isready -q; do sleep 0.1; done; $BIN/psql -tc "$1"`)
	p.want(p.measure(Options{}).Checks, "build pass", "notes pass 7")
}
