package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/riverqueue/river"
	"golang.org/x/sync/errgroup"

	"gauntlet/internal/event"
	"gauntlet/internal/github"
	"gauntlet/internal/run"
	"gauntlet/internal/workbench"
)

func TestRepositoriesTakeTurnsAndStopDoesNotWait(t *testing.T) {
	onBoth(t, func(t *testing.T, database string) {
		c := newCrew(t, database)
		var release func()
		c.do, release = holding(event.Request.Long)
		q := c.hire("one")
		c.start(q)
		c.ask(q, run.Start, "a1")
		c.await("do a1")
		for n, id := range []string{"a2", "a3", "a4", "b1", "b2", "c1"} {
			c.ask(q, run.Start, id)
			await(t, id+" to be in line", func() bool { return c.count(q, "kind = 'arrival' AND state = 'completed'") == n+2 })
		}
		c.ask(q, run.Stop, "a5")
		c.ask(q, run.Start, "outsider")
		c.await("done a5")
		await(t, "every waiting round to say so", func() bool { return len(c.seen("queued ")) == 6 })
		release()
		c.settle(q)
		c.want("do ", "a1", "a5", "a2", "b1", "c1", "a3", "b2", "a4")
		c.want("queued a1")
	})
}

func TestOneRepositoryCannotHoldEveryQuickWorker(t *testing.T) {
	onBoth(t, func(t *testing.T, database string) {
		c := newCrew(t, database, "GAUNTLET_WATCHDOG=1h")
		var release func()
		c.do, release = holding(func(req event.Request) bool { return req.Repo == "kitchen/a" })
		q := c.hire("one")
		for n := range 2 * quickWorkers {
			c.ask(q, run.Show, fmt.Sprint("a", n))
		}
		c.ask(q, run.Show, "b1")
		c.start(q)
		c.await("done b1")
		if held, behind := len(c.seen("do a")), c.count(q, "priority = 4"); held != quickShare || behind < quickWorkers {
			t.Errorf("the busy repository holds %d workers, and %d of its jobs went to the back", held, behind)
		}
		release()
		c.settle(q)
	})
}

func TestWorkersShareOneDatabase(t *testing.T) {
	onBoth(t, func(t *testing.T, database string) {
		c := newCrew(t, database)
		workers := make([]*queue, 3)
		var group errgroup.Group
		for i := range workers {
			// Each migrates the empty database, is sent every delivery twice at once, and spends tokens.
			group.Go(func() error {
				q := c.hire(fmt.Sprint("worker", i))
				workers[i] = q
				for n := range 20 {
					group.Go(func() error {
						c.ask(q, run.Show, fmt.Sprint("a", n/2))
						return day{q.db}.Add(1 << 32)
					})
				}
				return nil
			})
		}
		if err := group.Wait(); err != nil {
			t.Fatal(err)
		}
		for _, q := range workers {
			c.start(q)
		}
		c.settle(workers[0])
		c.ask(workers[0], run.Show, "a0")
		c.settle(workers[0])
		if got := slices.Sorted(slices.Values(c.seen("do a"))); strings.Join(got, "") != "0123456789" {
			t.Errorf("did %q, want each of ten requests once", got)
		}
		if got := must(day{workers[1].db}.Today()); got != 60<<32 {
			t.Errorf("the day's tokens are %d, want %d", got, 60<<32)
		}
	})
}

func TestASecondPressOfAButtonIsNoRepeat(t *testing.T) {
	t.Parallel()
	c := newCrew(t, "")
	q := c.hire("one")
	c.start(q)
	press := event.Request{ID: "button", Repo: "kitchen/a", Verb: run.Continue, Via: event.ViaButton}
	for _, delivery := range []string{"first", "first", "second"} {
		if err := q.inbox.store(t.Context(), newArrival(press, delivery)); err != nil {
			t.Fatal(err)
		}
		c.settle(q)
	}
	if ids := c.seen("do "); len(ids) != 2 || ids[0] == ids[1] {
		t.Errorf("did %q, want two requests with an ID each", ids)
	}
}

func TestFailureEndsInOneReply(t *testing.T) {
	onBoth(t, func(t *testing.T, database string) {
		c := newCrew(t, database, hurried, "GAUNTLET_CONCURRENT_ROUNDS=4")
		var busy, limited, outage atomic.Int32
		c.do = func(_ context.Context, req event.Request) error {
			switch req.ID {
			case "broken":
				return errors.New("no\x00 luck with ghs_" + strings.Repeat("x", 40))
			case "panicky":
				panic("oops")
			case "limited":
				if limited.Add(1) <= maxFailures+1 {
					return fmt.Errorf("reading: %w", &github.RateLimit{Until: time.Now()})
				}
				return nil
			}
			if busy.Add(1) <= maxFailures+1 {
				return fmt.Errorf("resuming: %w", &workbench.Busy{Holder: "a job", Until: time.Now()})
			}
			return nil
		}
		c.failed = func() error {
			if outage.Add(1) == 1 {
				return errors.New("GitHub is away")
			}
			return nil
		}
		q := c.hire("one")
		c.start(q)
		c.ask(q, run.Start, "broken")
		c.ask(q, run.Show, "panicky")
		c.ask(q, run.Start, "locked")
		c.ask(q, run.Show, "limited")
		c.settle(q)
		c.want("failed broken: ", "no luck with [redacted]")
		c.want("failed panicky: ", "a bug in Gauntlet: oops")
		c.want("failed l")
		c.want("done locked", "")
		c.want("done limited", "")
		if tries := len(c.seen("do broken")) + len(c.seen("do panicky")); tries != 2*maxFailures+1 {
			t.Errorf("%d tries, want %d each and one more for the reply that could not be posted", tries, maxFailures)
		}
		if strings.Contains(c.logs.String(), "ghs_") {
			t.Error("a token is in the log")
		}
	})
}

