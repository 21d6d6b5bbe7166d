package run

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Verb is something that can be asked of a run.
type Verb string

// People give the first seven. Close is a closed pull request.
const (
	Start    Verb = "start"
	Continue Verb = "continue"
	Stop     Verb = "stop"
	Show     Verb = "status"
	Land     Verb = "land"
	Undo     Verb = "undo"
	Dismiss  Verb = "dismiss"
	Close    Verb = "close"
)

// Buys reports whether v asks for a round.
func (v Verb) Buys() bool { return v == Start || v == Continue }

// A Command is one request, from someone already known to be allowed to make it.
type Command struct {
	Verb Verb
	// Text is what followed the verb: a goal, guidance, a piece, or a finding and why.
	Text string
	// By is who asked, and Door is the account that will report on it.
	By, Door string
	// ID is the same however often, and through whichever door, the request arrives. The terminal gives none.
	ID string
	// Seen is the newest round whose report was there when a continue was typed; nil is the latest.
	Seen *Mark
}

// A Refusal says why nothing was done, and what would help. Its text is plain.
type Refusal struct {
	Why  string `json:"why"`
	Cure string `json:"cure,omitempty"`
	// Try is a command to suggest; each door spells it its own way.
	Try Verb `json:"try,omitempty"`
	// Log is the output of what failed, and Config a configuration to start from.
	Log    string `json:"log,omitempty"`
	Config string `json:"config,omitempty"`
}

func (r *Refusal) Error() string { return strings.TrimSpace(r.Why + " " + r.Cure) }

var errNoRun = &Refusal{Why: "There is no run here yet.", Try: Start}

// Repeats reports whether c has been carried out before.
func (r *Run) Repeats(c Command) bool { return c.ID != "" && slices.Contains(r.Obeyed, c.ID) }

// Obey notes that c was carried out, and that people have yet to hear of it.
func (r *Run) Obey(c Command) {
	if c.ID != "" && !r.Repeats(c) {
		r.Obeyed = append(r.Obeyed, c.ID)
	}
	r.Reported = false
}

// Admit returns the refusal that c meets in r's present state, or nil.
func (r *Run) Admit(c Command) *Refusal {
	begun := r.Active() || r.Final()
	switch {
	case c.Verb == Start && r.State == Running:
		return &Refusal{Why: fmt.Sprintf("Round %d is already running, so this was not queued.", len(r.Rounds)), Try: Show}
	case c.Verb == Start && r.State == Waiting:
		return &Refusal{Why: fmt.Sprintf("A run is already under way, waiting after round %d.", len(r.Rounds)), Cure: "Stop it first to begin afresh.", Try: Continue}
	case c.Verb == Start:
		return nil
	case !begun:
		return errNoRun
	case c.Verb == Continue:
		return r.admitContinue(c)
	case (c.Verb == Land || c.Verb == Undo) && r.State == Running:
		return &Refusal{Why: fmt.Sprintf("Round %d is still running.", len(r.Rounds)), Cure: "Wait for its report, or stop it."}
	case (c.Verb == Land || c.Verb == Undo) && r.Subject.Fork:
		return &Refusal{Why: "Gauntlet never pushes to a fork.", Cure: "Apply the suggestions or the patch in the round's report."}
	case c.Verb == Land && len(r.Round().In(Accepted)) == 0:
		return &Refusal{Why: "No accepted work is waiting to land.", Try: Show}
	}
	return nil
}

func (r *Run) admitContinue(c Command) *Refusal {
	n := len(r.Rounds)
	switch {
	case r.Final():
		return &Refusal{Why: fmt.Sprintf("This run is over (%s).", r.State), Try: Start}
	case r.State == Running:
		return &Refusal{Why: fmt.Sprintf("Round %d is still running, so this was not queued.", n), Cure: "Ask again once its report is in."}
	case c.Seen != nil && *c.Seen != r.Mark():
		return &Refusal{Why: fmt.Sprintf("This was typed before the report of round %d, so it was not queued.", n), Cure: "Read the report, then ask again."}
	case r.Reason == ReasonLand && !r.Subject.Fork && strings.TrimSpace(c.Text) == "":
		return &Refusal{Why: fmt.Sprintf("The accepted work of round %d has not landed yet.", n),
			Cure: "Land it, or continue with guidance to set it aside.", Try: Land}
	}
	return nil
}

