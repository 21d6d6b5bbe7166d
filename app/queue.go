package app

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/riverqueue/river"

	"gauntlet/internal/event"
)

// A handler is what the queue needs of an [event.Handler].
type handler interface {
	Admit(context.Context, event.Request) (event.Request, bool, error)
	Do(context.Context, event.Request) (event.Outcome, error)
	Queued(context.Context, event.Request) error
	Failed(context.Context, event.Request, error) error
}

type handlers func(context.Context, event.Request, *slog.Logger) (handler, error)

// There are two queues, so that a stop never waits behind rounds.
const (
	quickQueue = "quick"
	longQueue  = "rounds"

	quickWorkers = 32
)

// retention outlasts the days in which GitHub can repeat a delivery, since the finished job is what has the repeat dropped.
const retention = redeliveryWindow + 24*time.Hour

// A queue is this worker's part in the jobs that all workers share.
type queue struct {
	db    *database
	river *river.Client[*sql.Tx]
	// inserter stores new jobs. It is river, which also wakes its workers, once that has started: before, the two would race.
	inserter atomic.Pointer[river.Client[*sql.Tx]]
	inbox    inbox
	worker   string
	patience time.Duration
	lease    time.Duration
	handlers handlers
	log      *slog.Logger
	metrics  *metrics
	shares   shares
}

func newQueue(db *database, s settings, worker string, h handlers, log *slog.Logger, m *metrics) (*queue, error) {
	q := &queue{db: db, worker: worker, patience: s.Patience, lease: s.Operator.LockLease, handlers: h, log: log, metrics: m, shares: shares{held: map[string]int{}}}
	workers := river.NewWorkers()
	addWorker(workers, q, q.arrive)
	addWorker(workers, q, q.round)
	addWorker(workers, q, q.notify)
	addWorker(workers, q, q.standIn)
	var err error
	q.river, err = river.NewClient(db.driver, &river.Config{
		ID: worker, Workers: workers, Logger: slog.New(troubleOnly{log.Handler()}),
		Queues:        map[string]river.QueueConfig{quickQueue: {MaxWorkers: quickWorkers}, longQueue: {MaxWorkers: s.Rounds}},
		FetchCooldown: 50 * time.Millisecond, FetchPollInterval: 250 * time.Millisecond,
		MaxAttempts: maxAttempts,
		// For a quick job that this worker took and never heard of, as when the database's answer was cut off.
		RescueStuckJobsAfter:        5 * time.Minute,
		CompletedJobRetentionPeriod: retention, DiscardedJobRetentionPeriod: retention,
	})
	if err != nil {
		return nil, fmt.Errorf("preparing the queue: %w", err)
	}
	early, err := river.NewClient(db.driver, &river.Config{Logger: slog.New(troubleOnly{log.Handler()}), MaxAttempts: maxAttempts})
	if err != nil {
		return nil, fmt.Errorf("preparing the inbox: %w", err)
	}
	q.inserter.Store(early)
	q.inbox.river = q.inserter.Load
	return q, nil
}

// run works until ctx ends. It returns once the jobs in flight have saved their work and gone back in the queue.
func (q *queue) run(ctx context.Context) error {
	// A start that fails stops all that it began, but may have taken jobs first, so each try releases them.
	err := persist(ctx, q.log, q.patience, "starting the queue", func() error {
		if err := q.releaseOwn(ctx); err != nil {
			return err
		}
		return q.river.Start(ctx)
	})
	if err != nil {
		return unlessEnded(ctx, err)
	}
	q.inserter.Store(q.river)
	q.watch(ctx)
	<-q.river.Stopped()
	return nil
}

// about returns log with the fields that say which request a line is about.
func about(log *slog.Logger, req event.Request) *slog.Logger {
	return log.With("repo", req.Repo, "number", req.Number, "request", req.ID, "verb", string(req.Verb))
}
