package stage

import (
	"context"
	"fmt"
	"time"

	"gauntlet/internal/run"
	"gauntlet/internal/testbed/hub"
)

// patience bounds every wait, generously enough for a busy machine.
const patience = 8 * time.Minute

// Await polls until done is true. It gives up, naming what it waited for, if the App exits or time runs out.
func (s *Stage) Await(ctx context.Context, what string, done func() bool) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var exited chan struct{}
	if s.app != nil {
		exited = s.app.exited
	}
	for !done() {
		select {
		case <-time.After(100 * time.Millisecond):
		case <-exited:
			return fmt.Errorf("waiting for %s: gauntlet serve exited:\n%s", what, s.Log())
		case <-ctx.Done():
			return fmt.Errorf("waiting for %s: %w", what, ctx.Err())
		}
	}
	return nil
}

// Record returns the run that is stored for pr: the zero Run if there is none.
func Record(pr *hub.Pull) (run.Run, error) {
	text, found := pr.Repo.File(fmt.Sprintf("refs/gauntlet/pr/%d", pr.Number), run.RecordFile)
	if !found {
		return run.Run{}, nil
	}
	return run.Decode([]byte(text))
}

// AwaitRecord waits for a stored record that done accepts, and returns the last one it saw.
func (s *Stage) AwaitRecord(ctx context.Context, pr *hub.Pull, what string, done func(*run.Run) bool) (r run.Run, err error) {
	if waited := s.Await(ctx, what, func() bool {
		r, err = Record(pr)
		return err != nil || done(&r)
	}); waited != nil {
		return r, waited
	}
	return r, err
}

// AwaitRound waits until a round is over, reported, and its lock released. A refusal ends the wait too.
func (s *Stage) AwaitRound(ctx context.Context, pr *hub.Pull, round int) (run.Run, error) {
	return s.AwaitRecord(ctx, pr, fmt.Sprintf("the end of round %d", round), func(r *run.Run) bool { return Over(pr, r, round) })
}

// Over is what AwaitRound waits for.
func Over(pr *hub.Pull, r *run.Run, round int) bool {
	ended := r.State == run.Refused || r.Final() || r.State == run.Waiting && len(r.Rounds) >= round
	return ended && r.Reported && len(pr.Repo.Refs("refs/gauntlet/lock")) == 0
}