// Begin carries out an admitted start or continue by opening a round. A continue
// with no round left, which only held work allows, stops the run instead.
func (r *Run) Begin(c Command, s Subject, maxRounds int, now time.Time) {
	round := Round{By: c.By, Door: c.Door, Step: StepBaseline, Started: now}
	if c.Verb == Start {
		number := r.Number + 1
		if r.State == Refused {
			number = r.Number
		}
		*r = Run{Format: Format, Subject: s, Number: number, Goal: c.Text, MaxRounds: maxRounds, Dismissals: r.Dismissals, Obeyed: r.Obeyed}
	} else {
		round.Guidance = c.Text
	}
	r.Obey(c)
	if len(r.Rounds) >= r.MaxRounds {
		r.State, r.Reason = Stopped, ReasonRoundCap
		return
	}
	if last := r.Round(); last != nil && last.Hold != nil {
		last.setAside("It had not landed when the next round began.")
	}
	r.shed()
	round.Number = len(r.Rounds) + 1
	r.Subject, r.Rounds = s, append(r.Rounds, round)
	r.State, r.Reason, r.Withdrawn = Running, "", Withdrawn{}
}

func (rd *Round) setAside(why string) {
	for i, p := range rd.Pieces {
		if p.State == Accepted {
			rd.Pieces[i].State, rd.Pieces[i].Why = Dropped, why
		}
	}
	rd.Hold = nil
}

// Withdrawn keeps a refusal for the door that owes it, in case its answer was never posted.
type Withdrawn struct {
	Request string   `json:"request"`
	Door    string   `json:"door"`
	Refusal *Refusal `json:"refusal"`
}

// Owed returns the refusal that c met when it was carried out, or nil.
func (r *Run) Owed(c Command) *Refusal {
	if w := r.Withdrawn; w.Request == c.ID && w.Door == c.Door {
		return w.Refusal
	}
	return nil
}

// Withdraw takes back a round that was refused after c opened it, so that it
// is not spent. before is the record from before Begin, if this process saw it.
func (r *Run) Withdraw(c Command, refusal *Refusal, before *Run) {
	now := *r
	switch {
	case r.State != Running:
		return // A stop came first, and stands.
	case before != nil && (before.Active() || before.Final()):
		*r = before.Clone()
	case len(r.Rounds) > 1:
		r.Rounds, r.State, r.Reason = r.Rounds[:len(r.Rounds)-1], Waiting, ReasonContinue
	default:
		*r = Run{Format: Format, Subject: r.Subject, Number: r.Number, State: Refused}
	}
	r.Dismissals, r.Obeyed, r.Reported = now.Dismissals, now.Obeyed, false
	if c.ID != "" {
		r.Withdrawn = Withdrawn{c.ID, c.Door, refusal}
	}
	r.applyDismissals()
}

// Halt carries out a stop or a close. It reports false, and changes nothing, unless the run is active.
func (r *Run) Halt(c Command, now time.Time) bool {
	if !r.Active() {
		return false
	}
	r.Obey(c)
	reason := ReasonUser
	if c.Verb == Close {
		reason = ReasonClosed
	}
	r.halt(reason, c.By, now)
	return true
}

func (r *Run) halt(reason Reason, by string, now time.Time) {
	if r.State == Running {
		r.End(now)
	}
	r.State, r.Reason, r.StoppedBy = Stopped, reason, by
}

// Absorb takes into r what others wrote to the stored record without the lock: a stop, and dismissals.
func (r *Run) Absorb(stored Run, now time.Time) {
	for _, id := range stored.Obeyed {
		if c := (Command{ID: id}); !r.Repeats(c) {
			r.Obey(c)
		}
	}
	for _, d := range stored.Dismissals {
		if !r.IsDismissed(d.ID) {
			r.Dismissals, r.Reported = append(r.Dismissals, d), false
		}
	}
	r.applyDismissals()
	if stored.Number == r.Number && r.Round() != nil && stored.Halted() && !r.Halted() {
		r.halt(stored.Reason, stored.StoppedBy, now)
		r.Reported = false
	}
}

// Halted reports whether a person ended the run.
func (r *Run) Halted() bool {
	return r.State == Stopped && (r.Reason == ReasonUser || r.Reason == ReasonClosed)
}
