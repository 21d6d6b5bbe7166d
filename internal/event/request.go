// Package event says what a GitHub event asks for, and who may ask.
//
// Parse turns a delivery into a Request, with no I/O. A Handler then takes it
// in two steps, so that a door can answer at once and queue the rest: Admit
// checks the request against GitHub as it is now, and Do carries it out. Both
// may be repeated. The App and the Action hold no rule of their own.
package event

import (
	"fmt"
	"hash/crc32"
	"time"

	"gauntlet/internal/run"
)

// Label is the label that starts a run, in any letter case.
const Label = "gauntlet"

// The verbs that are no business of a run. Unknown is a command with none of the verbs.
const (
	Help    run.Verb = "help"
	Prompt  run.Verb = "prompt"
	Debate  run.Verb = "debate"
	Decide  run.Verb = "decide"
	Unknown run.Verb = "unknown"
)

// Via is how a request was made.
type Via string

// The ways to make a request.
const (
	ViaComment Via = "comment"
	ViaDiff    Via = "diff" // a comment on the diff
	ViaLabel   Via = "label"
	ViaClose   Via = "close"
	ViaButton  Via = "button"
	ViaTick    Via = "tick" // a box ticked in a comment of ours
)

// A Request is what one event asks for. It is small, and survives being stored as JSON.
type Request struct {
	// ID is the same each time the event is delivered, and through either door. It is unique within Repo.
	ID string `json:"id"`
	// Installation is 0 in the Action. Repo is "owner/name".
	Installation int64  `json:"installation,omitempty"`
	Repo         string `json:"repo"`
	// Number is a pull request's, unless OnIssue is set.
	Number  int  `json:"number"`
	OnIssue bool `json:"on_issue,omitempty"`

	Verb run.Verb `json:"verb"`
	// Text is what followed the verb. For Unknown it is the word that is no verb; for a tick, the ticked lines.
	Text string    `json:"text,omitempty"`
	By   string    `json:"by,omitempty"`
	At   time.Time `json:"at,omitzero"`
	Via  Via       `json:"via,omitempty"`
	// Comment is the comment that asked or was ticked, and Thread the first comment of its thread on the diff.
	Comment int64 `json:"comment,omitempty"`
	Thread  int64 `json:"thread,omitempty"`

	// Head is the commit, and Seen the round's report, that the asker had before them. Admit supplies what the event lacks.
	Head string   `json:"head,omitempty"`
	Seen run.Mark `json:"seen,omitzero"`
}

// In returns r as the webhook delivery with this id brought it. Nothing else tells one press of a button from the next.
func (r Request) In(delivery string) Request {
	if r.Via == ViaButton {
		r.ID += fmt.Sprintf("-%08x", crc32.ChecksumIEEE([]byte(delivery)))
	}
	return r
}

// Long reports whether Do may build or call a model. The other requests take seconds, and should never wait behind these.
func (r Request) Long() bool {
	switch r.Verb {
	case run.Start, run.Continue, run.Land, run.Undo, Prompt, Debate, Decide:
		return true
	}
	return false
}

// ends reports whether the request is a close or the removal of the label, which happen with or without a run.
func (r Request) ends() bool { return r.Via == ViaClose || r.Via == ViaLabel && r.Verb == run.Stop }