func TestShutdownHandsARoundOver(t *testing.T) {
	onBoth(t, func(t *testing.T, database string) {
		c := newCrew(t, database, "GAUNTLET_WATCHDOG=1h")
		var release func()
		c.do, release = holding(event.Request.Long)
		first, second := c.hire("first"), c.hire("second")
		stop := c.start(first)
		c.ask(first, run.Start, "a1")
		c.await("do a1")
		stop()
		if c.count(second, "kind = 'round' AND state = 'available' AND attempt = 0") != 1 {
			t.Error("the round is not back in the queue with no attempt used")
		}
		release()
		c.start(second)
		c.await("done a1")
	})
}

func TestADeadWorkersJobsAreTakenOver(t *testing.T) {
	t.Parallel()
	for _, story := range []struct {
		name, heir, watchdog string
		verb                 run.Verb
	}{
		{"a round, by a restart, at once", "dead", "GAUNTLET_WATCHDOG=1h", run.Start},
		{"a round, by a stand-in", "other", hurried, run.Start},
		{"a debate, by a stand-in", "other", "GAUNTLET_WATCHDOG=3s", event.Debate},
		{"a quick job, after its timeout", "other", hurried, run.Stop},
	} {
		t.Run(story.name, func(t *testing.T) {
			onBoth(t, func(t *testing.T, database string) {
				c := newCrew(t, database, story.watchdog, "GAUNTLET_LOCK_LEASE=4s")
				c.abandon(c.hire("dead"), story.verb, "a1")
				heir := c.hire(story.heir)
				c.start(heir)
				c.settle(heir)
				c.want("done ", "a1")
			})
		})
	}
}

func TestARequestThatKillsWorkersIsGivenUp(t *testing.T) {
	t.Parallel()
	c := newCrew(t, "")
	q := c.hire("one")
	c.ask(q, run.Show, "a1")
	must(q.db.Exec("UPDATE river_job SET attempt = $1", maxDeaths))
	c.start(q)
	c.settle(q)
	c.want("", "failed a1: the server stopped 10 times while working on it")
}

func TestALivingWorkerKeepsItsWork(t *testing.T) {
	onBoth(t, func(t *testing.T, database string) {
		c := newCrew(t, database, hurried, "GAUNTLET_LOCK_LEASE=1h", "GAUNTLET_CONCURRENT_ROUNDS=2")
		hold, release := holding(event.Request.Long)
		c.do = func(ctx context.Context, req event.Request) error {
			if len(c.seen("do "+req.ID)) > 1 {
				return &workbench.Busy{Holder: "the round", Until: time.Now()}
			}
			return hold(ctx, req)
		}
		// It is as good as cut off from the database: its first stamp is due in ten minutes. Its two places are then full.
		mute := c.hire("mute")
		mute.patience = time.Hour
		c.start(mute)
		c.ask(mute, run.Land, "a1")
		c.ask(mute, run.Start, "b1")
		c.await("do a1")
		c.await("do b1")
		c.start(c.hire("watching"))
		await(t, "the round's stand-in to keep asking", func() bool { return len(c.seen("do b1")) > 3 })
		c.want("do a1", "")
		release()
		c.settle(mute)
		c.want("done b1", "")
	})
}

func TestAJobIsStampedWhileItIsWorkedOn(t *testing.T) {
	onBoth(t, func(t *testing.T, database string) {
		c := newCrew(t, database, hurried)
		c.do, _ = holding(event.Request.Long)
		q := c.hire("one")
		c.start(q)
		c.ask(q, event.Debate, "a1")
		c.await("do a1")
		await(t, "an old job that is not silent", func() bool {
			job := must(q.river.JobList(t.Context(), river.NewJobListParams().Kinds("round"))).Jobs[0]
			return time.Since(*job.AttemptedAt) > q.patience && !q.silent(job)
		})
	})
}

func TestASeatKeepsItsName(t *testing.T) {
	dir := t.TempDir()
	first, second := must(takeSeat(dir)), must(takeSeat(dir))
	defer second.Close()
	first.Close()
	heir := must(takeSeat(dir))
	defer heir.Close()
	if first.worker == second.worker || heir.worker != first.worker {
		t.Errorf("the workers are %s and %s, and the first one's heir is %s", first.worker, second.worker, heir.worker)
	}
}
