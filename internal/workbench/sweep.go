package workbench

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"gauntlet/internal/sandbox"
)

// The cache's layout.
const (
	reposDir    = "repos"
	workDir     = "work"
	useSuffix   = ".use"
	aliveSuffix = ".alive"
)

// Mirrors and their set-up results are evicted when idle for too long or, oldest first, when they take too much room.
const (
	maxIdle  = 14 * 24 * time.Hour
	maxBytes = 20 << 30
)

// Sweep removes what crashed processes left in the cache and, at most once an hour, evicts idle mirrors.
func (s *Store) Sweep() {
	markers, _ := filepath.Glob(filepath.Join(s.cache, workDir, "*"+aliveSuffix))
	for _, marker := range markers {
		nonce := strings.TrimSuffix(filepath.Base(marker), aliveSuffix)
		if s.died(nonce) {
			removeAll(s.scratch(nonce))
			// The marker outlives the folder: it is how the dead holder's lock is known to be free.
			if age(marker) > 24*time.Hour {
				os.Remove(marker)
			}
		}
	}
	if stamp := filepath.Join(s.cache, reposDir, "swept"); age(stamp) > time.Hour && os.WriteFile(stamp, nil, 0o600) == nil {
		evict(filepath.Join(s.cache, reposDir), maxIdle, maxBytes)
	}
}

func evict(dir string, maxIdle time.Duration, room int64) {
	uses, _ := filepath.Glob(filepath.Join(dir, "*"+useSuffix))
	slices.SortFunc(uses, func(a, b string) int { return int(age(a) - age(b)) })
	for _, use := range uses {
		repo := strings.TrimSuffix(use, useSuffix)
		if room -= sandbox.Size(repo); room >= 0 && age(use) < maxIdle {
			continue
		}
		lock := flock.New(use)
		// Moved aside first, so that a crash leaves no half of a mirror in use.
		if idle, _ := lock.TryLock(); idle {
			removeAll(repo + ".old")
			if os.Rename(repo, repo+".old") == nil {
				removeAll(repo + ".old")
			}
		}
		lock.Close()
	}
}

// age is the time since path was written. What is missing is as old as can be.
func age(path string) time.Duration {
	var written time.Time
	if info, err := os.Stat(path); err == nil {
		written = info.ModTime()
	}
	return time.Since(written)
}

// removeAll is for what is only in the way: if it stays, the next sweep tries again.
func removeAll(dir string) { _ = sandbox.Remove(dir) }
