package workbench

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"gauntlet/internal/git"
)

// Busy is a lock that someone else holds.
type Busy struct {
	// Holder says what is using the branch, and Until is when the lock lapses unless it is renewed.
	Holder string
	Until  time.Time
}

func (b *Busy) Error() string { return fmt.Sprintf("the branch is locked by %s", b.Holder) }

// ErrLost is a lock that lapsed or was taken over. Its old holder must stop.
var ErrLost = errors.New("the branch's lock was lost")

const lockFile = "lock.json"

// A claim is the content of a lock. Its nonce and time make each commit unlike
// any other, as they must: git lets everyone succeed in pushing the same commit.
type claim struct {
	Holder string    `json:"holder"`
	Nonce  string    `json:"nonce"`
	Until  time.Time `json:"until"`
}

func (c claim) draft() git.Draft {
	data, _ := json.Marshal(c) // Strings and a time always encode.
	return git.Draft{Message: "Lock [skip ci]", Files: map[string][]byte{lockFile: data}}
}

func (b *Bench) readClaim(ctx context.Context, commit string) (claim, error) {
	var c claim
	if commit == "" {
		return c, nil
	}
	data, err := b.Repo.Read(ctx, commit, lockFile)
	if err == nil {
		err = json.Unmarshal(data, &c)
	}
	if err != nil {
		return c, fmt.Errorf("reading the lock %s (delete that ref if it is damaged): %w", b.lockRef, err)
	}
	return c, nil
}

// Busy returns who else held the lock when the bench last looked, or nil if nobody did.
func (b *Bench) Busy() *Busy {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.busy()
}

func (b *Bench) busy() *Busy {
	if b.holding() || time.Now().After(b.claim.Until) || died(b.cache, b.claim.Nonce) {
		return nil
	}
	return &Busy{Holder: b.claim.Holder, Until: b.claim.Until}
}

func (b *Bench) holding() bool { return b.claim.Nonce == b.nonce }

// Held returns ErrLost, and ends Keep's context, unless our claim has time left. A process
// that was frozen wakes with that context still live, so it asks here before it posts or pays.
func (b *Bench) Held() error {
	if until := b.until.Load(); until != nil && time.Now().Before(*until) {
		return nil
	}
	if lose := b.lose.Load(); lose != nil {
		(*lose)(ErrLost)
	}
	return ErrLost
}

// Keep renews the lock until stop is called. The context it returns ends, with
// ErrLost as its cause, as soon as the lock may belong to someone else.
func (b *Bench) Keep(ctx context.Context) (held context.Context, stop func()) {
	held, cancel := context.WithCancelCause(ctx)
	b.lose.Store(&cancel)
	// Renewal outlasts ctx, since a holder that is told to end still has its work to save.
	renewing, quit := context.WithCancel(context.WithoutCancel(ctx))
	done := make(chan struct{})
	go func() {
		defer close(done)
		tick := time.NewTicker(b.lease / 12)
		defer tick.Stop()
		for {
			select {
			case <-renewing.Done():
				return
			case <-tick.C:
			}
			until := *b.until.Load()
			if time.Until(until) > b.lease*2/3 {
				continue
			}
			// The push may hang for longer than the lock lasts.
			lapse := time.AfterFunc(time.Until(until), func() { _ = b.Held() })
			err := b.Put(renewing, Put{Lock: Renew})
			lapse.Stop()
			if errors.Is(err, ErrLost) {
				cancel(ErrLost)
				return
			}
		}
	}()
	return held, func() {
		quit()
		<-done
		cancel(nil)
	}
}
