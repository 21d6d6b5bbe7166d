package report

import (
	"cmp"
	"fmt"
	"strings"

	"gauntlet/internal/run"
)

// Critique is the whole of v, for its file on the record.
func Critique(r *run.Run, v run.Review) string { return Review(r, v, Links{}, nil) }

// Review is the body of the review of v.
// inline lists the IDs of the findings that are posted as comments on the diff; the others go in the body.
func Review(r *run.Run, v run.Review, l Links, inline []string) string {
	if !l.onePage {
		l.up = "../"
	}
	b, rd := newBody(r, l), &r.Rounds[v.Round-1]
	subject, verdict := Verdict(v)
	b.add(fmt.Sprintf("### %s %s: %s · %s · %s", statusIcon[v.Verdict.Status], b.name(subject), verdict, Reviewer(v.Verdict), occasion(v)))
	b.add(b.text(cmp.Or(v.Verdict.Summary, v.Verdict.Gap)), b.claim(v))
	b.rules(rd)
	from := v.Start
	if v.Piece.ID == "" {
		from = rd.Head
	}
	b.gates(rd, from, v.Work, v.Piece.ID != "", "Before", "After")
	b.logs(rd, from, v.Work)
	unfolded := 2
	if v.Verdict.By == run.Critic && len(v.Verdicts) > 1 {
		unfolded = 0 // The visual critic's review, which comes next, shows them.
	}
	b.gallery(v.Pictures, unfolded)
	b.criteria(v.Verdict.Criteria)
	b.duels(v.Verdict.Duels)
	b.findings(v, inline)
	b.discards(v.Verdict.Discarded)

	next := b.whereabouts(rd, v)
	if v.Verdict.Status != run.Pass && v.Verdict.Summary != "" && v.Verdict.Gap != "" && v.Verdict.Gap != v.Verdict.Summary {
		next = labelled("Next", join(" ", sentence(b.text(v.Verdict.Gap)), next))
	} else {
		next = labelled("Outcome", next)
	}
	return b.finish(v.File(), next)
}

// Verdict says, in plain words, what v judged and what it came to.
func Verdict(v run.Review) (subject, verdict string) {
	subject, rejected := cmp.Or(v.Piece.Title, v.Piece.ID), "rejected"
	if v.Piece.ID == "" {
		subject, rejected = "The whole change", "not finished"
	}
	return subject, cmp.Or(map[run.Status]string{run.Pass: "passed", run.Fail: rejected}[v.Verdict.Status], "unverified")
}

func occasion(v run.Review) string {
	round := fmt.Sprintf("round %d", v.Round)
	switch {
	case v.Try == 1:
		return round
	case v.Piece.ID == "":
		return round + ", after smoothing"
	}
	return round + ", after a repair"
}

// claim reports a builder that did not do the work, and its own account of why.
func (b *body) claim(v run.Review) string {
	said := map[run.Outcome]string{run.AlreadySatisfied: "this was already satisfied", run.Cannot: "it could not do this"}[v.Outcome]
	if said == "" {
		return ""
	}
	claim := "The builder said " + said
	if v.Outcome == run.AlreadySatisfied && v.Verdict.Status == run.Fail {
		claim += ", and was overruled"
	}
	if note := b.text(v.Note); note != "" {
		return claim + ". Its note, which no critic saw:\n\n> " + note
	}
	return claim + "."
}

func (b *body) discards(discards []run.Discard) {
	var items []string
	for _, d := range discards {
		if len(items) == maxFolded && b.Repo != "" {
			b.clipped = true
			break
		}
		items = append(items, join(" ", sentence(b.text(d.Text)), "*Discarded:*", b.text(d.Why)))
	}
	if len(items) > 0 {
		b.add(fold(count(len(discards), "claim")+" discarded when the evidence was checked", list(items)))
	}
}

// whereabouts says what became of the work that v judged.
func (b *body) whereabouts(rd *run.Round, v run.Review) string {
	p := v.Piece
	switch {
	case p.ID == "" && !v.Last:
		return "A fresh smoother was asked to reconcile the pieces, and the whole was judged again."
	case p.ID == "":
		return ""
	case !v.Last:
		return "The work went to a fresh builder for repair."
	case p.State == run.Landed && p.Commit == "":
		return "Nothing needed to change."
	case p.State == run.Landed:
		return "Landed as " + b.commit(p.Commit) + "."
	case p.Revert != "":
		return "Landed, then undone by " + b.commit(p.Revert) + "."
	}
	state := "Not landed"
	if p.State == run.Accepted {
		state = "Accepted, and not landed yet"
	} else if p.State == run.Pending && rd.Step != run.StepDone {
		state = "Not decided yet"
	}
	if p.Branch != "" && v.Changes() {
		state += "; the work is on " + b.branch(p.Branch)
	}
	// Something other than this verdict kept it off the branch.
	if v.Verdict.Status == run.Pass {
		return strings.TrimSpace(state + ". " + b.text(p.Why))
	}
	if len(v.Verdicts) == 1 && v.Verdict.By == run.Gates {
		return state + ". No critic was paid to judge it."
	}
	return state + "."
}
