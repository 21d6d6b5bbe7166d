package event

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"gauntlet/internal/run"
)

func TestTheGrammar(t *testing.T) {
	for body, want := range map[string]string{
		"/gauntlet continue": "continue|",
		" /Gauntlet Continue\r\n\r\nMind the\r\nfooter\r\n": "continue|Mind the\nfooter",
		"\uFEFF\n\n/GAUNTLET\u00a0 start  Make it Fast ":    "start|Make it Fast",
		"/gauntlet stop!":                     "stop|",
		"/gauntlet: dismiss f-12ab by design": "dismiss|f-12ab by design",
		"/gauntlet decide 2 b":                "decide|2 b",
		"/gauntlet":                           "help|",
		"/gauntlet\nstop":                     "help|",
		"/gauntlet contniue now":              "unknown|contniue",
		"/gauntlet close":                     "unknown|close",
		"/gauntlet resume":                    "unknown|resume",
		"/gauntlet continue\n\nOn Monday, bot wrote:\n> ### Round 1\nmore": "continue|",
		"/gauntlet continue\n> quoted\nmine\n-- \nSent from a phone":       "continue|mine",

		"> /gauntlet continue":            "",
		"Thanks!\n\n/gauntlet continue":   "",
		"```\n/gauntlet continue\n```":    "",
		"`/gauntlet continue`":            "",
		"    /gauntlet continue":          "",
		"\n\t/gauntlet continue":          "",
		"<!--\n/gauntlet continue\n-->":   "",
		"/gauntlets continue":             "",
		"/gauntlet/internal/run is wrong": "",
		"":                                "",
	} {
		got := ""
		if verb, text, ok := parseCommand(body); ok {
			got = string(verb) + "|" + text
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", body, got, want)
		}
	}
}

func TestHoweverACommandIsTypedItMeansTheSame(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := rapid.SampledFrom(commands).Draw(t, "command")
		text := rapid.StringMatching(`([a-zé0-9]+( [A-Z]+)*)?`).Draw(t, "text")
		typed := strings.Map(func(r rune) rune {
			return rapid.SampledFrom([]rune{r, []rune(strings.ToUpper(string(r)))[0]}).Draw(t, "case")
		}, prefix+rapid.StringMatching(`[ \t]{1,3}`).Draw(t, "gap")+string(c.verb))
		body := rapid.StringMatching(`( *\r?\n)* {0,3}`).Draw(t, "lead") + typed +
			rapid.StringMatching(`( |\r?\n)+`).Draw(t, "break") + text + rapid.StringMatching(`( |\r?\n)*`).Draw(t, "tail")
		if verb, got, ok := parseCommand(body); !ok || verb != c.verb || got != text {
			t.Fatalf("%q: got %q %q", body, verb, got)
		}
		if _, _, ok := parseCommand(rapid.SampledFrom([]string{"> ", "```\n", "Hello\n"}).Draw(t, "before") + body); ok {
			t.Fatal("it counted after other text")
		}
	})
}

func TestSuggestions(t *testing.T) {
	for word, want := range map[string]run.Verb{
		"contniue": run.Continue, "CONT": run.Continue, "sotp": run.Stop, "stauts": run.Show, "run": run.Start, "cancel": run.Stop, "please": Help,
	} {
		if got := suggest(word); got != want {
			t.Errorf("%s: got %s, want %s", word, got, want)
		}
	}
}

func FuzzParseCommand(f *testing.F) {
	f.Add(" /Gauntlet Continue\r\nmore")
	f.Add("\u200b/gauntlet:\xff")
	f.Fuzz(func(t *testing.T, body string) {
		verb, _, ok := parseCommand(body)
		if _, known := lookUp(verb); ok && !known && verb != Unknown {
			t.Errorf("%q gave the verb %q, which nobody may type", body, verb)
		}
	})
}
