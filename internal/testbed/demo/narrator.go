package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"charm.land/lipgloss/v2"

	"gauntlet/internal/report"
	"gauntlet/internal/run"
	"gauntlet/internal/testbed/hub"
	"gauntlet/internal/testbed/stage"
)

var (
	strong = lipgloss.NewStyle().Bold(true)
	quiet  = lipgloss.NewStyle().Faint(true)
	typed  = lipgloss.NewStyle().Foreground(lipgloss.Cyan)
	marks  = map[run.Status]string{
		run.Pass:       lipgloss.NewStyle().Foreground(lipgloss.Green).Render("✓"),
		run.Fail:       lipgloss.NewStyle().Foreground(lipgloss.Red).Render("✗"),
		run.Unverified: lipgloss.NewStyle().Foreground(lipgloss.Yellow).Render("?"),
	}
)

// A narrator tells what the run's record shows as it changes, each thing once.
type narrator struct {
	out   io.Writer
	began time.Time
	said  map[string]bool
}

func newNarrator(out io.Writer) *narrator { return &narrator{out, time.Now(), map[string]bool{}} }

// line prints text wrapped under itself, after lead. Colour is dropped where it cannot be shown.
func (n *narrator) line(lead, text string) {
	indent := lipgloss.Width(lead)
	text = strings.ReplaceAll(lipgloss.Wrap(text, 96-indent, ""), "\n", "\n"+strings.Repeat(" ", indent))
	_, _ = lipgloss.Fprintln(n.out, lead+text) // the story does not need an audience
}

func (n *narrator) introduce() {
	n.line("", "\n"+strong.Render("Gauntlet, on a small recipe book")+"\n")
	n.line("  Real       ", "gauntlet serve, git, the sandbox, Chromium, every measurement, and Claude Code.")
	n.line("  Stand-ins  ", "GitHub and the model. The agents' words are scripted, so this shows how a run works and not how well a model judges. No account or key is used.")
}

func (n *narrator) conclude(dir string) {
	n.line("", "\n"+strong.Render("The story went as told.")+"\n")
	n.line("  The pull request, and the debate below it  ", typed.Render(dir+"/index.html"))
	n.line("  The pull request in GitHub's REST shapes   ", typed.Render(dir+"/pr.json"))
}

func (n *narrator) act(format string, args ...any) { n.line("", "\n"+fmt.Sprintf(format, args...)) }

func (n *narrator) aside(text string) { n.line("", quiet.Render(text)) }

func (n *narrator) event(key, mark, text string) {
	if !n.said[key] {
		n.said[key] = true
		s := int(time.Since(n.began).Seconds())
		n.line(quiet.Render(fmt.Sprintf("%3d:%02d ", s/60, s%60))+mark+" ", text)
	}
}

// follow narrates a round until it has been reported.
func (n *narrator) follow(ctx context.Context, s *stage.Stage, pr *hub.Pull, round int) (run.Run, error) {
	n.line("", "")
	r, err := s.AwaitRecord(ctx, pr, fmt.Sprintf("the end of round %d", round), func(r *run.Run) bool {
		if len(r.Rounds) == round {
			n.tell(r)
		}
		return stage.Over(pr, r, round)
	})
	if err == nil {
		title, why := report.Headline(&r)
		n.event(title, strong.Render("■"), strong.Render(title+".")+" "+why)
	}
	return r, err
}

func (n *narrator) tell(r *run.Run) {
	rd := r.Round()
	say := func(mark, text string) { n.event(fmt.Sprint(rd.Number, text), mark, text) }
	note := func(text string) { say(quiet.Render("·"), text) }
	note(fmt.Sprintf("Round %d begins: the build, the tests and nine browser gates.", rd.Number))
	if len(rd.Pieces) > 0 {
		note(fmt.Sprintf("The lead plans %d pieces, and a builder starts on each.", len(rd.Pieces)))
		n.event("bar", quiet.Render("·"), "The bar: "+r.Bar)
	}
	for _, v := range r.Reviews(rd) {
		subject, verdict := report.Verdict(v)
		text := strong.Render(subject+":") + " " + verdict + quiet.Render(" · "+report.Reviewer(v.Verdict))
		if v.Outcome == run.AlreadySatisfied {
			text += "\nThe builder said it was already satisfied."
		}
		if v.Verdict.Status != run.Pass {
			text += "\n" + cmp.Or(v.Verdict.Summary, v.Verdict.Gap)
		}
		for _, d := range v.Verdict.Discarded {
			text += "\nIt claimed: " + d.Text + "\nDiscarded, because " + d.Why + "."
		}
		say(marks[v.Verdict.Status], text)
	}
	for _, p := range rd.In(run.Landed) {
		note("Landed " + report.Short(p.Commit) + " " + p.Title)
	}
}
