package chaos

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"gauntlet/internal/publish"
	"gauntlet/internal/testbed/hub"
)

// fleet is how many workers scale out.
const fleet = 3

// ScaleOut has three workers, started together on an empty PostgreSQL, play the story on pulls pull requests
// at once, spread over repos repositories. A third of the way in, the busiest is killed and never replaced.
func (l *Lab) ScaleOut(ctx context.Context, pulls, repos int) (tally Tally, err error) {
	err = l.onSite(true, func(s *site) error {
		ctx, cancel := context.WithTimeout(ctx, time.Duration(patience+2*pulls)*l.lease)
		defer cancel()
		s.env = append(s.env, "GAUNTLET_CONCURRENT_ROUNDS=2")
		for range fleet {
			if err := s.start(s.newMachine()); err != nil {
				return err
			}
		}
		var calls atomic.Int64
		killAt := int64(pulls * (l.counts[cue{1, onAgent}] + l.counts[cue{2, onAgent}]) / 3)
		s.setWatch(func(event string) {
			if event == onAgent && calls.Add(1) == killAt {
				s.killBusiest()
			}
		})
		err := s.crowd(ctx, pulls, repos)
		if err == nil {
			err = s.settle(ctx)
		}
		for _, pull := range s.pulls {
			if wrong := l.want.against(s.withoutNotices(observe(pull))); wrong != nil {
				err = errors.Join(err, fmt.Errorf("%s#%d: %w", pull.Repo.FullName(), pull.Number, wrong))
			}
		}
		tally = s.tally()
		for _, w := range s.find(running, ending) {
			tally["requests done: "+w.name] = w.times("request done")
			tally["jobs taken over"] += w.times("took over a job")
		}
		return errors.Join(err, s.audit(ctx))
	})
	return tally, err
}

// crowd opens the pull requests, and plays the writer on all of them at once.
func (s *site) crowd(ctx context.Context, pulls, repos int) error {
	var all []*hub.Repo
	for i := range repos {
		all = append(all, s.hub.NewRepo(fmt.Sprint("kitchen/recipes-", i+1), project))
	}
	var writers sync.WaitGroup
	errs := make([]error, pulls)
	for i := range pulls {
		pull := s.propose(all[i%repos])
		writers.Go(func() {
			for round := 1; round <= rounds && errs[i] == nil; round++ {
				errs[i] = s.ask(ctx, pull, round)
			}
		})
	}
	writers.Wait()
	return errors.Join(errs...)
}

func (s *site) killBusiest() {
	inHand := func(w *worker) int { return w.times("request started") - w.times("request done") }
	w := slices.MaxFunc(s.find(running), func(a, b *worker) int { return inHand(a) - inHand(b) })
	w.kill()
	s.diary.Printf("BLOW: killed %s", w.name)
	s.count("killed: " + w.name)
}

// withoutNotices drops the one comment that says, of each request, that it is queued.
func (s *site) withoutNotices(o outcome) outcome {
	said := map[string]bool{}
	o.Comments = slices.DeleteFunc(o.Comments, func(body string) bool {
		key := publish.KeyOf(body)
		first := strings.HasPrefix(key, "queued/") && !said[key]
		if said[key] = true; first {
			s.count("rounds that said they were queued")
		}
		return first
	})
	return o
}
