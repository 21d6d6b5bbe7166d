package report

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/dustin/go-humanize"

	"gauntlet/internal/run"
)

// Closing is the comment that ends rd. For the latest round it also says where the run stands and what to type.
func Closing(r *run.Run, rd *run.Round, l Links) string {
	b := newBody(r, l)
	if rd.Number != len(r.Rounds) {
		b.past(rd)
		return b.finish(run.ProgressFile)
	}
	title, why := Headline(r)
	b.add(fmt.Sprintf("### %s %s · %s", stateIcon[r.State], title, Tally(rd)), b.text(why))
	b.account(rd)
	b.open()
	b.costs(rd)
	aim := "Largest gap"
	if r.Reason == run.ReasonContinue {
		aim = "Next round's aim"
	}
	return b.finish(run.ProgressFile, labelled(aim, b.text(r.Gap())), b.held(rd), b.next())
}

// past adds rd with no word on the present.
func (b *body) past(rd *run.Round) {
	b.add(fmt.Sprintf("### Round %d · %s", rd.Number, Tally(rd)))
	b.account(rd)
	b.costs(rd)
}

// Tally says how much of rd's work landed.
func Tally(rd *run.Round) string {
	all, held := len(rd.Pieces), len(rd.In(run.Accepted))
	switch {
	case all == 0:
		return "nothing was built"
	case held > 0 && len(rd.In(run.Landed)) == 0:
		return fmt.Sprintf("%d of %s accepted", held, count(all, "piece"))
	}
	return fmt.Sprintf("%d of %s landed", len(rd.In(run.Landed)), count(all, "piece"))
}

// account adds what happened in rd.
func (b *body) account(rd *run.Round) {
	b.rules(rd)
	reviews := b.r.Reviews(rd)
	items := func(states ...run.PieceState) (items []string) {
		for _, p := range rd.In(states...) {
			item := b.name(cmp.Or(p.Title, p.ID))
			if p.State != run.Accepted && (p.State != run.Landed || p.Commit == "") {
				item += ": " + PieceStatus(rd, p)
			}
			// The reason goes on a line of its own within the item.
			items = append(items, join("<br>", join(" · ", item, b.work(p), b.reviewsOf(rd, reviews, p.ID)), b.text(p.Why)))
		}
		return items
	}
	b.section("✅ Landed", items(run.Landed))
	b.section("☑️ Accepted, and not landed yet", items(run.Accepted))
	b.section("❌ Did not land", items(run.Rejected, run.Dropped, run.Pending))
	if n := len(rd.Whole); n > 0 {
		v := run.Review{Verdict: rd.Whole[n-1].Deciding()}
		subject, verdict := Verdict(v)
		b.add(labelled(statusIcon[v.Verdict.Status]+" "+subject, join(" · ", verdict, b.reviewsOf(rd, reviews, ""))))
	}
	b.section("🙋 Needs a person", b.notes(rd, run.NotePerson))
	b.section("❓ Not checked", b.unchecked(rd, reviews))
	b.section("Along the way", b.notes(rd, run.NoteEvent))
	b.gates(rd, rd.Head, rd.Newest(), false, "Before the round", now(rd, "After"))
	b.gallery(rd.Screens, 1)
}

func (b *body) unchecked(rd *run.Round, reviews []run.Review) []string {
	items := b.notes(rd, run.NoteUnchecked)
	for _, gate := range b.r.Flaky(rd) {
		items = append(items, "The "+b.name(gate)+" gate is flaky: it passed and failed on the same commit, so nobody is blamed or credited for it.")
	}
	for _, v := range reviews {
		for _, a := range v.Verdict.Criteria {
			if v.Last && a.Status == run.Unverified {
				items = appendNew(items, b.assessment(a))
			}
		}
	}
	if len(rd.Whole) == 0 && !cutShort(rd) {
		items = append(items, "No critic judged the whole change: that is paid for only when a win is in reach.")
	}
	return items
}

// costs adds the trend up to rd, and what each role spent in it.
func (b *body) costs(rd *run.Round) {
	if rd.Number > 1 {
		var rows []string
		for i := range b.r.Rounds[:rd.Number] {
			o := &b.r.Rounds[i]
			rows = append(rows, Row(strconv.Itoa(o.Number), fmt.Sprintf("%d of %d", len(o.In(run.Landed)), len(o.Pieces)),
				strconv.Itoa(o.Closed), b.unmet(o, o.Head)+" → "+b.unmet(o, o.Tip()), humanize.Comma(o.Total().Tokens()), duration(o.Worked)))
		}
		b.add(Table([]string{"Round", "Pieces landed", "Findings closed", "Gates not passing", "Tokens", "Time"}, rows))
	}
	header := []string{"Role", "Tokens", "Input", "Cached", "Output", "Time", "Cost"}
	if rd.Total().Dollars == 0 {
		header = header[:len(header)-1]
	}
	var rows []string
	for _, s := range rd.Spend {
		cells := []string{
			string(s.Role), humanize.Comma(s.Tokens()), humanize.Comma(s.Input), humanize.Comma(s.Cached),
			humanize.Comma(s.Output), duration(s.Time), cmp.Or(dollars(s.Dollars), "not given"),
		}
		rows = append(rows, Row(cells[:len(header)]...))
	}
	spent := "This round: " + cost(rd.Total(), rd.Worked)
	if len(rows) == 0 {
		b.add(spent)
		return
	}
	b.add(fold(spent, Table(header, rows),
		"The budget was "+budget(rd)+". A cached token counts a tenth. Agents work side by side, so their times overlap."))
}

// unmet counts the gates that stand between rev and a win.
func (b *body) unmet(rd *run.Round, rev run.Rev) string {
	m := b.r.Counted(rd, rev)
	if len(m.Checks) == 0 {
		return "not measured"
	}
	var gates []string
	for _, c := range m.Unmet() {
		gates = appendNew(gates, c.Gate)
	}
	return strconv.Itoa(len(gates))
}
