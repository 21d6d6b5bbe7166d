package app

import (
	"context"
	"encoding/json"
	"errors"
	"strconv"
	"sync"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"gauntlet/internal/wait"
	"gauntlet/internal/workbench"
)

// River cannot tell a job that is running from one whose worker died. There are three ways to know:
//
//   - A worker that starts in a seat knows that the seat's last holder is gone.
//   - A quick job that is past its timeout is not running.
//   - A long job is stamped while it is worked on. One whose stamps have ended gets a stand-in.

// releaseOwn puts back in the queue what this worker was doing when it last died.
func (q *queue) releaseOwn(ctx context.Context) error {
	return q.eachRunning(ctx, func(job *rivertype.JobRow) error {
		if !q.owns(job) {
			return nil
		}
		return q.release(ctx, job)
	})
}

// watch looks after the queue until ctx ends. Every worker does, so none has to be elected.
func (q *queue) watch(ctx context.Context) {
	for {
		err := errors.Join(q.eachRunning(ctx, func(job *rivertype.JobRow) error { return q.inspect(ctx, job) }), q.advance(ctx), q.measure(ctx))
		if err != nil && ctx.Err() == nil {
			q.log.Error("watching the queue", "error", err)
		}
		if wait.For(ctx, q.patience/6) != nil {
			return
		}
	}
}

// stamp writes the time on a long job until stop is called.
func (q *queue) stamp(ctx context.Context, job *rivertype.JobRow) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var stamping sync.WaitGroup
	stamping.Go(func() {
		for wait.For(ctx, q.patience/6) == nil {
			// A failure is the database's, which the watch reports.
			_, _ = q.river.JobUpdate(ctx, job.ID, &river.JobUpdateParams{Output: time.Now()})
		}
	})
	return func() { cancel(); stamping.Wait() }
}

// silent reports whether a running long job has gone without a stamp for too long.
func (q *queue) silent(job *rivertype.JobRow) bool {
	var stamped time.Time
	_ = json.Unmarshal(job.Output(), &stamped) // It may have none yet.
	return min(time.Since(stamped), time.Since(*job.AttemptedAt)) > q.patience
}

func (q *queue) inspect(ctx context.Context, job *rivertype.JobRow) error {
	switch {
	case !q.owns(job) && time.Since(*job.AttemptedAt) > q.timeout(job)+q.patience/6:
		return q.release(ctx, job)
	case job.Queue == longQueue && q.silent(job):
		var t task
		if err := json.Unmarshal(job.EncodedArgs, &t); err != nil {
			return err
		}
		t.Key = strconv.FormatInt(job.ID, 10)
		_, err := q.inserter.Load().Insert(ctx, standInJob{t, job.ID}, nil)
		return err
	}
	return nil
}

// A standInJob repeats the request of a long job that has fallen silent. If that worker is only cut off from
// the database, the stand-in meets its lock, and asks again when the lock would lapse. Otherwise it resumes the work.
type standInJob struct {
	task
	For int64 `json:"for"`
}

func (standInJob) Kind() string { return "stand-in" }

func (standInJob) InsertOpts() river.InsertOpts {
	// A round that has begun goes before those that have not.
	return river.InsertOpts{Queue: longQueue, Priority: 1, UniqueOpts: oneAtATime}
}

func (q *queue) standIn(ctx context.Context, h handler, job *river.Job[standInJob]) error {
	round, err := q.river.JobGet(ctx, job.Args.For)
	switch {
	case errors.Is(err, rivertype.ErrNotFound):
		return nil
	case err != nil || round.State != rivertype.JobStateRunning || !q.silent(round):
		return err
	case !job.Args.Request.Verb.Buys() && time.Since(job.CreatedAt) < q.lease-q.patience:
		// Only a round knows its own lock. Any other request would be refused by it, or answered twice.
		return river.JobSnooze(q.patience / 6)
	}
	err = q.do(ctx, h, job.Args.Request)
	if busy, ok := errors.AsType[*workbench.Busy](err); ok {
		return river.JobSnooze(max(time.Until(busy.Until), q.patience/30))
	} else if err != nil && (ctx.Err() != nil || !lastChance(job.JobRow)) {
		return err
	}
	// The stand-in has either done the round or is about to give it up. It needs no other.
	return errors.Join(err, q.takeFrom(ctx, round, `state = 'completed', finalized_at = attempted_at`))
}

func (q *queue) release(ctx context.Context, job *rivertype.JobRow) error {
	return q.takeFrom(ctx, job, `state = 'available'`)
}

// takeFrom changes a job that seems to be running, which River has no call for, unless it has since moved on.
func (q *queue) takeFrom(ctx context.Context, job *rivertype.JobRow, change string) error {
	taken, err := q.db.ids(ctx, `UPDATE river_job SET `+change+` WHERE id = $1 AND attempt = $2 AND state = 'running' RETURNING id`, job.ID, job.Attempt)
	if len(taken) > 0 {
		q.log.Warn("took over a job", "job", job.ID, "kind", job.Kind, "from", runner(job))
		q.metrics.released.Inc()
	}
	return err
}

func runner(job *rivertype.JobRow) string { return job.AttemptedBy[len(job.AttemptedBy)-1] }

func (q *queue) owns(job *rivertype.JobRow) bool { return runner(job) == q.worker }

func (q *queue) eachRunning(ctx context.Context, do func(*rivertype.JobRow) error) error {
	running, err := q.river.JobList(ctx, river.NewJobListParams().States(rivertype.JobStateRunning).First(10_000))
	if err != nil {
		return err
	}
	for _, job := range running.Jobs {
		err = errors.Join(err, do(job))
	}
	return err
}

// measure sets the gauges, so that reading /metrics costs the database nothing.
func (q *queue) measure(ctx context.Context) error {
	for _, name := range []string{quickQueue, longQueue} {
		var waiting, running float64
		err := q.db.QueryRowContext(ctx, `
			SELECT count(*) FILTER (WHERE state <> 'running'), count(*) FILTER (WHERE state = 'running') FROM river_job
			WHERE state IN ('available', 'pending', 'retryable', 'running', 'scheduled') AND queue = $1 AND kind <> 'stand-in'`, name).Scan(&waiting, &running)
		if err != nil {
			return err
		}
		q.metrics.jobs.WithLabelValues(name, "waiting").Set(waiting)
		q.metrics.jobs.WithLabelValues(name, "running").Set(running)
	}
	tokens, err := day{q.db}.Today()
	if err == nil {
		q.metrics.tokens.Set(float64(tokens))
	}
	return err
}
