package run

import (
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// reopen decodes a record that a release stored, and checks that storing it again would lose nothing.
// The files are as that release wrote them: never edit or regenerate one.
func reopen[T any](t *testing.T, name string, decode func([]byte) (T, error), encode func(*T) ([]byte, error)) T {
	t.Helper()
	stored, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	record, err := decode(stored)
	if err != nil {
		t.Fatal(err)
	}
	again, err := encode(&record)
	if err != nil {
		t.Fatal(err)
	}
	var was, now any
	if json.Unmarshal(stored, &was) != nil || json.Unmarshal(again, &now) != nil {
		t.Fatal("the record is not JSON")
	}
	if diff := cmp.Diff(was, now); diff != "" {
		t.Errorf("%s did not survive (-stored +again):\n%s", name, diff)
	}
	return record
}

func TestAStoredRunCanBeFinished(t *testing.T) {
	t.Parallel()
	r := reopen(t, "format1/landing.run.json", Decode, (*Run).Encode)
	rd := r.Round()
	if len(rd.Calls) != 13 || len(r.Pictures()) == 0 || len(r.Dismissals) != 1 || len(r.OpenFindings()) != 1 || r.Spend().Tokens() == 0 {
		t.Fatalf("%d calls, pictures %v, and %+v", len(rd.Calls), r.Pictures(), r.Summary())
	}
	// Dismissals, threads and posts hang on names that are worked out again each time.
	for _, f := range r.Findings {
		if f.Basis != BasisGate && FindingID(f.Criterion, f.Path, f.Quote) != f.ID {
			t.Errorf("the finding %s would now get another ID", f.ID)
		}
		if !slices.ContainsFunc(r.Reviews(&r.Rounds[0]), func(v Review) bool { return v.Key == f.Review }) {
			t.Errorf("no review has the key %s", f.Review)
		}
	}
	if clipped := r.Measurement(r.Rounds[0].Piece("touch-targets").Last().Work).Only(GateClipping, "").Faults[0]; !r.IsDismissed(clipped.ID()) {
		t.Errorf("%+v is no longer dismissed", clipped)
	}
	r.End(noon)
	if r.Land(rd.Combined, nil); r.State != Won {
		t.Errorf("once landed, the run is %s %s", r.State, r.Reason)
	}
}

func TestStoredWorkThatWasHeldCanLand(t *testing.T) {
	t.Parallel()
	r := reopen(t, "format1/held.run.json", Decode, (*Run).Encode)
	if refusal := r.Admit(Command{Verb: Land}); refusal != nil || !r.Halted() || r.Round().Hold.Branch != r.Branch("") {
		t.Errorf("%v, with %+v", refusal, r.Round().Hold)
	}
}

func TestAStoredDebateStillBriefsARun(t *testing.T) {
	t.Parallel()
	d := reopen(t, "format1/passed.debate.json", DecodeDebate, (*Debate).Encode)
	if briefing := d.Briefing(); !strings.Contains(briefing, "Decided: Watch three readers first.") || !strings.Contains(briefing, "Task 4") {
		t.Errorf("the briefing is %q", briefing)
	}
	if key := d.Idea.Key(); key != "cc129dfb" {
		t.Errorf("the idea's key is now %s, so it would be paid for again", key)
	}
}

func TestARecordThatCannotBeReadOrStoredSaysWhy(t *testing.T) {
	t.Parallel()
	for stored, want := range map[string]string{`{"format": 2, "rounds": {}}`: "upgrade Gauntlet", `{"format": 1, "rounds": {}}`: "reading", `{"for`: "reading"} {
		if _, err := Decode([]byte(stored)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", stored, err)
		}
	}
	if _, err := encode(Run{Goal: strings.Repeat("a", 1<<20)}, 1<<20); err == nil || !strings.Contains(err.Error(), "would pass 1 MB") {
		t.Errorf("too large a record gave %v", err)
	}
}

func TestMeasurementsDoNotPileUp(t *testing.T) {
	t.Parallel()
	for faults, want := range map[int][]string{1: {"final", "piece"}, roomy: {"final"}} {
		r := winning(3)
		r.Round().Whole, r.Measured["piece"] = nil, Measurement{Faults: make([]Fault, faults)}
		r.finish()
		r.Begin(Command{Verb: Continue}, r.Subject, 3, noon)
		if got := slices.Sorted(maps.Keys(r.Measured)); !slices.Equal(got, want) {
			t.Errorf("with %d faults, the next round keeps %q, want %q", faults, got, want)
		}
		if r.Begin(Command{Verb: Start}, r.Subject, 3, noon); len(r.Measured) > 0 {
			t.Error("a new run keeps the old one's measurements")
		}
	}
}
