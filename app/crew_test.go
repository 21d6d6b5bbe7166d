package app

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"

	"gauntlet/internal/event"
	"gauntlet/internal/run"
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
const hurried = "GAUNTLET_WATCHDOG=2s"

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
