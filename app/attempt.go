package app

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"gauntlet/internal/event"
	"gauntlet/internal/github"
	"gauntlet/internal/report"
	"gauntlet/internal/workbench"
)

const (
	// A request is given up after maxFailures errors, or once maxDeaths workers have died under it.
	maxFailures = 6
	maxDeaths   = 10
	// It is given up only if people can be told, so it outlasts an outage of GitHub: maxAttempts take about a day.
	maxAttempts = 720
)

type jobArgs interface {
	river.JobArgs
	request() event.Request
}

// A worker gives one kind of job the rules for time, failure and hand-over that all kinds share.
type worker[T jobArgs] struct {
	river.WorkerDefaults[T]
	q    *queue
	work func(context.Context, handler, *river.Job[T]) error
}

func addWorker[T jobArgs](to *river.Workers, q *queue, work func(context.Context, handler, *river.Job[T]) error) {
	river.AddWorker(to, &worker[T]{q: q, work: work})
}

func (w *worker[T]) Timeout(job *river.Job[T]) time.Duration { return w.q.timeout(job.JobRow) }

func (w *worker[T]) NextRetry(job *river.Job[T]) time.Time {
	n := len(job.Errors) + 1
	return time.Now().Add(time.Duration(min(n*n, 120)) * w.q.patience / 30)
}

func (w *worker[T]) Work(ctx context.Context, job *river.Job[T]) error {
	return w.q.attempt(ctx, job.JobRow, job.Args.request(), func(ctx context.Context, h handler) error { return w.work(ctx, h, job) })
}

// timeout is short for a quick job, since its end is how others know that the
// worker died. It doubles with each attempt, for the job that was merely slow.
func (q *queue) timeout(job *rivertype.JobRow) time.Duration {
	if job.Queue == longQueue {
		return 24 * time.Hour
	}
	return q.patience << min(max(job.Attempt-1, 0), 5)
}

// attempt does work once, and returns what River should do with the job.
func (q *queue) attempt(ctx context.Context, job *rivertype.JobRow, req event.Request, work func(context.Context, handler) error) error {
	if job.Queue == quickQueue {
		if !q.takeShare(ctx, req.Repo) {
			return river.JobSnooze(0)
		}
		defer q.shares.give(req.Repo)
	} else {
		defer q.stamp(ctx, job)()
	}
	log := about(q.log, req)
	deaths := job.Attempt - 1 - len(job.Errors)
	err := fmt.Errorf("the server stopped %d times while working on it", deaths)
	if deaths < maxDeaths {
		// The last fifth of the time is kept for saying that the rest ran out.
		limited, cancel := context.WithTimeout(ctx, q.timeout(job)*4/5)
		defer cancel()
		err = q.with(limited, req, work)
	}

	if _, snoozed := errors.AsType[*river.JobSnoozeError](err); snoozed || err == nil {
		return err
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		log.Info("request handed over")
		return river.JobSnooze(0)
	}
	if busy, ok := errors.AsType[*workbench.Busy](err); ok {
		log.Info("request waits for the lock", "holder", busy.Holder)
		return river.JobSnooze(max(min(time.Until(busy.Until), q.patience), q.patience/30))
	}
	if limit, ok := errors.AsType[*github.RateLimit](err); ok && !lastChance(job) && time.Since(job.CreatedAt) < 24*time.Hour {
		log.Info("request waits for the rate limit", "until", limit.Until)
		return river.JobSnooze(max(time.Until(limit.Until), 0))
	}
	log.Warn("request failed", "attempt", job.Attempt, "error", err)
	// River stores the error.
	err = errors.New(report.Clean(err.Error()))
	if deaths < maxDeaths && !lastChance(job) {
		return err
	}
	return q.giveUp(ctx, job, req, err)
}

func lastChance(job *rivertype.JobRow) bool { return len(job.Errors)+1 >= maxFailures }

func (q *queue) giveUp(ctx context.Context, job *rivertype.JobRow, req event.Request, cause error) error {
	// A notice is only a courtesy: its round may yet succeed.
	if job.Kind == (noticeJob{}).Kind() {
		return river.JobCancel(cause)
	}
	err := q.with(ctx, req, func(ctx context.Context, h handler) error { return h.Failed(ctx, req, cause) })
	// A refusal, as after an uninstall, is for good.
	if err != nil && !github.Refused(err) {
		return cause
	}
	about(q.log, req).Error("request given up", "error", cause, "told", err == nil)
	q.metrics.requests.WithLabelValues(string(req.Verb), "failed").Inc()
	return river.JobCancel(cause)
}

// with calls work with the handler for req. A panic is an error like any other, and so ends in a reply.
func (q *queue) with(ctx context.Context, req event.Request, work func(context.Context, handler) error) (err error) {
	log := about(q.log, req)
	defer func() {
		if p := recover(); p != nil {
			log.Error("panic", "value", p, "stack", string(debug.Stack()))
			err = fmt.Errorf("a bug in Gauntlet: %v", p)
		}
	}()
	h, err := q.handlers(ctx, req, log)
	if err != nil {
		return err
	}
	return work(ctx, h)
}
