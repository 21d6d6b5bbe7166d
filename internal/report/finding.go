package report

import (
	"cmp"
	"slices"
	"strings"

	"gauntlet/internal/run"
)

// Fresh returns the findings that v is the first to raise, the most important first. Only those are posted.
func Fresh(r *run.Run, v run.Review) []run.Finding {
	fresh := slices.DeleteFunc(slices.Clone(v.Verdict.Findings), func(f run.Finding) bool { return repeats(r, v, f) })
	run.SortFindings(fresh)
	return fresh
}

func repeats(r *run.Run, v run.Review, f run.Finding) bool {
	known := r.Finding(f.ID)
	return known != nil && known.Review != v.Key
}

// Comment is one finding as a comment on the diff. nearby says that it does not sit on its own line.
func Comment(f run.Finding, l Links, nearby bool) string {
	b := newBody(&run.Run{}, l)
	b.add(b.label(f), b.text(f.Text))
	if nearby {
		b.add(join(" ", "This is about", cmp.Or(b.place(f), "the work"), "as it was judged, which this diff does not show:"), b.excerpt(f))
	}
	b.add(b.picture("The finding on screen", f.Picture))
	whole := run.ProgressFile
	if f.Review != "" {
		whole = run.Review{Key: f.Review}.File()
	}
	return b.finish(whole, b.howToDismiss(b.clip(f.ID, maxName)))
}

// Suggestion offers lines, from the piece called title, in place of those the comment sits on.
// It reports false if they cannot be posted exactly as they are.
func Suggestion(title string, lines []string) (string, bool) {
	var code strings.Builder
	for _, line := range lines {
		code.WriteString(line + "\n")
	}
	text := code.String()
	mark := ticks(text, 3)
	comment := "Accepted work from the piece “" + Text(title) + "”:\n\n" + mark + "suggestion\n" + text + mark
	return comment, breakKeys(Clean(text)) == text && len(comment) <= Limit
}

var basisName = map[run.Basis]string{
	run.BasisGate: "measured by a gate", run.BasisBrand: "against the brand or standards", run.BasisBan: "banned by the brief",
	run.BasisNonGoal: "a non-goal", run.BasisCriterion: "misses a criterion", run.BasisOpinion: "opinion, advisory",
}

// label says how much f matters, what it rests on, and what to call it.
func (b *body) label(f run.Finding) string {
	return join(" · ", "**"+priority(f)+"**", basisName[f.Basis], b.code(f.ID))
}

func priority(f run.Finding) string { return cmp.Or(capital(string(f.Priority)), "Finding") }

func (b *body) excerpt(f run.Finding) string {
	return cmp.Or(b.fence("diff", f.Hunk), b.fence("text", f.Quote))
}

func (b *body) howToDismiss(id string) string {
	return "<sub>Not a problem? " + Code(b.Command(run.Dismiss)+" "+id+" your reason") + "</sub>"
}

// inBrief is a finding without its hunk and picture.
func (b *body) inBrief(f run.Finding) string {
	return labelled(priority(f), b.text(f.Text)) + small(b.code(f.ID), cmp.Or(b.place(f), b.view(f.View)), basisName[f.Basis])
}

// inFull is the most findings that a review on GitHub shows with their hunks and pictures.
const inFull = 8

// findings adds those of v that are not on the diff, and names the others.
func (b *body) findings(v run.Review, inline []string) {
	var full, brief, placed, repeated []string
	for _, f := range Fresh(b.r, v) {
		switch {
		case slices.Contains(inline, f.ID):
			placed = append(placed, join(" · ", b.label(f), b.place(f)))
		case len(full) == inFull && b.Repo != "":
			b.clipped, brief = true, append(brief, b.inBrief(f))
		default:
			picture := f.Picture
			if slices.ContainsFunc(v.Pictures, func(c run.Comparison) bool { return c.After == picture }) {
				picture = ""
			}
			full = append(full, Blocks(b.inBrief(f), b.excerpt(f), b.picture("The finding on screen", picture)))
		}
	}
	for _, f := range v.Verdict.Findings {
		named := slices.ContainsFunc(v.Verdict.Criteria, func(a run.Assessment) bool { return a.ID == f.ID })
		if repeats(b.r, v, f) && !named {
			repeated = append(repeated, b.code(f.ID))
		}
	}
	b.section("On the diff", placed)
	b.add(labelled("Found again, and not posted twice", strings.Join(repeated, ", ")))
	if len(full) > 0 {
		b.add("**Findings**")
		b.add(full...)
	}
	if len(brief) > 0 {
		b.add(list(brief))
	}
}

// Open returns what stands open in r: the findings of its ledger, and the faults of its newest work.
func Open(r *run.Run) ([]run.Finding, []Fault) {
	rd := r.Round()
	return r.OpenFindings(), Faults(r.Counted(rd, rd.Newest()).Faults)
}

// open adds everything that can be dismissed, with its ID.
func (b *body) open() {
	findings, faults := Open(b.r)
	total := len(findings) + len(faults)
	if total == 0 {
		return
	}
	if b.Repo != "" {
		findings = findings[:min(len(findings), 2*maxFolded)]
	}
	var items []string
	for _, f := range findings {
		items = append(items, b.inBrief(f))
	}
	for _, f := range faults[:min(len(faults), b.mostFaults())] {
		items = append(items, b.fault(f, ""))
	}
	shown := min(len(items), 5)
	b.section("Still open", items[:shown])
	if total > shown {
		b.add(fold(count(total-shown, "more finding"), list(items[shown:]), b.unlisted(total-len(items))))
	}
	b.add(b.howToDismiss("ID"))
}
