package run

import (
	"errors"
	"testing"
	"time"
)

var noon = time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC)

func gates(status Status) Measurement {
	return Measurement{Checks: []Check{{Gate: GateBuild, Status: Pass}, {Gate: "tests", Status: status}}}
}

func judged(status Status, findings ...Finding) []Attempt {
	return []Attempt{{Work: Rev{Key: "final"}, Verdicts: []Verdict{{By: Critic, Status: status, Findings: findings}}}}
}

var material = Finding{ID: "f-0000aaaa", Priority: Material, Basis: BasisBrand, Text: "Wrong green.", Path: "app.css"}

// winning returns a run whose round, if it landed now, would win.
func winning(rounds int) *Run {
	r := &Run{}
	r.Begin(Command{Verb: Start}, Subject{PR: 7}, rounds, noon)
	r.prepare()
	return r
}

func (r *Run) prepare() {
	r.Measured = map[string]Measurement{"final": gates(Pass)}
	r.Round().Pieces = []Piece{{ID: "a", State: Accepted, Attempts: judged(Pass)}}
	r.Round().Whole = judged(Pass)
}

func (r *Run) finish() {
	r.End(noon)
	r.Land(Rev{Commit: "c1", Key: "final"}, map[string]string{"a": "c1"})
}

func TestStateAfterARound(t *testing.T) {
	unobservable := []Attempt{{Verdicts: []Verdict{{By: Critic, Status: Unverified, Unobservable: true}}}}
	fault := Fault{Gate: GateContrast, View: View{"/", "375x812"}, Selector: "h1"}
	withFault := func(r *Run) {
		m := gates(Pass)
		m.Checks, m.Faults = append(m.Checks, Check{Gate: fault.Gate, View: fault.View, Status: Fail}), []Fault{fault}
		r.Measured["final"] = m
	}
	for _, tt := range []struct {
		name   string
		rounds int
		change func(*Run, *Round)
		state  State
		reason Reason
	}{
		{"all is well", 3, func(*Run, *Round) {}, Won, ""},
		{"a win on the last round", 1, func(*Run, *Round) {}, Won, ""},
		{"a stop wins any race", 3, func(r *Run, _ *Round) { r.Halt(Command{Verb: Stop}, noon) }, Stopped, ReasonUser},
		{"closed", 3, func(r *Run, _ *Round) { r.Halt(Command{Verb: Close}, noon) }, Stopped, ReasonClosed},
		{"a failing gate", 3, func(r *Run, _ *Round) { r.Measured["final"] = gates(Fail) }, Waiting, ReasonContinue},
		{"an unverified gate", 3, func(r *Run, _ *Round) { r.Measured["final"] = gates(Unverified) }, Waiting, ReasonContinue},
		{"nothing measured", 3, func(r *Run, _ *Round) { r.Measured = nil }, Waiting, ReasonContinue},
		{"an advisory gate", 3, func(r *Run, _ *Round) {
			r.Measured["final"] = gates(Fail)
			r.Measured["final"].Checks[1].Advisory = true
		}, Won, ""},
		{"a gate that was flaky on the way", 3, func(r *Run, rd *Round) {
			r.Measured["piece"] = gates(Pass).Rerun(gates(Fail))
			rd.Pieces[0].Attempts[0].Work.Key = "piece"
		}, Waiting, ReasonContinue},
		{"a fault", 3, func(r *Run, _ *Round) { withFault(r) }, Waiting, ReasonContinue},
		{"an inherited fault", 3, func(r *Run, rd *Round) { withFault(r); rd.Inherited = []string{fault.ID()} }, Won, ""},
		{"a dismissed fault", 3, func(r *Run, _ *Round) { withFault(r); r.Dismissals = []Dismissal{{ID: fault.ID()}} }, Won, ""},
		{"an open finding", 3, func(r *Run, _ *Round) { f := material; f.State = Open; r.Findings = []Finding{f} }, Waiting, ReasonContinue},
		{"an open opinion", 3, func(r *Run, _ *Round) {
			f := material
			f.State, f.Basis = Open, BasisOpinion
			r.Findings = []Finding{f}
		}, Won, ""},
		{"a rejected piece", 3, func(_ *Run, rd *Round) { rd.Pieces[0].State = Rejected }, Waiting, ReasonContinue},
		{"a dropped piece", 3, func(_ *Run, rd *Round) { rd.Pieces[0].State = Dropped }, Waiting, ReasonContinue},
		{"some other tree was judged", 3, func(_ *Run, rd *Round) { rd.Whole[0].Work.Key = "earlier" }, Waiting, ReasonContinue},
		{"the whole was not judged", 3, func(_ *Run, rd *Round) { rd.Whole = nil }, Waiting, ReasonContinue},
		{"the whole's critic crashed", 3, func(_ *Run, rd *Round) { rd.Whole = judged(Unverified) }, Waiting, ReasonContinue},
		{"a cap is no win", 1, func(_ *Run, rd *Round) { rd.Whole = judged(Fail) }, Stopped, ReasonRoundCap},
		{"the operator's cap", 3, func(_ *Run, rd *Round) { rd.Whole, rd.CapSpent = nil, true }, Stopped, ReasonBudget},
		{"only the unverifiable remains", 3, func(_ *Run, rd *Round) { rd.Whole = unobservable }, Blocked, ReasonUnverified},
		{"only an unverifiable piece remains", 3, func(_ *Run, rd *Round) {
			rd.Whole, rd.Pieces[0].State, rd.Pieces[0].Attempts = nil, Rejected, unobservable
		}, Blocked, ReasonUnverified},
	} {
		t.Run(tt.name, func(t *testing.T) {
			r := winning(tt.rounds)
			tt.change(r, r.Round())
			r.finish()
			if r.State != tt.state || r.Reason != tt.reason {
				t.Errorf("got %s %s, want %s %s", r.State, r.Reason, tt.state, tt.reason)
			}
		})
	}
}

