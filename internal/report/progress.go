package report

import (
	"cmp"
	"slices"
	"strings"

	"gauntlet/internal/run"
)

var (
	stateIcon = map[run.State]string{
		run.Running: "⏳", run.Waiting: "⏸️", run.Won: "🏆", run.Stopped: "⏹️", run.Blocked: "🚧", run.Refused: "🚫",
	}
	pieceIcon = map[run.PieceState]string{
		run.Pending: "⏳", run.Rejected: "❌", run.Accepted: "☑️", run.Dropped: "↩️", run.Landed: "✅",
	}
)

// Progress is the progress comment. With the zero Links it is progress.md,
// which goes on to give every round in full.
func Progress(r *run.Run, l Links) string {
	b := newBody(r, l)
	b.overview()
	if l.Repo != "" || r.Round() == nil {
		return b.finish(run.ProgressFile, b.next())
	}
	b.add(b.next())
	b.open()
	for i, rd := range slices.Backward(r.Rounds) {
		if rd.Step == run.StepDone {
			b.add("---")
			b.past(&r.Rounds[i])
		}
	}
	return b.finish("")
}

// Check returns the title and the summary of the check run. The title is plain text.
func Check(r *run.Run, l Links) (title, summary string) {
	title, _ = Headline(r)
	b := newBody(r, l)
	b.overview()
	b.blocks = b.blocks[1:] // The title is shown above the summary.
	return title, b.finish(run.ProgressFile, b.next())
}

// Status is the short answer to the status command.
func Status(r *run.Run, l Links) string {
	b := newBody(r, l)
	title, why := Headline(r)
	b.add(join(" ", stateIcon[r.State], "**"+title+".**", b.text(why)))
	if rd := r.Round(); rd != nil {
		b.rules(rd)
		var pieces []string
		for _, p := range rd.Pieces {
			pieces = append(pieces, b.name(cmp.Or(p.Title, p.ID))+": "+PieceStatus(rd, p))
		}
		if len(pieces) > 0 {
			b.add(list(pieces))
		}
		b.add(labelled("Largest gap", b.text(r.Gap())))
	}
	return b.finish(run.ProgressFile, b.next())
}

func (b *body) overview() {
	title, why := Headline(b.r)
	b.add(join(" ", "###", stateIcon[b.r.State], "Gauntlet ·", title), b.text(why))
	rd := b.r.Round()
	if rd == nil {
		return
	}
	b.rules(rd)
	if b.r.Bar != "" {
		b.add(labelled("The bar", b.text(b.r.Bar)))
	} else {
		goal, _, _ := strings.Cut(strings.TrimSpace(b.r.Goal), "\n")
		b.add(labelled("The goal", b.text(goal)))
	}
	b.pieces(rd)
	from, to := Span(b.r)
	latest := now(rd, "Now")
	if rd.Reverted {
		latest = "Before the undo"
	}
	b.gates(rd, from, to, false, "At the start", latest)
	b.add(labelled("Largest gap", b.text(b.r.Gap())), b.held(rd))
	spent := Spent(b.r)
	if b.r.State == run.Running && rd.Tokens > 0 {
		spent += " (this round may use " + budget(rd) + ")"
	}
	b.add(labelled("Spent", spent))
}

// now heads the column of rd's newest work, which is not on the branch while it is held.
func now(rd *run.Round, landed string) string {
	if rd.Newest() != rd.Tip() {
		return "With the held work"
	}
	return landed
}

func (b *body) pieces(rd *run.Round) {
	var rows []string
	reviews := b.r.Reviews(rd)
	for _, p := range rd.Pieces {
		icon := pieceIcon[p.State]
		if p.State == run.Pending && rd.Step == run.StepDone {
			icon = "➖"
		}
		rows = append(rows, Row(b.name(cmp.Or(p.Title, p.ID)), icon+" "+PieceStatus(rd, p), join(" · ", b.work(p), b.reviewsOf(rd, reviews, p.ID))))
	}
	b.add(Table([]string{"Piece", "State", "Work"}, rows))
}

// work says where the work of p is.
func (b *body) work(p run.Piece) string {
	if commit := cmp.Or(p.Revert, p.Commit); commit != "" {
		return b.commit(commit)
	}
	if p.State == run.Landed {
		return ""
	}
	return b.branch(p.Branch)
}

// reviewsOf links to the deciding reviews of a piece, which are stored once rd has ended.
func (b *body) reviewsOf(rd *run.Round, reviews []run.Review, piece string) string {
	var links []string
	for _, v := range reviews {
		if v.Piece.ID == piece && v.Last && rd.Step == run.StepDone && b.stored() {
			links = append(links, b.critique(Reviewer(v.Verdict), v))
		}
	}
	return strings.Join(links, ", ")
}

// held says where accepted work waits.
func (b *body) held(rd *run.Round) string {
	switch h := rd.Hold; {
	case h == nil:
		return ""
	case h.Patch != "" && b.stored():
		return labelled("Held work", "commit the suggestions on the diff, or download [the patch]("+b.File(h.Patch)+") and run `git apply` on it.")
	case h.Branch != "":
		return labelled("Held work", "on "+b.branch(h.Branch)+".")
	}
	return ""
}

// next says what to type.
func (b *body) next() string {
	var hints []string
	for _, h := range Next(b.r, b.Links) {
		hints = append(hints, Code(h.Command)+" "+h.Does+".")
	}
	label := "Next"
	if b.r.State == run.Running || b.r.State == run.Won {
		label = "If you need it"
	}
	return labelled(label, strings.Join(hints, " "))
}
