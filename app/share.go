package app

import (
	"context"
	"sync"
	"time"

	"gauntlet/internal/wait"
)

// quickShare is how many quick workers one repository can hold, as it would while GitHub limits its rate.
const quickShare = 8

// shares counts the quick workers that each repository holds here.
type shares struct {
	mu   sync.Mutex
	held map[string]int
}

func (s *shares) take(repo string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.held[repo] == quickShare {
		return false
	}
	s.held[repo]++
	return true
}

func (s *shares) give(repo string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.held[repo]--; s.held[repo] == 0 {
		delete(s.held, repo)
	}
}

// takeShare reports whether a quick job of repo may run. If repo has its share already, its backlog
// goes behind everyone else's jobs, and this one waits a moment, so that the backlog does not spin.
func (q *queue) takeShare(ctx context.Context, repo string) bool {
	if q.shares.take(repo) {
		return true
	}
	_, err := q.db.ExecContext(ctx, `
		UPDATE river_job SET priority = priority + 2
		WHERE state = 'available' AND queue = $1 AND priority <= 2 AND args -> 'request' ->> 'repo' = $2`, quickQueue, repo)
	if err != nil && ctx.Err() == nil {
		q.log.Warn("putting a busy repository's jobs last", "repo", repo, "error", err)
	}
	for end := time.Now().Add(min(time.Second, q.patience/10)); time.Now().Before(end) && wait.For(ctx, 50*time.Millisecond) == nil; {
		if q.shares.take(repo) {
			return true
		}
	}
	return false
}
