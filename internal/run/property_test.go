package run

import (
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"
)

// mostly favours a pass, so that histories get near enough to a win to matter.
var mostly = rapid.SampledFrom([]Status{Pass, Pass, Pass, Pass, Pass, Pass, Fail, Unverified})

func drawMeasurement(t *rapid.T) Measurement {
	m := gates(mostly.Draw(t, "tests"))
	view := View{"/", "375x812"}
	c := Check{Gate: GateClipping, View: view, Status: mostly.Draw(t, "clipping")}
	if c.Status == Fail {
		for _, selector := range rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"a", "b", "c"}), 1, 3, rapid.ID).Draw(t, "faults") {
			m.Faults = append(m.Faults, Fault{Gate: c.Gate, View: view, Selector: selector})
		}
	}
	m.Checks = append(m.Checks, c)
	return m
}

func drawAttempts(t *rapid.T) []Attempt {
	v := Verdict{By: Critic}
	if mostly.Draw(t, "finding") != Pass {
		v.Findings = []Finding{material}
	}
	v.Criteria = []Assessment{{ID: material.ID, Status: mostly.Draw(t, "retest")}}
	v.Derive(mostly.Draw(t, "claimed"))
	return []Attempt{{Work: Rev{Key: "final"}, Verdicts: []Verdict{v}}}
}

// No order of commands, repeats and outcomes wins with a gate that did not pass, or starts a round that nobody asked for.
func TestNoHistoryWinsFalselyOrSpendsUnasked(t *testing.T) {
	wins := 0
	rapid.Check(t, func(t *rapid.T) {
		var r Run
		var history []Command
		bought := map[string]bool{}
		command := func(t *rapid.T, c Command) {
			before := r.Mark()
			if !r.Repeats(c) && r.Admit(c) == nil {
				switch c.Verb {
				case Start, Continue:
					r.Begin(c, Subject{PR: 1}, 3, noon)
				case Stop:
					r.Halt(c, noon)
				case Dismiss:
					_, _ = r.Dismiss(c)
				case Land:
					r.Obey(c)
					r.Measured["final"] = drawMeasurement(t) // The head may have moved.
					r.Land(Rev{Commit: "c", Key: "final"}, nil)
				}
			}
			if r.Mark() != before {
				if bought[c.ID] || c.Verb != Start && (c.Verb != Continue || *c.Seen != before) {
					t.Fatalf("%+v began %v after %v", c, r.Mark(), before)
				}
				bought[c.ID] = true
			}
		}
		var won Mark
		t.Repeat(map[string]func(*rapid.T){
			"type": func(t *rapid.T) {
				seen := r.Mark()
				if r.State == Running {
					seen.Round-- // Its report is not there yet.
				}
				verb := rapid.SampledFrom([]Verb{Start, Start, Continue, Continue, Stop, Land, Dismiss}).Draw(t, "verb")
				history = append(history, Command{Verb: verb, ID: fmt.Sprint(len(history)), Seen: &seen})
				if mostly.Draw(t, "delivered") == Pass {
					command(t, history[len(history)-1])
				}
			},
			"deliver late or again": func(t *rapid.T) {
				if len(history) == 0 {
					t.Skip()
				}
				command(t, rapid.SampledFrom(history).Draw(t, "command"))
			},
			"end the round": func(t *rapid.T) {
				if r.State != Running {
					t.Skip()
				}
				rd := r.Round()
				r.Measured = map[string]Measurement{"final": drawMeasurement(t)}
				rd.Pieces, rd.Whole = []Piece{{ID: "a", State: Rejected, Attempts: drawAttempts(t)}}, drawAttempts(t)
				if rd.Pieces[0].Last().Status() == Pass {
					rd.Pieces[0].State = Accepted
				}
				if r.End(noon); mostly.Draw(t, "lands") == Pass {
					r.Land(Rev{Commit: "c", Key: "final"}, nil)
				} else {
					r.Hold(Hold{Reason: ReasonConflict})
				}
			},
			"store and read back": func(t *rapid.T) {
				if r.Number == 0 {
					t.Skip()
				}
				data, err := r.Encode()
				if err != nil {
					t.Fatal(err)
				}
				read, err := Decode(data)
				if diff := cmp.Diff(r, read, cmpopts.EquateEmpty()); err != nil || diff != "" {
					t.Fatal(err, diff)
				}
				r = read
			},
			"": func(t *rapid.T) {
				if len(r.Rounds) > r.MaxRounds {
					t.Fatalf("round %d of %d", len(r.Rounds), r.MaxRounds)
				}
				if won.Run == r.Number && won.Run > 0 && r.State != Won {
					t.Fatalf("a won run became %s", r.State)
				}
				if r.State != Won || won == r.Mark() {
					return
				}
				won, wins = r.Mark(), wins+1
				m := r.Measured["final"]
				for _, c := range m.Checks {
					excused := c.Status == Fail && c.Gate == GateClipping && !slices.ContainsFunc(m.Faults, func(f Fault) bool { return !r.IsDismissed(f.ID()) })
					if c.Status != Pass && !excused {
						t.Fatalf("won with %+v", c)
					}
				}
				if rd := r.Round(); len(r.OpenFindings()) > 0 || rd.LastWhole().Status() != Pass || rd.Pieces[0].State != Landed {
					t.Fatalf("won with %+v and %+v", r.OpenFindings(), rd)
				}
			},
		})
	})
	if wins == 0 {
		t.Error("no history won, so nothing was shown about winning")
	}
}

func TestWorseLooksAtIdentitiesNotCounts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before, after := drawMeasurement(t), drawMeasurement(t)
		if worse := Worse(before, before); len(worse) > 0 {
			t.Fatalf("worse than itself: %+v", worse)
		}
		want := false
		for i, b := range before.Checks {
			want = want || b.Status == Pass && after.Checks[i].Status != Pass
		}
		for _, f := range after.Faults {
			want = want || len(before.Faults) > 0 && !slices.Contains(before.Faults, f)
		}
		if got := len(Worse(before, after)) > 0; got != want {
			t.Fatalf("worse is %v, want %v", got, want)
		}
	})
}

func TestANumberIsWorseOnlyWhenFurtherOutside(t *testing.T) {
	sized := func(v float64) Measurement {
		c := Check{Gate: "size", Value: &v, Min: new(10.0), Max: new(20.0), Status: Pass}
		if c.Excess() > 0 {
			c.Status = Fail
		}
		return Measurement{Checks: []Check{c}}
	}
	outside := func(v float64) float64 { return max(10-v, v-20, 0) }
	rapid.Check(t, func(t *rapid.T) {
		a, b := float64(rapid.IntRange(0, 30).Draw(t, "before")), float64(rapid.IntRange(0, 30).Draw(t, "after"))
		if got := len(Worse(sized(a), sized(b))) > 0; got != (outside(b) > outside(a)) {
			t.Fatalf("from %v to %v: worse is %v", a, b, got)
		}
		if got := Better(sized(a), sized(b)); got != (outside(b) < outside(a)) {
			t.Fatalf("from %v to %v: better is %v", a, b, got)
		}
	})
}
