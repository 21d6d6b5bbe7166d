package cli

import (
	"fmt"
	"strings"

	"gauntlet/internal/report"
	"gauntlet/internal/run"
)

// debateText shows a debate that is over: what it found, what is left to decide, and what to type next.
func (e *Env) debateText(d *run.Debate, page string) string {
	columns, _ := e.window(e.Out)
	parts := []string{
		hang("", strong.Render(inert(d.Idea["title"])+": "+report.DebateHeadline(d)), columns) + "\n" + hang("", inert(d.Transcript[run.Turns-1].Text), columns),
	}
	var scores [][]string
	for _, s := range d.Scorecard {
		scores = append(scores, []string{tick(s.Status) + " " + string(s.Status), run.Spell(s.Dimension), inert(s.Reason)})
	}
	parts = append(parts, aligned(scores, columns))
	for _, c := range d.Decisions {
		parts = append(parts, decisionText(c, columns))
	}
	if open := d.Open(); len(open) > 0 {
		decide := fmt.Sprint("gauntlet decide ", open[0].Number, " ")
		parts = append(parts, strong.Render("Next")+"\n"+aligned([][]string{
			{typed.Render(decide + open[0].Recommended), "takes the recommendation"},
			{typed.Render(decide + `"…"`), "answers in your own words"},
		}, columns))
	} else {
		lines := []string{hang(strong.Render("The bar: "), inert(d.Bar), columns), ""}
		for i, t := range d.Tasks {
			lines = append(lines, hang(fmt.Sprintf("  [ ] %d. ", i+1), strong.Render(inert(t.Title)), columns))
			if t.Deliverable != "" {
				lines = append(lines, hang("         ", inert(t.Deliverable), columns))
			}
			lines = append(lines, hang("         Check: ", inert(t.Check()), columns))
		}
		parts = append(parts, strings.Join(lines, "\n"))
	}
	return report.Blocks(append(parts, quiet.Render(report.DebateSpent(d)+" · transcript in "+inert(e.relative(page))))...)
}

func decisionText(c run.Decision, columns int) string {
	lines := []string{hang(strong.Render(fmt.Sprintf("%d. ", c.Number)), strong.Render(inert(c.Question)), columns)}
	for i, option := range c.Options {
		lead, text, letter := "   ", inert(option), run.Letter(i)
		if letter == c.Choice {
			lead = " " + tick(run.Pass) + " "
		}
		if letter == c.Recommended {
			text += quiet.Render(" (recommended)")
		}
		lines = append(lines, hang(lead+typed.Render(letter)+") ", text, columns))
	}
	if c.Made() && c.Choice == "" {
		lines = append(lines, hang(" "+tick(run.Pass)+" In your words: ", inert(c.Answer), columns))
	}
	return strings.Join(lines, "\n")
}
