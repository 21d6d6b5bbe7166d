package sample

import (
	"gauntlet/internal/agent"
	"gauntlet/internal/run"
	"gauntlet/internal/testbed/model"
)

// The idea that is debated once the contents page is finished.
const (
	IdeaTitle = "A shopping list for the chapters you pick"
	Idea      = `**Description:** Tick chapters on the contents page, and get one list of their ingredients.
**Intent:** A reader plans the week and shops once.
**Purpose:** Today they copy ingredients by hand from several pages.
**Beneficiary:** Home cooks who use the book every week.
**Capabilities:** Pick chapters, add up like ingredients, print.
**Constraints:** The book stays a static site, with no accounts.
**Urgency:** The contents page is fresh in our minds.
**Success test:** Readers like it.
**Category:** Feature`
)

// debateScript plays the debate's agents, and the lead who writes its tasks.
func debateScript(r model.Request) any {
	if r.Role == run.Lead {
		return tasks
	}
	return turns[r.Role][r.Round-1]
}

var turns = map[run.Role][2]any{
	run.Devil: {
		agent.Speech{Text: `Problem: copying by hand is plausible, but no reader is quoted as minding.
Beneficiary: weekly cooks gain. Sound.
Cost: "add up like ingredients" hides the work. A pinch and 5 g of salt do not add.
Success test: "readers like it" cannot fail.
Overlap: the contents page is where this would live, and it does none of it.
Urgency: being fresh in our minds is our convenience, not the reader's loss.`},
		agent.Speech{Text: `The timed trial answers the problem and the success test. I concede both.
Cost: grouping without adding leaves five lines of salt, so the reader still does the sums.
Urgency: nothing is lost by waiting, and nobody has said why it should go first.`},
	},
	run.Advocate: {
		agent.Speech{Text: `Problem: valid. Watch five readers make a list by hand before building.
Cost: valid. Group like ingredients, and leave their amounts as written.
Success test: valid. Four of five readers get a list for three chapters in under 30 seconds.
Urgency: valid. Drop the claim.`},
		agent.Speech{Text: `Cost: valid. Adding only amounts in the same unit is a middle way, but needs every amount marked up. A person must choose.
Urgency: valid. It is a choice between building now and waiting for the five readers.`},
	},
	run.Mediator: {
		agent.Mediation{Summary: "A trial with five readers resolves the problem and the success test. Round two must settle how amounts are combined, and why now."},
		agent.Mediation{
			Summary: "The idea is sound once its success test is a timed trial with five readers. Two points are open: how amounts are combined, and when to start.",
			Scorecard: []agent.Mark{
				{Dimension: "problem", Status: run.Pass, Reason: "Watching five readers will show whether it is real."},
				{Dimension: "beneficiary", Status: run.Pass, Reason: "Weekly cooks gain, and nobody else pays."},
				{Dimension: "cost", Status: run.Warn, Reason: "Adding amounts across units is most of the work."},
				{Dimension: "success_test", Status: run.Pass, Reason: "Now four of five readers, in under 30 seconds."},
				{Dimension: "overlap", Status: run.Pass, Reason: "It builds on the contents page and repeats nothing."},
				{Dimension: "urgency", Status: run.Fail, Reason: "Nothing is lost by waiting."},
			},
			Decisions: []agent.OpenPoint{
				{Question: "How should the list combine amounts?", Recommended: "a", Options: []string{
					"Group them as written, and leave the sums to the reader.",
					"Add those in the same unit, which means marking up every amount.",
				}},
				{Question: "When should building start?", Recommended: "b", Options: []string{
					"Now, at the risk that nobody needs it.",
					"After watching five readers, which costs a week.",
				}},
			},
		},
	},
}

var tasks = agent.Plan{
	Bar: "Four of five readers get a correct list for three chapters in under 30 seconds.",
	Pieces: []agent.PlannedPiece{
		task("watch", "Watch three readers", "A note of how each makes a list by hand.", "The note gives three times, in seconds."),
		task("pick", "Let readers pick chapters", "A tick box beside each chapter in the contents.", "Three ticks survive a reload."),
		task("list", "Show the list", "A printable page of the picked chapters' ingredients, grouped.", "No ingredient of a picked chapter is missing."),
		task("trial", "Time five readers", "A table of their times.", "Four are under 30 seconds."),
	},
}

func task(id, title, deliverable, check string) agent.PlannedPiece {
	return agent.PlannedPiece{ID: id, Title: title, Task: deliverable, Paths: []string{}, Criteria: []agent.PlannedCriterion{{Text: check, Method: "source"}}}
}
