package judge

import (
	"context"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"gauntlet/internal/agent"
	"gauntlet/internal/config"
	"gauntlet/internal/git"
	"gauntlet/internal/run"
)

var home = run.View{Route: "/", Viewport: "400x300"}

// screen returns a sound measurement of one view whose picture is called name.
func screen(t *testing.T, dir, name string) run.Measurement {
	t.Helper()
	f, err := os.Create(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	if err := png.Encode(f, image.NewRGBA(image.Rect(0, 0, 400, 300))); err != nil {
		t.Fatal(err)
	}
	m := run.Measurement{Shots: []run.Shot{{View: home, Picture: run.Picture(name), Area: run.Box{Width: 400, Height: 300}}}}
	for _, gate := range run.BrowserGates {
		m.Checks = append(m.Checks, run.Check{Gate: gate, View: home, Status: run.Pass})
	}
	return m
}

// prefers returns a judge that picks the picture called name, wherever it is.
func prefers(name string) func(Question) string {
	return func(q Question) string {
		for _, image := range q.Task.Images {
			if filepath.Base(image.File) == name {
				return image.ID
			}
		}
		return map[bool]string{true: "b", false: "a"}[filepath.Base(q.Task.Images[0].File) == "new.png"]
	}
}

func TestTheVisualVerdict(t *testing.T) {
	t.Parallel()
	badge := agent.Claim{Priority: run.Material, Basis: run.BasisBrand, Text: "The Vegan badge is too small to tap.", Image: "screen1", Box: []int{10, 10, 40, 16}}
	claim := func(change func(*agent.Claim)) []agent.Claim {
		c := badge
		change(&c)
		return []agent.Claim{c}
	}
	smallTargetAt := func(x int) func(*Case) {
		return func(c *Case) {
			c.After.Faults = []run.Fault{{Gate: run.GateTargetSize, View: home, Selector: "a", Box: &run.Box{X: x, Y: 10, Width: 16, Height: 16}}}
		}
	}
	againstReference := func(c *Case) { c.Piece, c.Criteria[0].Reference = "", "ref.png" }
	for name, tt := range map[string]struct {
		claims    []agent.Claim
		judge     func(Question) string
		change    func(*Case)
		want      run.Status
		duel      run.Status
		discarded string
	}{
		"both judges prefer the work":       {judge: prefers("new.png"), want: run.Pass, duel: run.Pass},
		"both prefer what was there before": {judge: prefers("old.png"), want: run.Fail, duel: run.Fail},
		"judges prefer the first picture":   {want: run.Pass, duel: run.Unverified},
		"judges do not answer":              {judge: func(Question) string { return "" }, want: run.Pass, duel: run.Unverified},
		"a broken screen is no rival": {judge: prefers("old.png"), want: run.Pass,
			change: func(c *Case) { c.Before.Checks[0].Status = run.Fail }},
		"the work beats its reference":    {judge: prefers("new.png"), change: againstReference, want: run.Pass, duel: run.Pass},
		"a tie wins no criterion":         {change: againstReference, want: run.Unverified, duel: run.Unverified},
		"the work loses to its reference": {judge: prefers("the other"), change: againstReference, want: run.Fail, duel: run.Fail},

		"a badge yields to the measurement":     {claims: []agent.Claim{badge}, want: run.Pass, duel: run.Unverified, discarded: "target-size gate"},
		"also when something else is too small": {claims: []agent.Claim{badge}, change: smallTargetAt(300), want: run.Pass, duel: run.Unverified, discarded: "target-size gate"},
		"the gate agrees":                       {claims: []agent.Claim{badge}, change: smallTargetAt(20), want: run.Fail, duel: run.Unverified},
		"a fault that no gate measures":         {claims: claim(func(c *agent.Claim) { c.Text = "The badge is off-brand purple." }), want: run.Fail, duel: run.Unverified},
		"a picture that does not exist":         {claims: claim(func(c *agent.Claim) { c.Image = "screen9" }), want: run.Pass, duel: run.Unverified, discarded: "no screen"},
		"a box outside the picture": {claims: claim(func(c *agent.Claim) { c.Box = map[string]int{"x": 900, "y": 0, "width": 9, "height": 9} }),
			want: run.Pass, duel: run.Unverified, discarded: "outside"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := &Panel{Pictures: t.TempDir(), Brief: config.Written{References: []config.Reference{{Path: "ref.png", Image: []byte("picture"), Ext: ".png", Width: 400}}}}
			p.Critic = func(_ context.Context, q Question, _ func(agent.Critique) error) (agent.Critique, error) {
				if q.Commit != "" || len(q.Task.Images) != 2 {
					t.Errorf("the visual critic was given the tree %q and %d pictures, want no tree, the screen and the reference", q.Commit, len(q.Task.Images))
				}
				return agent.Critique{Verdict: run.Pass, Criteria: []agent.Assessment{{ID: "c1", Status: run.Pass}}, Findings: tt.claims}, nil
			}
			p.Judge = func(_ context.Context, q Question, _ func(agent.Preference) error) (agent.Preference, error) {
				if tt.judge == nil {
					return agent.Preference{Winner: "a"}, nil
				} else if winner := tt.judge(q); winner != "" {
					return agent.Preference{Winner: winner}, nil
				}
				return agent.Preference{}, Failure("it crashed")
			}
			c := Case{
				Piece: "polish", Criteria: []run.Criterion{{ID: "c1", Text: "It looks warm.", Method: run.ByScreenshot}},
				Before: screen(t, p.Pictures, "old.png"), After: screen(t, p.Pictures, "new.png"), Changed: []run.Comparison{{View: home}},
			}
			if tt.change != nil {
				tt.change(&c)
			}
			v, err := p.Visual(t.Context(), c)
			if err != nil {
				t.Fatal(err)
			}
			var duel run.Status
			if len(v.Duels) > 0 {
				duel = v.Duels[0].Status
			}
			if v.Status != tt.want || duel != tt.duel || (len(v.Discarded) > 0) != (tt.discarded != "") || !strings.Contains(fmt.Sprint(v.Discarded), tt.discarded) {
				t.Errorf("got %s with the duel %q and %v discarded; want %s, %q and %q", v.Status, duel, v.Discarded, tt.want, tt.duel, tt.discarded)
			}
		})
	}
}

