package github

import (
	"context"
	"sync"
	"time"
)

// tokens hands out one repository's token. The nil tokens hands out "".
type tokens struct {
	// mint is nil for a token that was given, and cannot be replaced.
	mint func(context.Context) (token string, expires time.Time, err error)

	mu    sync.Mutex
	token string
	stale time.Time
}

// get returns a token with half its life left at least, which outlasts any call to git.
// ghinstallation's own may have only a minute, and is kept after GitHub has refused it.
func (t *tokens) get(ctx context.Context) (string, error) {
	if t == nil {
		return "", nil
	}
	t.mu.Lock()
	token, stale := t.token, t.stale
	t.mu.Unlock()
	if t.mint == nil || time.Now().Before(stale) {
		return token, nil
	}
	// Minting may wait out a rate limit, so it holds no lock; a spare token does no harm.
	token, expires, err := t.mint(ctx)
	if err != nil {
		return "", err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.token, t.stale = token, time.Now().Add(time.Until(expires)/2)
	return token, nil
}

// discard forgets a token that GitHub refused, and reports whether another can be had.
func (t *tokens) discard(token string) bool {
	if t == nil || t.mint == nil {
		return false
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.token == token {
		t.stale = time.Time{}
	}
	return true
}
