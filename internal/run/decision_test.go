package run

import (
	"fmt"
	"testing"
	"time"
)

func TestParseChoices(t *testing.T) {
	for text, want := range map[string]string{
		"1 b": "[{1 b }]", " #2:  (B). ": "[{2 b }]", "1a, 2 `c`": "[{1 a } {2 c }]", "1 b\n\nSent from a phone": "[{1 b }]",
		"1 a smaller cache": "[{1  a smaller cache}]", "2. 3 weeks,\nat most": "[{2  3 weeks, at most}]", "1 no": "[{1  no}]",
		"": "[]", "1": "[]", "b": "[]", "1 ?": "[]", "1a 1b": "[]", "99999999999999999999 a": "[]",
	} {
		if got, err := ParseChoices(text); fmt.Sprint(got) != want || (err != nil) != (want == "[]") {
			t.Errorf("%q: got %v, %v, want %s", text, got, err, want)
		}
	}
}

func TestDecide(t *testing.T) {
	options := []string{"Now", "Later"}
	d := Debate{Transcript: make([]Turn, Turns), Decisions: []Decision{{Number: 1, Options: options}, {Number: 2, Options: options}}}
	for _, step := range []struct {
		text    string
		second  int64
		refused bool
		answers string
	}{
		{"1a 2c", 1, true, "/"},
		{"0 a", 1, true, "/"},
		{"1 a", 2, false, "Now/"},
		{"1 b", 4, false, "Later/"},
		{"1 a", 3, false, "Later/"}, // It was typed before the last, and delivered after.
		{"2 In May", 5, false, "Later/In May"},
		{"1 b", 6, false, "Later/In May"},
		{"1 a", 7, true, "Later/In May"},
	} {
		choices, _ := ParseChoices(step.text)
		err := d.Decide(choices, "writer", time.Unix(step.second, 0))
		if got := d.Decisions[0].Answer + "/" + d.Decisions[1].Answer; got != step.answers || (err != nil) != step.refused {
			t.Fatalf("after %q: got %s, %v", step.text, got, err)
		}
	}
	if d.State() != Deciding || d.Briefing() != "" {
		t.Error("it passed without its tasks")
	}
}

func FuzzParseChoices(f *testing.F) {
	f.Add("1a, 2 (b)")
	f.Add("1 K")
	f.Fuzz(func(t *testing.T, text string) {
		d := Debate{Decisions: []Decision{{Number: 1, Options: []string{"Now"}}}}
		if choices, err := ParseChoices(text); err == nil && d.Decide(choices, "", time.Time{}) == nil && !d.Decisions[0].Made() {
			t.Fatal("it was accepted, and decided nothing")
		}
	})
}