func TestTwoRoundsThatCloseNothingStall(t *testing.T) {
	for _, fixed := range []bool{false, true} {
		r := winning(5)
		r.Round().Whole = judged(Fail, material)
		r.finish()
		r.Begin(Command{Verb: Continue}, r.Subject, 5, noon)
		r.prepare()
		r.Round().Whole = judged(Fail)
		want := Blocked
		if fixed {
			r.Round().Pieces[0].Attempts[0].Verdicts[0].Criteria = []Assessment{{ID: material.ID, Status: Pass}}
			want = Waiting
		}
		if r.finish(); r.State != want {
			t.Errorf("with a finding fixed=%v the run is %s %s, want %s", fixed, r.State, r.Reason, want)
		}
	}
}

func TestARetestCountsOnlyOnceItsWorkLands(t *testing.T) {
	r := winning(3)
	r.Round().Whole = judged(Fail, material)
	r.finish()
	r.Begin(Command{Verb: Continue}, r.Subject, 3, noon)
	r.prepare()
	r.Round().Pieces[0].Attempts[0].Verdicts[0].Criteria = []Assessment{{ID: material.ID, Status: Pass}}
	r.End(noon)
	r.Hold(Hold{Reason: ReasonLand})
	if r.Reason != ReasonLand || len(r.OpenFindings()) != 1 {
		t.Fatalf("held: %s with %d open, want land with 1", r.Reason, len(r.OpenFindings()))
	}
	if r.finish(); r.State != Won || len(r.OpenFindings()) != 0 {
		t.Fatalf("landed: %s with %d open, want won with none", r.State, len(r.OpenFindings()))
	}
	if r.Undone("c1", "c2"); len(r.OpenFindings()) != 1 {
		t.Error("undoing the fix left its finding closed")
	}
}

func TestDismiss(t *testing.T) {
	for text, wantWhy := range map[string]string{
		"f-0000aaaa on purpose":    "on purpose",
		"`F-0000AAAA`: we like it": "we like it",
		"0000a":                    "",
		"it is the only one":       "it is the only one",
		"f-12345678 a typo":        "refused",
	} {
		r := winning(3)
		r.Round().Whole = judged(Fail, material)
		r.finish()
		d, refusal := r.Dismiss(Command{Verb: Dismiss, Text: text})
		if refusal != nil {
			d.Why = "refused"
		}
		if d.Why != wantWhy || r.IsDismissed(material.ID) == (refusal != nil) {
			t.Errorf("dismiss %q: why is %q, want %q; dismissed is %v", text, d.Why, wantWhy, r.IsDismissed(material.ID))
		}
	}
}

func TestWhileWorkIsHeldItsFaultsAreTheOnesToDismiss(t *testing.T) {
	r := winning(3)
	rd, mended, left := r.Round(), Fault{Gate: GateContrast, Selector: "h1"}, Fault{Gate: GateContrast, Selector: "p"}
	r.Measured["head"], r.Measured["final"] = Measurement{Faults: []Fault{mended, left}}, Measurement{Faults: []Fault{left}}
	rd.Head, rd.Combined = Rev{Key: "head"}, Rev{Key: "final"}
	r.End(noon)
	r.Hold(Hold{Reason: ReasonLand})
	if d, refusal := r.Dismiss(Command{Verb: Dismiss, Text: "it is the only one"}); refusal != nil || d.ID != left.ID() {
		t.Errorf("dismissed %+v, or refused with %v", d, refusal)
	}
}

func TestSentence(t *testing.T) {
	for text, want := range map[string]string{"écrit.": "Écrit.", "a.txt is gone": "a.txt is gone.", "": "."} {
		if got := Sentence(errors.New(text)); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestSlugsOfDifferentBranchesDiffer(t *testing.T) {
	seen := map[string]string{}
	for _, branch := range []string{"feat-x", "feat/x", "Feat-X", "功能", "修复", "-", "a.lock/b"} {
		slug := Subject{Branch: branch}.Slug()
		if slug == "" || slug[0] == '-' || notSlug.ReplaceAllString(slug, "-") != slug || seen[slug] != "" {
			t.Errorf("%q has the slug %q (as has %q)", branch, slug, seen[slug])
		}
		seen[slug] = branch
	}
}