func TestAQuoteIsFoundHoweverItIsSpaced(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOfN(rapid.StringMatching(`[ \t]{0,4}[a-cé{};]{1,6}( [a-c]{1,3})?`), 1, 20).Draw(t, "lines")
		from := rapid.IntRange(0, len(lines)-1).Draw(t, "from")
		to := rapid.IntRange(from+1, len(lines)).Draw(t, "to")
		text := strings.Join(lines, rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "ending"))
		quote := strings.Join(lines[from:to], rapid.SampledFrom([]string{"\n", " ", "\n  ", "\n+"}).Draw(t, "joint"))
		if line, ok := Locate(text, quote, from+1); !ok || line != from+1 {
			t.Fatalf("found at %d, %v; want %d", line, ok, from+1)
		}
		if _, ok := Locate(text, quote+"z", from+1); ok {
			t.Fatal("found a quote that is not there")
		}
	})
}

func FuzzLocate(f *testing.F) {
	f.Add("a\nb c\n", "+b  c", 7)
	f.Fuzz(func(t *testing.T, text, quote string, near int) {
		if line, ok := Locate(text, quote, near); ok && (line < 1 || line > strings.Count(text, "\n")+1) {
			t.Errorf("line %d is not in the text", line)
		}
	})
}

func TestADiffLeavesOutWhatWouldDrownIt(t *testing.T) {
	t.Parallel()
	repo, err := git.Init(t.Context(), filepath.Join(t.TempDir(), "git"))
	if err != nil {
		t.Fatal(err)
	}
	commits, err := repo.Write(t.Context(),
		git.Draft{Files: map[string][]byte{"a b/é \"x\".sql": []byte("1\n2\n-- 3\n4\n")}},
		git.Draft{Files: map[string][]byte{
			"a b/é \"x\".sql": []byte("1\n2\n++ three\n4"), "logo.png": {0, 1}, "empty": {},
			"huge.txt": []byte(strings.Repeat("x\n", diffLines+1)), "api.txt": []byte("MADE\n"), ".gitattributes": []byte("api.txt linguist-generated\n"),
		}})
	if err != nil {
		t.Fatal(err)
	}
	d, err := ReadDiff(t.Context(), repo, commits[0], commits[1])
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(d.Generated, d.Overflow); got != "[api.txt] [huge.txt]" || strings.Contains(d.Prompt(), "MADE") || !strings.Contains(d.Prompt(), "logo.png") {
		t.Errorf("left out %s from:\n%s", got, d.Prompt())
	}
	if line := d.FirstLine("a b/é \"x\".sql"); line != 3 || !strings.Contains(d.Hunk("a b/é \"x\".sql", line), "+++ three") {
		t.Errorf("the change is at line %d of:\n%s", line, d.Prompt())
	}
}
