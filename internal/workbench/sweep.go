package workbench

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"gauntlet/internal/git"
	"gauntlet/internal/sandbox"
)

// The cache's layout.
const (
	reposDir    = "repos"
	mirrorDir   = "git"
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
func Sweep(cache string) {
	markers, _ := filepath.Glob(filepath.Join(cache, workDir, "*"+aliveSuffix))
	for _, marker := range markers {
		nonce := strings.TrimSuffix(filepath.Base(marker), aliveSuffix)
		if died(cache, nonce) {
			removeAll(filepath.Join(cache, workDir, nonce))
			// The marker outlives the folder: it is how the dead holder's lock is known to be free.
			if age(marker) > 24*time.Hour {
				os.Remove(marker)
			}
		}
	}
	uses, _ := filepath.Glob(filepath.Join(cache, reposDir, "*"+useSuffix))
	for _, use := range uses {
		if litter := git.Litter(filepath.Join(strings.TrimSuffix(use, useSuffix), mirrorDir)); len(litter) > 0 {
			ifIdle(use, func() {
				for _, dir := range litter {
					removeAll(dir)
				}
			})
		}
	}
	if stamp := filepath.Join(cache, reposDir, "swept"); age(stamp) > time.Hour && os.WriteFile(stamp, nil, 0o600) == nil {
		evict(filepath.Join(cache, reposDir), maxIdle, maxBytes)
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
		ifIdle(use, func() {
			// Moved aside first, so that a crash leaves no half of a mirror in use.
			removeAll(repo + ".old")
			if os.Rename(repo, repo+".old") == nil {
				removeAll(repo + ".old")
			}
		})
	}
}

// ifIdle calls change, and keeps everyone out meanwhile, unless the folder that use stands for is in use.
func ifIdle(use string, change func()) {
	lock := flock.New(use)
	defer lock.Close()
	if idle, _ := lock.TryLock(); idle {
		change()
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
