package app

import (
	"context"
	"database/sql"
	"maps"
	"slices"
	"sync"

	"github.com/riverqueue/river"
)

// An inbox stores requests. Those that arrive while one commit is being made share the next.
type inbox struct {
	river func() *river.Client[*sql.Tx]
	// writing is held by whoever is making a commit.
	writing sync.Mutex
	mu      sync.Mutex
	next    *batch
}

type batch struct {
	// jobs is a map because a database refuses the same key twice in one statement.
	jobs map[string]arrivalJob
	done chan struct{}
	err  error
}

// store returns nil once job is on the disk. A repeat of a stored job is dropped.
func (in *inbox) store(ctx context.Context, job arrivalJob) error {
	in.mu.Lock()
	if in.next == nil {
		in.next = &batch{jobs: map[string]arrivalJob{}, done: make(chan struct{})}
		go in.commit()
	}
	b := in.next
	b.jobs[job.Key] = job
	in.mu.Unlock()
	select {
	case <-b.done:
		return b.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (in *inbox) commit() {
	in.writing.Lock()
	defer in.writing.Unlock()
	in.mu.Lock()
	b := in.next
	in.next = nil
	in.mu.Unlock()

	var jobs []river.InsertManyParams
	// In a fixed order, two workers with the same deliveries cannot deadlock.
	for _, key := range slices.Sorted(maps.Keys(b.jobs)) {
		jobs = append(jobs, river.InsertManyParams{Args: b.jobs[key]})
	}
	ctx, cancel := context.WithTimeout(context.Background(), deliveryTimeout)
	defer cancel()
	_, b.err = in.river().InsertMany(ctx, jobs)
	close(b.done)
}
