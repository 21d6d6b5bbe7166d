package app

import (
	"context"
	"strings"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"gauntlet/internal/event"
	"gauntlet/internal/run"
)

// A task is what every kind of job holds.
type task struct {
	// Key is the same for each delivery of one event, so that a repeat can be dropped.
	Key     string        `json:"key" river:"unique"`
	Request event.Request `json:"request"`
}

func newTask(req event.Request) task {
	req.Text = strings.ReplaceAll(req.Text, "\x00", "") // PostgreSQL cannot store it.
	return task{Key: req.Repo + " " + req.ID + " " + req.By, Request: req}
}

func (t task) request() event.Request { return t.Request }

// once drops a job whose key was ever seen, and oneAtATime a job whose key is that of an unfinished one.
var (
	once       = river.UniqueOpts{ByArgs: true}
	oneAtATime = river.UniqueOpts{ByArgs: true, ByState: []rivertype.JobState{
		rivertype.JobStateAvailable, rivertype.JobStatePending, rivertype.JobStateRetryable, rivertype.JobStateRunning, rivertype.JobStateScheduled,
	}}
)

// An arrivalJob admits a request, and then carries it out or, if it is long, puts it in line.
type arrivalJob struct{ task }

func newArrival(req event.Request, delivery string) arrivalJob {
	t := newTask(req.In(delivery))
	// A label that is put on twice in one second has one ID, until Admit has read its history.
	if req.Comment == 0 {
		t.Key += " " + delivery
	}
	return arrivalJob{t}
}

func (arrivalJob) Kind() string { return "arrival" }

func (j arrivalJob) InsertOpts() river.InsertOpts {
	opts := river.InsertOpts{Queue: quickQueue, UniqueOpts: once, Priority: 2}
	if j.Request.Verb == run.Stop {
		opts.Priority = 1
	}
	return opts
}

func (q *queue) arrive(ctx context.Context, h handler, job *river.Job[arrivalJob]) error {
	req, admitted, err := h.Admit(ctx, job.Args.Request)
	switch {
	case err != nil:
		return err
	case !admitted:
		about(q.log, req).Info("request not admitted", "by", req.By)
		return nil
	case !req.Long():
		return q.do(ctx, h, req)
	}
	return q.lineUp(ctx, req)
}

// A roundJob carries out a long request.
type roundJob struct{ task }

func (roundJob) Kind() string { return "round" }

func (q *queue) round(ctx context.Context, h handler, job *river.Job[roundJob]) error {
	if err := q.advance(ctx); err != nil {
		return err
	}
	about(q.log, job.Args.Request).Info("request started", "by", job.Args.Request.By, "attempt", job.Attempt)
	return q.do(ctx, h, job.Args.Request)
}

func (q *queue) do(ctx context.Context, h handler, req event.Request) error {
	began := time.Now()
	outcome, err := h.Do(ctx, req)
	if err != nil {
		return err
	}
	s, seconds := outcome.Summary, time.Since(began).Seconds()
	q.metrics.requests.WithLabelValues(string(req.Verb), string(s.State)).Inc()
	q.metrics.seconds.WithLabelValues(string(req.Verb)).Observe(seconds)
	about(q.log, req).Info("request done", "by", req.By, "state", string(s.State), "reason", string(s.Reason), "round", s.Round, "tokens", s.Tokens, "seconds", seconds)
	return nil
}
