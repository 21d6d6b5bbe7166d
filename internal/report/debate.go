package report

import (
	"fmt"
	"regexp"
	"strings"

	"gauntlet/internal/run"
)

// DebateHeadline says where a debate stands, in Gauntlet's own words.
func DebateHeadline(d *run.Debate) string {
	switch {
	case d.State() == run.Passed:
		return "passed"
	case d.State() == run.Debating:
		return fmt.Sprintf("%d of %d turns taken", len(d.Transcript), run.Turns)
	case d.Settled():
		return "all decided, with the tasks to come"
	}
	return count(len(d.Open()), "decision") + " to make"
}

// DebateSpent sums up what d has cost.
func DebateSpent(d *run.Debate) string { return cost(d.Spend, d.Spend.Time) }

// Debate is the debate's one comment: the scorecard and the menu, with the transcript folded below.
func Debate(d *run.Debate, l Links) string {
	b := newBody(&run.Run{}, l)
	b.verdict(d)
	b.add(fold("Transcript", b.transcript(d)...))
	return b.finish(run.DebatePage, "<sub>"+DebateSpent(d)+"</sub>")
}

// DebatePage is the whole of a debate, as a file.
func DebatePage(d *run.Debate) string {
	b := newBody(&run.Run{}, Links{Terminal: d.Similar == nil})
	b.verdict(d)
	if d.State() == run.Passed {
		b.tasks(d)
	}
	b.add("### Transcript")
	b.add(b.transcript(d)...)
	return b.finish("", DebateSpent(d))
}

var scoreIcon = map[run.Status]string{run.Pass: "✅", run.Warn: "⚠️", run.Fail: "❌"}

func (b *body) verdict(d *run.Debate) {
	icon := "⚖️"
	if d.State() == run.Passed {
		icon = "🟢"
	}
	b.add("### "+icon+" Debate: "+DebateHeadline(d), labelled("Idea", b.name(d.Idea["title"])))
	if d.State() == run.Debating {
		return
	}
	var rows []string
	for _, s := range d.Scorecard {
		rows = append(rows, Row(run.Spell(s.Dimension), scoreIcon[s.Status]+"\u00a0"+string(s.Status), b.text(s.Reason)))
	}
	b.add(b.text(d.Transcript[run.Turns-1].Text), Table([]string{"Dimension", "Score", "Why"}, rows))
	for _, c := range d.Decisions {
		b.decision(c, d.Settled())
	}
	if open := d.Open(); len(open) > 0 {
		how, decide := "Tick one box for each, or comment ", fmt.Sprint(b.Command("decide"), " ", open[0].Number, " ")
		if b.Terminal {
			how = "Run "
		}
		b.add(labelled("Next", how+Code(decide+open[0].Recommended)+" or "+Code(decide+"your own words")+
			". You can change your mind until the last is decided; then the idea passes."))
	}
}

// decision has no boxes once it is final, since a tick could change nothing.
func (b *body) decision(c run.Decision, final bool) {
	b.add(fmt.Sprintf("#### %d. %s", c.Number, b.text(c.Question)))
	var options []string
	for i, option := range c.Options {
		box, letter := "[ ] ", run.Letter(i)
		if letter == c.Choice {
			box = "[x] "
		}
		line := fmt.Sprintf("**%d%s** %s", c.Number, letter, b.name(option))
		if letter == c.Recommended {
			line += " *(recommended)*"
		}
		if final {
			box = ""
		}
		options = append(options, box+line)
	}
	b.add(list(options))
	if c.Made() {
		label := "Decided"
		if c.Choice != "" {
			label += fmt.Sprintf(" %d%s", c.Number, c.Choice)
		}
		b.add("> " + labelled(join(" by ", label, b.code(c.By)), b.text(c.Answer)))
	}
}

var tickedOption = regexp.MustCompile(`(?m)^\*\*(\d+[a-z])\*\* `)

// Ticked returns the options, such as "1a 2b", that these lines of a menu stand for.
func Ticked(lines string) string {
	var options []string
	for _, m := range tickedOption.FindAllStringSubmatch(lines, -1) {
		options = append(options, m[1])
	}
	return strings.Join(options, " ")
}

func (b *body) transcript(d *run.Debate) (blocks []string) {
	for _, t := range d.Transcript {
		blocks = append(blocks, fmt.Sprintf("**Round %d · %s**", t.Round, t.Speaker()), Paragraphs(t.Text))
	}
	var similar []string
	for _, s := range d.Similar {
		// In a code span, the number leaves no trace on the other issue.
		similar = append(similar, fmt.Sprintf("`#%d` %s (%s)", s.Number, b.name(s.Title), s.Kind))
	}
	if similar != nil {
		blocks = append(blocks, "**Compared for overlap**", list(similar))
	}
	return blocks
}

// Tasks is the task list of an idea that has passed.
func Tasks(d *run.Debate, l Links) string {
	b := newBody(&run.Run{}, l)
	b.tasks(d)
	return b.finish(run.DebatePage, "No round was started. A later run on this work is given the decisions and these tasks.")
}

func (b *body) tasks(d *run.Debate) {
	b.add("### 🟢 Greenlight: "+count(len(d.Tasks), "task"), labelled("The bar", b.text(d.Bar)))
	var items []string
	for i, t := range d.Tasks {
		task := join(" ", fmt.Sprintf("[ ] **%d.**", i+1), sentence(b.name(t.Title)), b.text(t.Deliverable))
		items = append(items, task+"<br>"+labelled("Check", b.text(t.Check())))
	}
	if items != nil {
		b.add(list(items))
	}
}

// Design is design mode's whole answer.
func Design(d run.Design) string {
	return Blocks(labelled("The bar", Text(d.Bar)), Fence("text", d.Prompt), labelled("Note", Text(d.Note)))
}
