package workbench

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"time"

	"gauntlet/internal/config"
	"gauntlet/internal/git"
)

// A Day tallies a repository's tokens on a ref, for jobs that share nothing else. It is a meter.Day.
//
// A push for every model request would be too many, so it writes every few minutes and on Close.
type Day struct {
	ctx   context.Context
	bench *Bench

	mu               sync.Mutex
	stored, unstored int64
	synced           time.Time
}

// dayEvery is how stale the tally of other jobs may be.
const dayEvery = 3 * time.Minute

// OpenDay returns the tally of remote. It must be closed.
func OpenDay(ctx context.Context, op config.Operator, remote git.Remote) (*Day, error) {
	store, err := Open(ctx, op, remote)
	if err != nil {
		return nil, err
	}
	return &Day{ctx: context.WithoutCancel(ctx), bench: store.Bench("day", ":day")}, nil
}

// Today returns the tokens spent since midnight UTC.
func (d *Day) Today() (int64, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	var err error
	if time.Since(d.synced) > dayEvery {
		err = d.sync()
	}
	return d.stored + d.unstored, err
}

// Add counts tokens as spent today.
func (d *Day) Add(tokens int64) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.unstored += tokens
	return nil
}

// Close stores what has been added.
func (d *Day) Close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	defer d.bench.Close()
	if d.unstored == 0 {
		return nil
	}
	return d.sync()
}

func (d *Day) sync() (err error) {
	for err = ErrMoved; errors.Is(err, ErrMoved); {
		err = d.trySync()
	}
	if err != nil {
		return fmt.Errorf("keeping the day's tally of tokens: %w", err)
	}
	d.synced = time.Now()
	return nil
}

func (d *Day) trySync() error {
	file := time.Now().UTC().Format(time.DateOnly)
	if _, err := d.bench.Look(d.ctx); err != nil {
		return err
	}
	data, err := d.bench.Read(d.ctx, file)
	if d.stored = 0; data != nil {
		d.stored, err = strconv.ParseInt(string(data), 10, 64)
	}
	if err != nil || d.unstored == 0 {
		return err
	}
	total := d.stored + d.unstored
	if err := d.bench.Put(d.ctx, Put{Files: map[string][]byte{file: strconv.AppendInt(nil, total, 10)}, Message: "Count tokens"}); err != nil {
		return err
	}
	d.stored, d.unstored = total, 0
	return nil
}
