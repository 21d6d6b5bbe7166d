package event

import (
	"context"
	"fmt"
	"slices"

	"gauntlet/internal/github"
	"gauntlet/internal/publish"
	"gauntlet/internal/run"
)

// A request may be delivered days late, or wait in a queue. What came first is decided by
// GitHub's ids and clock alone, so that a machine whose clock is wrong still obeys a stop.

// precedes reports whether the request was made before c was posted in the conversation.
func (r Request) precedes(c github.Comment) bool {
	if r.Via == ViaComment {
		return c.ID > r.Comment // Times are to the second, and IDs are in order.
	}
	return !r.At.IsZero() && c.Created.After(r.At)
}

func newer(a, b run.Mark) bool { return a.Run > b.Run || a.Run == b.Run && a.Round > b.Round }

// newestReport returns the newest round whose report was there when r was made or, for the zero Request, is there now.
func newestReport(talk publish.Posts, r Request) run.Mark {
	var newest run.Mark
	for m, c := range talk.Reports() {
		if !r.precedes(c) && newer(m, newest) {
			newest = m
		}
	}
	return newest
}

// unread refuses a request that was made before the report of a round that has since ended. A button has no time, but names its round.
func (j *job) unread(talk publish.Posts) *run.Refusal {
	for m, c := range talk.Reports() {
		if j.req.precedes(c) || j.req.Via == ViaButton && newer(m, j.req.Seen) {
			return &run.Refusal{Why: fmt.Sprintf("This was asked before the report of round %d, so it was not queued.", m.Round), Cure: "Read the report, then ask again."}
		}
	}
	return nil
}

// lateStop refuses a stop that was meant for an earlier run than the present one.
func (j *job) lateStop(ctx context.Context, pull github.Pull) (*run.Refusal, error) {
	starts, err := j.startsSince(ctx)
	if err != nil || len(starts) == 0 && j.req.Via != ViaButton {
		return nil, err
	}
	now, err := j.look(ctx, pull)
	obeyed := func(id string) bool { return now.Repeats(run.Command{ID: id}) }
	late := slices.ContainsFunc(starts, obeyed) || j.req.Via == ViaButton && now.Number > j.req.Seen.Run
	if !late || !now.Active() {
		return nil, err
	}
	return &run.Refusal{Why: fmt.Sprintf("This dates from before run %d, so that goes on.", now.Number), Cure: "To end it, ask again.", Try: run.Stop}, nil
}

// startsSince returns the IDs of the starts that have been asked for since the request was made.
func (j *job) startsSince(ctx context.Context) (ids []string, err error) {
	if j.req.At.IsZero() {
		return nil, nil
	}
	talk, err := j.pub.Conversation(ctx)
	if err != nil {
		return nil, err
	}
	notes, err := j.pub.Notes(ctx)
	if err != nil {
		return nil, err
	}
	history, err := j.labelHistory(ctx)
	for _, c := range talk.All {
		if verb, _, _ := parseCommand(c.Body); verb == run.Start && j.req.precedes(c) {
			ids = append(ids, requestID(ViaComment, c.ID))
		}
	}
	for _, c := range notes.All {
		if verb, _, _ := parseCommand(c.Body); verb == run.Start && c.Created.After(j.req.At) {
			ids = append(ids, requestID(ViaDiff, c.ID))
		}
	}
	for _, c := range history {
		// A removal of the label is admitted only while the label is off, so none that was put on since still stands.
		if c.Event == "labeled" && c.At.After(j.req.At) && j.req.Via != ViaLabel {
			ids = append(ids, requestID(ViaLabel, c.ID))
		}
	}
	return ids, err
}
