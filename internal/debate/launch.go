package debate

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"gauntlet/internal/agent"
	"gauntlet/internal/run"
)

// A harness is how one agent program gets isolated builders and fresh critics, and what it lacks for that.
type harness struct{ builder, critic, lacks string }

var harnesses = map[string]harness{
	"claude": {builder: "a subagent", critic: "a new read-only subagent"},
	"codex":  {builder: "a `codex exec` process", critic: "a new `codex exec --sandbox read-only` process"},
	"pi": {
		builder: "a `pi -p` process", critic: "a new `pi -p --tools read,grep,find,ls` process",
		lacks: "pi has no built-in way to delegate and no sandbox, so the prompt starts separate pi processes, and only their worktrees keep builders apart.",
	},
}

// The loop's contract. It is here, and not in a model's hands, so that no model can drop it.
const (
	splitAndJudge = "You are the lead: split the work into the smallest pieces that can be judged alone. " +
		"Give each to an isolated builder, %s in its own git worktree. " +
		"Then have a fresh critic, %s, inspect the real output against the bar, without the builder's account of it. " +
		"Use blind A/B only for comparable things, with neutral names and the order swapped; a tie is no win, and nor is anything unchecked. " +
		"Repair the largest gap, and have a fresh critic judge again."
	stopControls = "Keep a live progress file, progress.md, with the bar, each verdict and the largest gap. " +
		"If the pieces clash, you may run one smoothing pass; either way, end with a fresh review of the whole. " +
		"Stop when the whole clears the bar, when I say stop, when two rounds close no gap, or after %s. " +
		"The round count is a cap, never a victory: if you stop short of the bar, say so and name what is left."
)

// The limits that keep a launch prompt short.
const (
	goalWords   = 80
	phraseWords = 25
	mostPhrases = 4
)

// sentenceEnd leaves "e.g. This" and "vs. That" alone.
var sentenceEnd = regexp.MustCompile(`((?:[\pL\pN]{3}|\d|\d \pL{1,2})[.!?]) \p{Lu}`)

// launch sets the lead's aim within the contract. Whatever the user or a model wrote is put on one line, so the paragraphs are ours.
func launch(w Wish, aim agent.Aim, unopened []string) run.Design {
	h, goal, bar := harnesses[w.Harness], run.Normalise(w.Goal), stopped(brief(aim.Bar, lineWords))
	if cut(goal, goalWords) != goal {
		goal = brief(cmp.Or(strings.TrimSpace(aim.Goal), goal), goalWords)
	}
	standard := "The bar: " + bar
	if len(w.References) > 0 {
		standard += " References: " + stopped(run.Normalise(strings.Join(w.References, ", "))) + " Open each first, and tell me if you cannot; never judge against one from memory."
	}
	standard += phrases(" Gates that must pass, whatever any critic says: ", aim.Gates)
	rounds := fmt.Sprint(w.Rounds, " rounds")
	if w.Rounds == 1 {
		rounds = "1 round"
	}
	paragraphs := []string{
		"Goal: " + stopped(goal) + phrases(" Constraints: ", aim.Constraints),
		standard,
		fmt.Sprintf(splitAndJudge, h.builder, h.critic),
		fmt.Sprintf(stopControls, rounds),
	}

	note := h.lacks
	if len(unopened) > 0 {
		note = strings.TrimSpace("Could not open " + strings.Join(unopened, "; ") + ". The bar was set without seeing that. " + note)
	}
	if end := sentenceEnd.FindStringSubmatchIndex(bar); end != nil {
		bar = bar[:end[3]]
	}
	return run.Design{Harness: w.Harness, Bar: bar, Prompt: strings.Join(paragraphs, "\n\n"), Note: note}
}

// phrases returns lead and the first few items as one sentence, or nothing if there are none.
func phrases(lead string, items []string) string {
	var kept []string
	for _, item := range items {
		if item = strings.TrimRight(brief(item, phraseWords), ".;"); item != "" && len(kept) < mostPhrases {
			kept = append(kept, item)
		}
	}
	if kept == nil {
		return ""
	}
	return lead + stopped(strings.Join(kept, "; "))
}

// stopped ends text with a full stop, unless it has its like.
func stopped(text string) string {
	if strings.TrimRight(text, ".!?…") != text {
		return text
	}
	return text + "."
}
