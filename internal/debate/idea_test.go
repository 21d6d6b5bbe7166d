package debate

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"gauntlet/internal/run"
)

func TestReadIdea(t *testing.T) {
	for text, want := range map[string]run.Idea{
		"\uFEFF# Soup\r\n\r\n## SUCCESS_TEST:\r\nHot\r\n":              {"title": "Soup", "success_test": "Hot"},
		"\x1b[1mIntent:\x1b[0m Warm\x00":                               {"intent": "Warm"},
		"Soup\n====\nIntent\n------\nWarm\n\n---\n":                    {"title": "Soup", "intent": "Warm"},
		"### Intent\n\n_No response_\n\n### Purpose\n\nLunch":          {"purpose": "Lunch"},
		"### Intent\n\n_No response_\n\nIntent: Warm":                  {"intent": "Warm"},
		"## Intent\nWarm.\nPurpose: none\n## Purpose\nLunch":           {"intent": "Warm.\nPurpose: none", "purpose": "Lunch"},
		"## Intent\nWarm\n### Detail\nVery\n## Links\nNone":            {"intent": "Warm\n### Detail\nVery", "notes": "## Links\nNone"},
		"## Intent\n```\n# Purpose\nUrgency: high\n```":                {"intent": "```\n# Purpose\nUrgency: high\n```"},
		"```md\nIntent: Warm\nPurpose: Lunch\n```":                     {"intent": "Warm", "purpose": "Lunch"},
		"Constraints:\n- No salt\n- Time: an hour\nUrgency:\n":         {"constraints": "- No salt\n- Time: an hour"},
		"## Intent\n#12 asks for it\n<!-- Urgency: high -->":           {"intent": "#12 asks for it"},
		"| Intent | Warm: very |\n| **Category** | Food |\nUrgency: ?": {"intent": "Warm: very", "category": "Food"},
	} {
		got, err := ReadIdea("", []byte(text))
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Errorf("%q: %v\n%s", text, err, diff)
		}
	}
	if idea, _ := ReadIdea("Stew", []byte("Title: Soup")); idea["title"] != "Stew" {
		t.Errorf("the issue's title gave way to %q", idea["title"])
	}
	if _, err := ReadIdea("", make([]byte, MaxIdea+1)); err == nil {
		t.Error("an idea past the limit was read")
	}
	if idea, _ := ReadIdea("", []byte(run.Idea{}.Template())); len(idea) != 0 {
		t.Errorf("the blank template says %v", idea)
	}
}

func TestFieldsAreReadHoweverTheyAreWritten(t *testing.T) {
	forms := []string{"%s: %s", "  %s :%s", "- **%s:** %s", "**%s**: %s", "3. %s:\n%s", "## %s\n\n%s", "### %s: %s", "**%s**\n%s", "%s：%s"}
	rapid.Check(t, func(t *rapid.T) {
		want, text := run.Idea{}, ""
		for _, f := range rapid.Permutation(run.IdeaFields).Draw(t, "order") {
			name := strings.ReplaceAll(f.Name, "_", rapid.SampledFrom([]string{"_", " ", "-", "", "\u00a0 "}).Draw(t, "space"))
			if rapid.Bool().Draw(t, "upper") {
				name = strings.ToUpper(name)
			}
			want[f.Name] = rapid.StringMatching(`[0-9]{1,3} [a-zé]{1,4}(: [a-z]{2})?`).Draw(t, "value")
			text += fmt.Sprintf(rapid.SampledFrom(forms).Draw(t, "form"), name, want[f.Name]) + rapid.SampledFrom([]string{"\n", " \r\n\r\n"}).Draw(t, "end")
		}
		if got, _ := ReadIdea("", []byte(text)); !cmp.Equal(want, got) {
			t.Fatalf("%s\n%s", text, cmp.Diff(want, got))
		}
	})
}

func FuzzReadIdea(f *testing.F) {
	f.Add("# Soup\nIntent: Warm\n## Purpose\n```\nLunch\n```\n| Urgency | Now |")
	f.Add(run.Idea{}.Template())
	f.Fuzz(func(t *testing.T, text string) {
		idea, _ := ReadIdea("", []byte(text))
		for name, value := range idea {
			if name != run.IdeaNotes && fieldNamed(name) != name || strings.TrimSpace(value) == "" {
				t.Fatalf("%q is read as %q", name, value)
			}
		}
	})
}

func TestMostLike(t *testing.T) {
	all := []run.Similar{
		{Number: 1, Title: "The recipe page is slow"},
		{Number: 2, Title: "Dark mode", Text: "For the night."},
		{Number: 3, Title: "Print shopping lists", Text: "From any recipe."},
	}
	var got []int
	for _, s := range mostLike(run.Idea{"title": "A shopping list", "description": "For the week's recipes"}, all) {
		got = append(got, s.Number)
	}
	if !slices.Equal(got, []int{3, 1}) {
		t.Errorf("got %v, want [3 1]", got)
	}
}
