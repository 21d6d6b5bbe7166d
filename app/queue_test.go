package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"gauntlet/internal/event"
	"gauntlet/internal/run"
	"gauntlet/internal/workbench"
)

// A crew is workers on one real database, with a script in place of the event handler.
type crew struct {
	*testing.T
	settings settings
	logs     *output
	// do plays Do, and failed plays Failed. Nil succeeds.
	do     func(context.Context, event.Request) error
	failed func() error

	mu    sync.Mutex
	calls []string
}

func newCrew(t *testing.T, database string, env ...string) *crew {
	env = append([]string{database, "GAUNTLET_DATA_DIR=" + t.TempDir(), "GAUNTLET_CONCURRENT_ROUNDS=1"}, env...)
	return &crew{T: t, settings: must(readSettings(env)), logs: newLogs(t)}
}

// hurried makes the watchdog, and the pauses between tries, quick.
const hurried = "GAUNTLET_WATCHDOG=900ms"

// hire returns a worker that stores requests, and does none until it is started.
func (c *crew) hire(name string) *queue {
	log := newLog(c.logs, c.settings)
	db := must(openDatabase(c.Context(), c.settings, log))
	c.Cleanup(func() { db.Close() })
	return must(newQueue(db, c.settings, name, func(context.Context, event.Request, *slog.Logger) (handler, error) { return c, nil }, log, newMetrics()))
}

func (c *crew) start(q *queue) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		if err := q.run(ctx); err != nil {
			c.Error(err)
		}
	})
	stop = func() { cancel(); running.Wait() }
	c.Cleanup(stop)
	return stop
}

// ask stores a request whose ID is its repository's letter and a number, such as "a1".
func (c *crew) ask(q *queue, verb run.Verb, id string) {
	req := event.Request{ID: id, Repo: "kitchen/" + id[:1], Number: 1, Verb: verb, Comment: 1, Text: "a NUL: \x00"}
	if err := q.inbox.store(c.Context(), newArrival(req, "")); err != nil {
		c.Error(err)
	}
}

// abandon leaves a job as a worker that died under it would.
func (c *crew) abandon(dead *queue, verb run.Verb, id string) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	began := make(chan struct{})
	dead.handlers = func(context.Context, event.Request, *slog.Logger) (handler, error) {
		return &crew{do: func(ctx context.Context, _ event.Request) error {
			// With its database gone, the worker can record nothing more.
			await(c.T, "the other jobs to end", func() bool {
				return c.count(dead, "kind <> 'notice' AND state <> 'completed'") == 1 && c.count(dead, "state = 'running'") == 1
			})
			dead.db.Close()
			close(began)
			<-ctx.Done()
			return ctx.Err()
		}}, nil
	}
	c.ask(dead, verb, id)
	if err := dead.river.Start(ctx); err != nil {
		c.Fatal(err)
	}
	<-began
}

func (c *crew) count(q *queue, where string) int {
	return len(must(q.db.ids(context.Background(), "SELECT id FROM river_job WHERE "+where)))
}

func (c *crew) settle(q *queue) {
	c.Helper()
	await(c.T, "every job to end", func() bool { return c.count(q, "finalized_at IS NULL AND kind <> 'notice'") == 0 })
}

func (c *crew) note(call string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.calls = append(c.calls, call)
}

// seen returns the rest of each call that begins with prefix.
func (c *crew) seen(prefix string) (found []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, call := range c.calls {
		if rest, ok := strings.CutPrefix(call, prefix); ok {
			found = append(found, rest)
		}
	}
	return found
}

func (c *crew) await(call string) {
	c.Helper()
	await(c.T, call, func() bool { return slices.Contains(c.seen(""), call) })
}

func (c *crew) want(prefix string, want ...string) {
	c.Helper()
	if got := c.seen(prefix); !slices.Equal(got, want) {
		c.Errorf("the calls of %q are %q, want %q", prefix, got, want)
	}
}

func (c *crew) Admit(_ context.Context, req event.Request) (event.Request, bool, error) {
	return req, req.ID != "outsider", nil
}

func (c *crew) Do(ctx context.Context, req event.Request) (_ event.Outcome, err error) {
	c.note("do " + req.ID)
	if c.do != nil {
		err = c.do(ctx, req)
	}
	if err == nil {
		c.note("done " + req.ID)
	}
	return event.Outcome{}, err
}

func (c *crew) Queued(_ context.Context, req event.Request) error {
	c.note("queued " + req.ID)
	return nil
}

func (c *crew) Failed(_ context.Context, req event.Request, cause error) (err error) {
	if c.failed != nil {
		err = c.failed()
	}
	if err == nil {
		c.note(fmt.Sprintf("failed %s: %v", req.ID, cause))
	}
	return err
}

// holding returns a script that keeps the chosen requests waiting until release is called.
func holding(chosen func(event.Request) bool) (do func(context.Context, event.Request) error, release func()) {
	released := make(chan struct{})
	return func(ctx context.Context, req event.Request) error {
		if !chosen(req) {
			return nil
		}
		select {
		case <-released:
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}, func() { close(released) }
}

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
	t.Parallel()
	c := newCrew(t, "GAUNTLET_WATCHDOG=1h")
	c.do, _ = holding(func(req event.Request) bool { return req.Repo == "kitchen/a" })
	q := c.hire("one")
	for n := range quickWorkers + 1 {
		c.ask(q, run.Show, fmt.Sprint("a", n))
	}
	c.ask(q, run.Show, "b1")
	c.start(q)
	c.await("done b1")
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
	c.want("do ", "button", "button")
}

func TestFailureEndsInOneReply(t *testing.T) {
	onBoth(t, func(t *testing.T, database string) {
		c := newCrew(t, database, hurried, "GAUNTLET_CONCURRENT_ROUNDS=4")
		var busy, outage atomic.Int32
		c.do = func(_ context.Context, req event.Request) error {
			switch req.ID {
			case "broken":
				return errors.New("no\x00 luck with ghs_" + strings.Repeat("x", 40))
			case "panicky":
				panic("oops")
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
		c.settle(q)
		c.want("failed broken: ", "no luck with [redacted]")
		c.want("failed panicky: ", "a bug in Gauntlet: oops")
		c.want("failed locked")
		c.want("done ", "locked")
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
		{"a quick job, after its timeout", "other", hurried, run.Stop},
	} {
		t.Run(story.name, func(t *testing.T) {
			onBoth(t, func(t *testing.T, database string) {
				c := newCrew(t, database, story.watchdog)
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

func TestALivingWorkerKeepsItsRound(t *testing.T) {
	onBoth(t, func(t *testing.T, database string) {
		c := newCrew(t, database, hurried)
		hold, release := holding(event.Request.Long)
		var locked atomic.Bool
		c.do = func(ctx context.Context, req event.Request) error {
			if locked.Swap(true) {
				return &workbench.Busy{Holder: "the round", Until: time.Now()}
			}
			return hold(ctx, req)
		}
		living := c.hire("living")
		c.start(living)
		c.ask(living, run.Start, "a1")
		c.await("do a1")
		c.start(c.hire("watching"))
		await(t, "a stand-in to keep asking", func() bool { return len(c.seen("do a1")) > 3 })
		release()
		c.settle(living)
		c.want("done ", "a1")
		if n := c.count(living, "kind = 'stand-in'"); n != 1 {
			t.Errorf("there were %d stand-ins, want 1", n)
		}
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
