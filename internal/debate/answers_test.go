package debate

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"gauntlet/internal/agent"
	"gauntlet/internal/report"
	"gauntlet/internal/run"
)

func TestRecommended(t *testing.T) {
	for v, want := range map[any]string{
		"b": "b", "(B)": "b", "Option c: it is cheap": "c", 0.0: "a", 1.0: "b", "1": "b", 3.0: "c", "a trial.": "c",
		"d": "", 4.0: "", -1.0: "", "a guess": "", "": "", true: "",
	} {
		d, err := readDecision(agent.OpenPoint{Question: "Which?", Options: []string{"a) All", "b) Half", "A trial"}, Recommended: v})
		if d.Recommended != want || (err != nil) != (want == "") || d.Options[1] != "Half" {
			t.Errorf("%#v: got %+v, %v, want %q", v, d, err, want)
		}
	}
}

func TestOnlyAWholeScorecardPassesUnasked(t *testing.T) {
	var clean []agent.Mark
	for _, d := range run.Dimensions {
		clean = append(clean, agent.Mark{Dimension: run.Spell(d), Status: run.Pass})
	}
	failing := append([]agent.Mark{{Dimension: "problem", Status: run.Fail}}, clean[1:]...)
	risky := append([]agent.Mark{{Dimension: "problem", Status: run.Warn}}, clean[1:]...)
	open := []agent.OpenPoint{{Question: "When?", Options: []string{"Now", "Later"}, Recommended: "a"}}
	const refused = -1
	for name, c := range map[string]struct {
		agent.Mediation
		decisions int
	}{
		"clean":                         {agent.Mediation{Scorecard: clean}, 0},
		"a row short, with a decision":  {agent.Mediation{Scorecard: clean[1:], Decisions: open}, 1},
		"a row short, with none":        {agent.Mediation{Scorecard: clean[1:], Decisions: open[:0]}, refused},
		"no scorecard":                  {agent.Mediation{Decisions: open}, refused},
		"failing, with a decision":      {agent.Mediation{Scorecard: failing, Decisions: open}, 1},
		"failing, with none":            {agent.Mediation{Scorecard: failing, Decisions: open[:0]}, 1},
		"a warning, with none":          {agent.Mediation{Scorecard: risky, Decisions: open[:0]}, 0},
		"a warning, with the list gone": {agent.Mediation{Scorecard: risky}, 1},
	} {
		scorecard, decisions, err := readVerdict(c.Mediation)
		if (err != nil) != (c.decisions == refused) || err == nil && (len(scorecard) != len(run.Dimensions) || len(decisions) != c.decisions) {
			t.Errorf("%s: got %v, %v, %v", name, scorecard, decisions, err)
		}
	}
}

func TestTasksFollowWhatTheyNeed(t *testing.T) {
	piece := func(id string, after ...string) agent.PlannedPiece {
		return agent.PlannedPiece{ID: id, After: after, Criteria: []agent.PlannedCriterion{{Text: "Done"}}}
	}
	tasks, err := readTasks(agent.Plan{Bar: "Hot", Pieces: []agent.PlannedPiece{piece("serve", "boil"), piece("chop", "unknown"), piece("boil")}})
	if err != nil || tasks[0].ID+tasks[1].ID+tasks[2].ID != "chopboilserve" {
		t.Errorf("got %v, %v", tasks, err)
	}
	for _, pieces := range [][]agent.PlannedPiece{{piece("a", "b"), piece("b", "a")}, {{ID: "unchecked"}}} {
		if _, err := readTasks(agent.Plan{Bar: "Hot", Pieces: pieces}); err == nil {
			t.Errorf("%v was accepted", pieces)
		}
	}
}

func TestCut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, words := rapid.StringMatching(`([a-zé字]{1,30}[ \n]{1,2}){0,12}`).Draw(t, "text"), rapid.IntRange(1, 10).Draw(t, "words")
		got := cut(text, words)
		fits := len(strings.Fields(text)) <= words && len(text) <= words*wordBytes
		if len(strings.Fields(got)) > words || !utf8.ValidString(got) || !strings.HasPrefix(text, strings.TrimSuffix(got, "…")) || fits && got != strings.TrimSpace(text) {
			t.Fatalf("got %q", got)
		}
	})
}

func TestNoTextBreaksTheLaunchPrompt(t *testing.T) {
	hostile := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{"```", "````", "\n", "\n\n", "\r", "~~~", " @all ", "word "}), 0, 200), func(parts []string) string {
		return "x" + strings.Join(parts, "")
	})
	rapid.Check(t, func(t *rapid.T) {
		text, name := hostile.Draw(t, "text"), rapid.SampledFrom([]string{"claude", "codex", "pi"}).Draw(t, "harness")
		d := launch(Wish{Goal: text, References: []string{text}, Harness: name, Rounds: 4}, agent.Aim{Goal: text, Bar: text, Gates: []string{text}, Constraints: []string{text}}, nil)
		lines := strings.Split(report.Design(d), "\n")[2:]
		if fence := strings.TrimSuffix(lines[0], "text"); lines[8] != fence || strings.Contains(strings.Join(lines[1:8], "\n"), fence) {
			t.Fatalf("not four paragraphs in one block:\n%s", strings.Join(lines, "\n"))
		}
		for _, clause := range []string{"split", "isolated", "fresh critic", "blind A/B", "tie is no win", "largest gap", "4 rounds", "never a victory", "progress.md", "smoothing"} {
			if !strings.Contains(d.Prompt, clause) {
				t.Fatalf("the contract lost %q", clause)
			}
		}
		if strings.Contains(d.Prompt, "subagent") != (name == "claude") || strings.Contains(d.Prompt, "codex") != (name == "codex") {
			t.Fatalf("%s is told of another harness's features:\n%s", name, d.Prompt)
		}
	})
}

func TestTheBarIsOneSentence(t *testing.T) {
	for _, first := range []string{"Beat one site, e.g. MDN.", "Load in 2 s."} {
		if d := launch(Wish{Goal: "Docs"}, agent.Aim{Bar: fmt.Sprint(first, " Tests pass")}, nil); d.Bar != first || !strings.Contains(d.Prompt, "Tests pass.") {
			t.Errorf("got %+v", d)
		}
	}
}
