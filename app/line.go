package app

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/riverqueue/river"

	"gauntlet/internal/event"
)

// lineUp puts a long request at the back of its repository's line, where it is pending until advance lets it into the queue.
func (q *queue) lineUp(ctx context.Context, req event.Request) error {
	t := newTask(req)
	round, err := q.inserter.Load().Insert(ctx, roundJob{t}, &river.InsertOpts{Queue: longQueue, UniqueOpts: oneAtATime, Priority: 2, Pending: true})
	if err != nil {
		return err
	}
	if _, err := q.inserter.Load().Insert(ctx, noticeJob{t, round.Job.ID}, nil); err != nil {
		return err
	}
	return q.advance(ctx)
}

// advance makes repositories take turns. Each has one new round in the queue at
// most; when that starts, its next joins at the back, behind those of all the others.
func (q *queue) advance(ctx context.Context) error {
	next, err := q.db.ids(ctx, `
		SELECT min(id) FROM river_job
		WHERE kind = 'round' AND state IN ('pending', 'available') AND attempted_at IS NULL
		GROUP BY args -> 'request' ->> 'repo'
		HAVING count(*) FILTER (WHERE state = 'available') = 0
		ORDER BY 1`)
	for _, id := range next {
		err = errors.Join(err, q.letIn(ctx, id))
	}
	return err
}

// letIn makes a pending job available. Another worker may have done so first, and River would run it again.
func (q *queue) letIn(ctx context.Context, id int64) error {
	tx, err := q.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // After a commit it does nothing.
	err = tx.QueryRowContext(ctx, `UPDATE river_job SET state = 'pending' WHERE id = $1 AND state = 'pending' RETURNING id`, id).Scan(&id)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	} else if err != nil {
		return err
	}
	if _, err := q.river.JobRetryTx(ctx, tx, id); err != nil {
		return err
	}
	return tx.Commit()
}

// A noticeJob tells people that a round is queued, unless it starts within moments.
type noticeJob struct {
	task
	Round int64 `json:"round"`
}

func (noticeJob) Kind() string { return "notice" }

func (noticeJob) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: quickQueue, UniqueOpts: oneAtATime, Priority: 2}
}

const noticeAfter = 3 * time.Second

func (q *queue) notify(ctx context.Context, h handler, job *river.Job[noticeJob]) error {
	if wait := noticeAfter - time.Since(job.CreatedAt); wait > 0 {
		return river.JobSnooze(wait)
	}
	round, err := q.river.JobGet(ctx, job.Args.Round)
	if err != nil || round.AttemptedAt != nil {
		return err
	}
	// With nothing running, it is only slow to start.
	ahead, err := q.db.ids(ctx, `SELECT id FROM river_job WHERE state = 'running' AND queue = $1 AND id <> $2`, longQueue, round.ID)
	if err != nil {
		return err
	} else if len(ahead) == 0 {
		return river.JobSnooze(noticeAfter)
	}
	about(q.log, job.Args.Request).Info("request queued")
	return h.Queued(ctx, job.Args.Request)
}
