package report

import (
	"fmt"
	"strings"
	"time"

	"gauntlet/internal/run"
)

var (
	onGitHub = Links{Repo: "https://github.com/example/recipes", Record: commit("e")}
	noon     = time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC)
	phone    = run.View{Route: "/book", Viewport: "375x812"}
	tablet   = run.View{Route: "/book", Viewport: "768x1024"}
	desktop  = run.View{Route: "/book", Viewport: "1280x800"}
	faint    = run.Fault{Gate: run.GateContrast, View: desktop, Selector: "footer > small", Text: "The footer's contrast is 3.1:1, under 4.5:1."}
	moving   = run.Fault{Gate: run.GateReducedMotion, View: phone, Selector: "#hero .steam", Text: "The steam still rises under reduced motion."}
)

func commit(digit string) string { return strings.Repeat(digit, 40) }

// rev measures a tree of the sample app that has faults, and a bundle of size bytes.
func rev(r *run.Run, digit string, size float64, faults ...run.Fault) run.Rev {
	m := run.Measurement{Faults: append(faults, faint), Checks: []run.Check{
		{Gate: "build", Status: run.Pass}, {Gate: "tests", Status: run.Pass},
		{Gate: "size", Status: run.Pass, Value: &size, Max: new(250000.0)},
	}}
	for _, view := range []run.View{phone, tablet, desktop} {
		for _, gate := range run.BrowserGates {
			c := run.Check{Gate: gate, View: view, Status: run.Pass}
			for _, f := range m.Faults {
				if f.Gate == gate && f.View == view {
					c.Status = run.Fail
				}
			}
			m.Checks = append(m.Checks, c)
		}
	}
	r.Measured[digit] = m
	return run.Rev{Commit: commit(digit), Key: digit}
}

// links returns a fault on each of six links, in each of views.
func links(gate, text string, views ...run.View) (faults []run.Fault) {
	for _, view := range views {
		for i := range 6 {
			faults = append(faults, run.Fault{Gate: gate, View: view, Selector: fmt.Sprintf(".toc a:nth-child(%d)", i+1), Text: text})
		}
	}
	return faults
}

// begun returns a run that has measured its baseline.
func begun() *run.Run {
	r := &run.Run{}
	r.Begin(run.Command{Verb: run.Start, Text: "Add the recipe book\n\nWith contents.", By: "writer"}, run.Subject{PR: 7, Branch: "book", Base: "main"}, 3, noon)
	r.Measured = map[string]run.Measurement{}
	rd := r.Round()
	rd.Tokens, rd.Minutes, rd.Step, rd.Inherited = 750000, 40, run.StepPlan, []string{faint.ID()}
	rd.Head = rev(r, "1", 201400, append(tiny(), moving)...)
	return r
}

func tiny() []run.Fault {
	return links(run.GateTargetSize, "The link is 18 px tall, under 44 px.", phone, tablet, desktop)
}

// judged returns a run whose first round has its verdicts, and has not ended.
func judged() *run.Run {
	r := begun()
	rd := r.Round()
	r.Bar = "The book is comfortable on a phone, and calm for people who ask for less motion."
	rd.Step, rd.Worked = run.StepBuild, 9*time.Minute+12*time.Second
	rd.Charge(run.Spend{Role: run.Lead, Input: 18200, Output: 1400, Time: 48 * time.Second, Dollars: 0.11})
	rd.Charge(run.Spend{Role: run.Builder, Input: 61000, Cached: 420000, Output: 9100, Time: 11 * time.Minute, Dollars: 0.74})
	rd.Charge(run.Spend{Role: run.Critic, Input: 30500, Cached: 88000, Output: 2900, Time: 150 * time.Second})
	rd.Note(run.NotePerson, "The test runner ignores tests/book/, and vitest.config.js is protected.")
	rd.Note(run.NoteUnchecked, "The reference docs/reference/cover.png is a Git LFS pointer, so it was not inspected.")

	const hidden = "6 of 18 chapters are cut off by the contents box. Let `.toc` grow or scroll."
	clipped := run.Finding{
		ID: "f-3fa9c2d1", Priority: run.Blocking, Basis: run.BasisGate, Text: hidden, Commit: commit("2"), Path: "src/app.css", Line: 21,
		Hunk: "@@ -20,3 +20,3 @@\n .toc { height: 320px; overflow: hidden; }\n-.toc a { line-height: 18px; }\n+.toc a { min-height: 44px; }",
	}
	empty := run.Finding{
		ID: "f-81b07e55", Priority: run.Material, Basis: run.BasisBrand, Commit: commit("1"), Path: "src/search.js", Line: 40, Quote: `list.textContent = "No results"`,
		Text: "An empty search says only “No results”; docs/brand.md asks every empty screen to offer a next step.",
	}
	rd.Pieces = []run.Piece{{
		ID: "touch-targets", Title: "Touch targets", State: run.Rejected, Why: hidden, Branch: r.Branch("touch-targets"),
		Attempts: []run.Attempt{{
			Start: rd.Head, Work: rev(r, "2", 201400, append(links(run.GateClipping, "The link is cut off.", tablet, desktop), moving)...), Outcome: run.Changed,
			Pictures: []run.Comparison{{View: tablet, Before: "before.png", After: "after.png"}},
			Verdicts: []run.Verdict{{By: run.Gates, Status: run.Fail, Gap: hidden, Findings: []run.Finding{clipped}}},
		}},
	}, {
		ID: "motion", Title: "Reduced motion", State: run.Accepted, Branch: r.Branch("motion"),
		Attempts: []run.Attempt{{Start: rd.Head, Work: rev(r, "3", 201466, tiny()...), Outcome: run.Changed, Verdicts: []run.Verdict{{
			By: run.Visual, Status: run.Pass, Summary: "The page is still, and looks as it did.",
			Criteria: []run.Assessment{{ID: "c2", Text: "Nothing moves under reduced motion", Method: run.ByBrowser, Status: run.Pass, Evidence: "The reduced-motion gate passes."}},
			Duels:    []run.Duel{{Status: run.Unverified}, {Reference: "docs/reference/book.png", Status: run.Pass, Why: "The headings are easier to scan."}},
			Findings: []run.Finding{{ID: "f-0c44aa19", Priority: run.Polish, Basis: run.BasisOpinion, Text: "The steam could fade at its tip.", View: phone, Picture: "after.png"}},
		}}}},
	}, {
		ID: "empty-search", Title: "Empty search", State: run.Rejected, Why: "The empty screen offers no next step.",
		Attempts: []run.Attempt{{Start: rd.Head, Work: rd.Head, Outcome: run.AlreadySatisfied, Note: "search.js handles an empty list.", Verdicts: []run.Verdict{{
			By: run.Critic, Status: run.Fail, Summary: "An empty search is handled, but it is a dead end.", Gap: "Link to the contents from the empty screen",
			Criteria: []run.Assessment{
				{ID: "c3", Text: "An empty search offers a next step", Method: run.BySource, Status: run.Fail, Evidence: "`render()` writes a sentence and no link."},
				{ID: "c4", Text: "The empty screen matches the brand", Method: run.ByScreenshot, Status: run.Unverified, Evidence: "No route shows it."},
			},
			Findings:  []run.Finding{empty},
			Discarded: []run.Discard{{Text: "The “vegan” badge is too small to tap", Why: "The target-size gate measured it, and it is not interactive."}},
		}}}},
	}}
	rd.Combined = rd.Pieces[1].Last().Work
	rd.Screens = []run.Comparison{{View: desktop, Before: "before.png", After: "after.png"}, {View: phone, Before: "before.png", After: "before.png"}}
	return r
}

