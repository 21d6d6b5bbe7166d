package sandbox

import (
	"context"
	"sync"
	"syscall"
	"time"
)

// lastFree is the room that no sandbox may take from the machine.
const lastFree = 64 << 20

// A diskWatch keeps a sandbox's folders under a limit. An unprivileged process
// has no quotas, and adding up 40,000 files is slow, so it follows the free
// space, which is cheap, and adds up only when a good part of the limit has gone.
type diskWatch struct {
	mu    sync.Mutex
	limit int64
	free  map[string]int64 // for each folder, at the last look
	taken int64            // by anyone, since the folders were last added up
}

func newDiskWatch(binds []bind, limit int64) *diskWatch {
	w := &diskWatch{limit: limit, free: map[string]int64{}}
	for _, b := range binds {
		if b.writable {
			w.free[b.From] = freeSpace(b.From)
		}
	}
	return w
}

func (w *diskWatch) watch(ctx context.Context, end context.CancelCauseFunc) {
	for tick := time.Tick(100 * time.Millisecond); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
			if err := w.check(); err != nil {
				end(err)
			}
		}
	}
}

func (w *diskWatch) check() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	var drop int64
	for dir, before := range w.free {
		now := freeSpace(dir)
		if now < before && now < lastFree {
			return limitError{Disk, "the machine's disk is full"}
		}
		w.free[dir], drop = now, max(drop, before-now)
	}
	// Space that others free can mask a drop, so time counts too: a look every minute at least.
	if w.taken += max(drop, w.limit/16/600); w.taken < w.limit/16 && w.limit > smallLimit {
		return nil
	}
	w.taken = 0
	var used int64
	for dir := range w.free {
		used += Size(dir)
	}
	if used >= w.limit {
		return limitError{Disk, "used more than " + size(w.limit) + " of disk"}
	}
	return nil
}

// smallLimit is a limit so low that the folders are quick to add up every time.
const smallLimit = 64 << 20

func freeSpace(dir string) int64 {
	var stat syscall.Statfs_t
	if syscall.Statfs(dir, &stat) != nil {
		return lastFree
	}
	return int64(stat.Bavail) * int64(stat.Bsize) //nolint:unconvert // the types differ between systems
}
