package publish

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"gauntlet/internal/run"
)

func TestOnlyTheEndOfAPostIsItsKey(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		quoted := keyed(rapid.String().Draw(t, "quoted"), "copied")
		if got := KeyOf(keyed(quoted+rapid.String().Draw(t, "more"), "own") + "\r\n"); got != "own" {
			t.Fatalf("the key is %q", got)
		}
		if got := KeyOf(quoted + "\nand more"); got != "" {
			t.Fatalf("a key in the middle counted: %q", got)
		}
	})
}

// Whatever a hunk holds, its edits do not overlap, and making all of them gives the new file.
func TestEditsRebuildTheFile(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		marks := rapid.StringMatching(`[ +-]{0,6} [ +-]{0,6}`).Draw(t, "marks")
		var before, after []string
		var body strings.Builder
		for i, mark := range marks {
			text := fmt.Sprint("line ", i)
			fmt.Fprintf(&body, "%c%s\n", mark, text)
			if mark != '+' {
				before = append(before, text)
			}
			if mark != '-' {
				after = append(after, text)
			}
		}
		p := must(parsePatch(fmt.Appendf(nil, "--- a/f\n+++ b/f\n@@ -1,%d +1,%d @@\n%s", len(before), len(after), &body)))
		file, limit := slices.Clone(before), len(before)
		for _, e := range slices.Backward(edits(p["f"])) {
			from, to := e.line-1, e.line-1+len(e.old)
			if len(e.old) == 0 || to > limit || !slices.Equal(before[from:to], e.old) {
				t.Fatalf("%+v does not fit %q", e, before)
			}
			file, limit = slices.Replace(file, from, to, e.new...), from
		}
		if !slices.Equal(file, after) {
			t.Fatalf("got %q, want %q", file, after)
		}
	})
}

func FuzzPlace(f *testing.F) {
	f.Add("--- a/f\n+++ b/f\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n\\ No newline at end of file\n", 2, "c")
	f.Add("--- a/f\n+++ b/f\n@@ -1 +0,0 @@\n-a\n\n", -1, "")
	f.Fuzz(func(t *testing.T, text string, line int, quote string) {
		p, _ := parsePatch([]byte(text))
		at, _ := p.place(run.Finding{Path: "f", Line: line, Quote: quote})
		if at != 0 && !slices.ContainsFunc(p.rows("f"), func(r row) bool { return r.line == at }) {
			t.Errorf("line %d is not in the diff", at)
		}
		for _, e := range edits(p["f"]) {
			e.fits(p.rows("f"))
		}
	})
}
