package app

import (
	"context"
	"net/http"
	"slices"
	"time"

	"gauntlet/internal/event"
	"gauntlet/internal/github"
	"gauntlet/internal/wait"
	"gauntlet/internal/workbench"
)

const (
	// redeliveryWindow is how long GitHub can send a delivery again. It never does so unasked.
	redeliveryWindow = 3 * 24 * time.Hour
	// listingLag allows for an attempt that GitHub lists late, and for clocks that differ.
	listingLag = 15 * time.Minute
)

// recoverDeliveries asks for the deliveries that were missed, now and on a timer, until ctx ends.
func (s *server) recoverDeliveries(ctx context.Context) {
	since := time.Now().Add(-redeliveryWindow)
	for {
		began, pause := time.Now(), s.Recovery
		if err := s.redeliver(ctx, since); err == nil {
			since = began.Add(-listingLag)
		} else if ctx.Err() == nil {
			s.log.Warn("looking for missed deliveries", "error", err)
			// A server that lacks the call would only say so again.
			if !github.Refused(err) {
				pause = min(pause, s.Patience)
			}
		}
		if wait.For(ctx, pause) != nil {
			return
		}
	}
}

// sweep keeps the cache tidy, on the same timer: the next round, which would, may be long in coming.
func (s *server) sweep(ctx context.Context) {
	for {
		workbench.Sweep(s.Operator.CacheDir)
		if wait.For(ctx, s.Recovery) != nil {
			return
		}
	}
}

func (s *server) redeliver(ctx context.Context, since time.Time) error {
	app := s.account.Load()
	attempts, err := app.Deliveries(ctx, since)
	if err != nil {
		return err
	}
	for _, d := range missed(attempts) {
		switch err := app.Redeliver(ctx, d.ID); {
		case err == nil:
			s.log.Info("asked for a missed delivery", "delivery", d.GUID, "event", d.Event)
			s.metrics.redeliveries.Inc()
		case github.Refused(err):
			s.log.Warn("a missed delivery is lost", "delivery", d.GUID, "event", d.Event, "error", err)
		default:
			return err
		}
	}
	return nil
}

// missed takes attempts newest first. It returns, oldest first, one for each event that may ask for something and never arrived.
func missed(attempts []github.Delivery) (lost []github.Delivery) {
	settled := map[string]bool{}
	for _, d := range attempts {
		// A malformed delivery would be just as malformed the next time.
		if d.StatusCode/100 == 2 || d.StatusCode == http.StatusBadRequest {
			settled[d.GUID] = true
		}
	}
	for _, d := range slices.Backward(attempts) {
		if !settled[d.GUID] && event.Matters(d.Event, d.Action) {
			settled[d.GUID], lost = true, append(lost, d)
		}
	}
	return lost
}
