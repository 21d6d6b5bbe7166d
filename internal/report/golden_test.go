package report

import (
	"flag"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gauntlet/internal/run"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// golden compares bodies with the file that shows them one after another.
func golden(t *testing.T, name string, bodies ...string) {
	t.Helper()
	file, got := filepath.Join("testdata", name+".md"), strings.Join(bodies, "\n\n---\n\n")+"\n"
	if *update {
		if err := os.WriteFile(file, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s differs (-want +got); run with -update if that is meant:\n%s", file, diff)
	}
}

func TestProgressIsTrueInEveryState(t *testing.T) {
	all := states()
	var short []string
	for _, name := range slices.Sorted(maps.Keys(all)) {
		short = append(short, Status(all[name], onGitHub))
	}
	golden(t, "status", short...)
	var full []string
	for _, name := range []string{"refused", "planning", "building", "stopped", "held", "fork", "won"} {
		full = append(full, Progress(all[name], onGitHub))
	}
	golden(t, "progress", full...)
}

func TestClosing(t *testing.T) {
	all := states()
	for _, name := range []string{"waiting", "stopped", "conflict", "won"} {
		golden(t, "closing-"+name, Closing(all[name], all[name].Round(), onGitHub))
	}
}

func TestReviews(t *testing.T) {
	r := won()
	var bodies []string
	for i := range r.Rounds {
		for _, v := range r.Reviews(&r.Rounds[i]) {
			bodies = append(bodies, Review(r, v, onGitHub, []string{"f-3fa9c2d1"}))
		}
	}
	golden(t, "reviews", bodies...)
	golden(t, "comments", Comment(r.Findings[0], onGitHub, true), Comment(r.Findings[2], onGitHub, false))
}

func TestTheRecordsOwnFilesLinkRelatively(t *testing.T) {
	r := waiting()
	r.Subject.PR = 0
	golden(t, "record", Progress(r, Links{}), Critique(r, r.Reviews(r.Round())[0]))
}

func TestRefusals(t *testing.T) {
	golden(t, "refusals",
		Refusal(&run.Refusal{Why: "The tests gate fails.", Cure: "Make it pass first.", Log: "\x1b[31mFAIL\x1b[0m book.test.js\n```\n@team\n", Try: run.Start}, onGitHub),
		Refusal(&run.Refusal{Why: "There is no .github/gauntlet.yml.", Config: "build: npm run build\n", Try: run.Start}, Links{Terminal: true}))
}

func TestEveryHintIsAdmitted(t *testing.T) {
	for name, r := range states() {
		for _, h := range Next(r, onGitHub) {
			verb, text, _ := strings.Cut(strings.TrimPrefix(h.Command, "/gauntlet "), " ")
			if refusal := r.Admit(run.Command{Verb: run.Verb(verb), Text: text}); refusal != nil {
				t.Errorf("%s: %q is offered, and would be refused: %v", name, h.Command, refusal)
			}
		}
	}
}

func TestPageReloadsOnlyWhileRunningAndLinksToItsReviews(t *testing.T) {
	for name, r := range states() {
		page := Page(r)
		if got := strings.Contains(page, `http-equiv="refresh"`); got != (r.State == run.Running) {
			t.Errorf("%s: reloads = %v", name, got)
		}
		for _, link := range strings.Split(page, `href="#`)[1:] {
			if id, _, _ := strings.Cut(link, `"`); !strings.Contains(page, `id="`+id+`"`) {
				t.Errorf("%s: nothing is at #%s", name, id)
			}
		}
		for _, p := range r.Pictures() {
			if !strings.Contains(page, `src="`+p.File()+`"`) {
				t.Errorf("%s: %s is not shown", name, p)
			}
		}
	}
}
