// Package chaos puts the real `gauntlet serve` through one short story, again
// and again, while it is killed, frozen and lied to.
//
// The story is first played undisturbed. Every trial must then leave the pull
// request looking the same, buy no stored step again, and leave nothing behind.
// A seed fixes a trial's plan; the scheduler still has its say in the timing.
package chaos

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"gauntlet/internal/testbed/postgres"
	"gauntlet/internal/testbed/stage"
)

// A Lab holds what trials share. They may run at the same time.
type Lab struct {
	binary   string
	postgres *postgres.Server
	lease    time.Duration

	// want is how the undisturbed story ends, and counts is how many cues of each kind it gives.
	want   outcome
	counts map[cue]int
}

// Open builds the program, starts PostgreSQL and plays the story undisturbed. Workers
// get lease as their lock's, so it must be longer than the machine ever keeps them waiting.
func Open(ctx context.Context, lease time.Duration) (*Lab, error) {
	l := &Lab{lease: lease}
	built, err := stage.Build()
	if err != nil {
		return nil, err
	}
	if l.postgres, err = postgres.Start(); err != nil {
		return nil, err
	}
	// Trials take a while, and a test that ran meanwhile would replace the program under them.
	l.binary = built + "-" + rand.Text()
	if err = os.Link(built, l.binary); err == nil {
		err = l.rehearse(ctx)
	}
	if err != nil {
		l.Close()
		return nil, fmt.Errorf("playing the story undisturbed: %w", err)
	}
	return l, nil
}

func (l *Lab) rehearse(ctx context.Context) error {
	return l.onSite(false, func(s *site) error {
		t := newTrial(s, nil)
		if err := t.play(ctx); err != nil {
			return err
		}
		l.want, l.counts = observe(t.pull), t.counts
		return errors.Join(l.want.tellsTheStory(), s.audit(ctx))
	})
}

// Close stops PostgreSQL, and removes the lab's copy of the program.
func (l *Lab) Close() {
	l.postgres.Close()
	os.Remove(l.binary)
}

// A Tally counts what happened in trials, under headings fit to print.
type Tally map[string]int

// Try plays the story to plan. The error lists every way in which it ended wrongly.
func (l *Lab) Try(ctx context.Context, plan Plan) (tally Tally, err error) {
	err = l.onSite(plan.Postgres, func(s *site) error {
		s.hub.Chaos(plan.Seed, faultRates)
		t := newTrial(s, l.aim(plan.Blows))
		err := t.play(ctx)
		tally = s.tally()
		return errors.Join(err, l.want.against(observe(t.pull)), s.audit(ctx))
	})
	return tally, err
}

// aim turns each blow's share of the story into a count of cues.
func (l *Lab) aim(blows []Blow) []Blow {
	blows = slices.Clone(blows)
	for i, b := range blows {
		blows[i].nth = 1 + int(b.Share*float64(l.counts[b.cue]))
	}
	return blows
}