// waiting returns a run after a first round that landed one piece.
func waiting() *run.Run {
	r := judged()
	r.End(noon)
	r.Land(r.Round().Combined, map[string]string{"motion": commit("3")})
	return r
}

func held(h run.Hold) *run.Run {
	r := judged()
	r.End(noon)
	r.Hold(h)
	return r
}

// won returns a run that its second round won, after a repair.
func won() *run.Run {
	r := waiting()
	head := r.Round().Final
	r.Begin(run.Command{Verb: run.Continue}, r.Subject, 3, noon)
	rd, done := r.Round(), rev(r, "5", 201720)
	rd.Head, rd.Combined, rd.Inherited, rd.Tokens, rd.Minutes, rd.Worked = head, done, []string{faint.ID()}, 750000, 40, 5*time.Minute
	rd.Charge(run.Spend{Role: run.Builder, Input: 40000, Output: 5200, Time: 4 * time.Minute})
	rd.Note(run.NoteRules, "This pull request changes .github/gauntlet.yml, and removes the lint gate.")
	again := r.Findings[2]
	passed := run.Verdict{By: run.Critic, Status: run.Pass, Summary: "The contents grow to fit, and an empty search links to them.", Criteria: []run.Assessment{
		{ID: again.ID, Text: again.Text, Method: run.BySource, Status: run.Pass, Evidence: "It now links to /book."},
	}}
	rd.Pieces = []run.Piece{{ID: "contents", Title: "Contents", State: run.Accepted, Attempts: []run.Attempt{
		{Start: head, Work: rev(r, "4", 201650), Verdicts: []run.Verdict{{By: run.Critic, Status: run.Fail, Gap: "The empty search is still a dead end.", Findings: []run.Finding{again}}}},
		{Start: head, Work: done, Verdicts: []run.Verdict{passed}},
	}}}
	rd.Whole = []run.Attempt{{Start: head, Work: done, Verdicts: []run.Verdict{passed}}}
	r.End(noon)
	r.Land(done, map[string]string{"contents": commit("5")})
	return r
}

// states returns a run in every state that a reader can find one in.
func states() map[string]*run.Run {
	refused, building, stopped := begun(), judged(), judged()
	refused.Withdraw(run.Command{}, nil, nil)
	for _, r := range []*run.Run{building, stopped} {
		r.Round().Pieces[2] = run.Piece{ID: "empty-search", Title: "Empty search", State: run.Pending, Step: run.StepBuild}
	}
	stopped.Halt(run.Command{Verb: run.Stop, By: "writer"}, noon)
	fork := held(run.Hold{Reason: run.ReasonLand, Why: "Gauntlet never pushes to a fork.", Patch: "patches/run1-r1.patch"})
	fork.Subject.Fork = true
	for i := range fork.Round().Pieces {
		fork.Round().Pieces[i].Branch = ""
	}
	capped, blocked := waiting(), waiting()
	capped.State, capped.Reason, capped.MaxRounds = run.Stopped, run.ReasonRoundCap, 1
	blocked.State, blocked.Reason = run.Blocked, run.ReasonUnverified
	return map[string]*run.Run{
		"none": {}, "refused": refused, "planning": begun(), "building": building, "stopped": stopped, "waiting": waiting(), "won": won(),
		"held":     held(run.Hold{Reason: run.ReasonLand, Why: "The config says to ask first.", Branch: "gauntlet/pr-7/run1-r1"}),
		"conflict": held(run.Hold{Reason: run.ReasonConflict, Why: "It conflicts with the new head in src/app.css.", Branch: "gauntlet/pr-7/run1-r1"}),
		"fork":     fork, "capped": capped, "blocked": blocked,
	}
}
