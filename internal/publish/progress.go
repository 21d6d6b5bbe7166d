package publish

import (
	"context"
	"net/http"
	"sync"
	"time"

	"gauntlet/internal/github"
	"gauntlet/internal/report"
	"gauntlet/internal/run"
	"gauntlet/internal/wait"
	"gauntlet/internal/workbench"
)

// The gap between updates grows, so that a short round feels live and an
// hour of them stays far below the 500 writes that GitHub allows.
const (
	firstGap = time.Second
	gapStep  = 250 * time.Millisecond
	maxGap   = 30 * time.Second
)

// A feed passes the newest record of a running round to the goroutine that shows it.
type feed struct {
	// writing is held by whoever is bringing the pull request up to date. It guards the Publisher's shown.
	writing sync.Mutex

	mu   sync.Mutex
	next *workbench.Record
	// over is the last round that was reported as over.
	over run.Mark
}

// interrupt waits for an update in flight, and holds others off until resume is called.
// Nothing older than rec is shown afterwards.
func (f *feed) interrupt(rec workbench.Record) (resume func()) {
	f.writing.Lock()
	f.mu.Lock()
	defer f.mu.Unlock()
	f.next = nil
	if rec.State != run.Running {
		f.over = rec.Mark()
	}
	return f.writing.Unlock
}

// put offers rec in place of any that is waiting. The end of a round is
// not for the feed to show: people would answer it before its reviews were in.
func (f *feed) put(rec workbench.Record) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if rec.State == run.Running && rec.Mark() != f.over {
		f.next = &rec
	}
}

// take hands the waiting record, if there is one, to show.
func (f *feed) take(show func(workbench.Record)) {
	f.writing.Lock()
	defer f.writing.Unlock()
	f.mu.Lock()
	rec := f.next
	f.next = nil
	f.mu.Unlock()
	if rec != nil {
		show(*rec)
	}
}

// Follow returns a function that shows the records of a running round, and never
// blocks. The first is shown at once, and after that the newest every so often, until stop is called.
func (p *Publisher) Follow(ctx context.Context) (show func(workbench.Record), stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	wake := make(chan struct{}, 1)
	var following sync.WaitGroup
	following.Go(func() {
		for gap := firstGap; ; gap = min(gap+gapStep, maxGap) {
			select {
			case <-ctx.Done():
				return
			case <-wake:
			}
			p.feed.take(func(rec workbench.Record) {
				if err := p.update(github.While(ctx, rec.Held), rec); err != nil && ctx.Err() == nil {
					p.Log.WarnContext(ctx, "progress was not shown", "error", err)
				}
			})
			if wait.For(ctx, gap) != nil {
				return
			}
		}
	})
	show = func(rec workbench.Record) {
		p.feed.put(rec)
		select {
		case wake <- struct{}{}:
		default:
		}
	}
	return show, func() {
		cancel()
		following.Wait()
	}
}

// shown is what the pull request is known to show.
type shown struct {
	// progress is the progress comment, and zero if there is none or it has to be looked for.
	progress github.Comment
	// running is our check run in progress. It has no ID if GitHub refused it.
	running github.Check
}

func (s *shown) find(talk Posts) { s.progress, _ = talk.Find(progressKey) }

func (p *Publisher) update(ctx context.Context, rec workbench.Record) error {
	if p.shown.progress.ID == 0 {
		talk, err := p.Conversation(ctx)
		if err != nil {
			return err
		}
		p.shown.find(talk)
	}
	if err := p.progress(ctx, rec); err != nil {
		return err
	}
	if p.shown.running.Commit != "" {
		return p.retitle(ctx, rec)
	}
	return p.check(ctx, rec)
}

// progress edits the progress comment or, for a round of ours, makes it.
func (p *Publisher) progress(ctx context.Context, rec workbench.Record) error {
	c, text := &p.shown.progress, report.Progress(&rec.Run, p.Links(rec))
	body := keyed(text, progressKey)
	if c.Body == body {
		return nil
	}
	if c.ID != 0 {
		err := p.Repo.EditComment(ctx, c.ID, body)
		if err == nil {
			c.Body = body
		}
		if github.Status(err) != http.StatusNotFound {
			return err
		}
		*c = github.Comment{} // Someone deleted it.
	}
	if !p.ours(rec.Round()) {
		return nil
	}
	var err error
	*c, err = p.comment(ctx, progressKey, text)
	return err
}
