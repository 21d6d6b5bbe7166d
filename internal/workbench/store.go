// Package workbench keeps a run where it lives: in git, and only there.
//
// A Bench is a ref of files on the remote, changed by compare-and-swap, and the
// lock that goes with it. Record, lock and branches move in one atomic push, so
// a holder that has lost the lock can change nothing, and a stop wins any race.
// Everything on this machine is a cache.
package workbench

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"gauntlet/internal/config"
	"gauntlet/internal/git"
)

// A Store is one remote, and this machine's cache of it.
type Store struct {
	Remote git.Remote
	// Repo is the mirror, shared by everything on this machine that works on Remote.
	Repo *git.Repo
	// Dir is the remote's folder in the cache.
	Dir string

	cache  string
	prefix string
	lease  time.Duration
	inUse  *flock.Flock
	// nonce names this Store in the locks it takes, and alive is held for as long as its process lives.
	nonce string
	alive *flock.Flock
}

// Open opens the cache of remote, which is not evicted until Close.
func Open(ctx context.Context, op config.Operator, remote git.Remote) (*Store, error) {
	sum := sha256.Sum256([]byte(remote.URL))
	s := &Store{
		Remote: remote, cache: op.CacheDir, prefix: strings.TrimSuffix(op.RefPrefix, "/"), lease: op.LockLease,
		Dir: filepath.Join(op.CacheDir, reposDir, fmt.Sprintf("%x", sum[:8])), nonce: rand.Text()[:12],
	}
	s.inUse, s.alive = flock.New(s.Dir+useSuffix), flock.New(s.scratch()+aliveSuffix)
	if err := s.open(ctx); err != nil {
		s.Close()
		return nil, fmt.Errorf("opening the cache in %s: %w", op.CacheDir, err)
	}
	return s, nil
}

func (s *Store) open(ctx context.Context) (err error) {
	for _, dir := range []string{reposDir, workDir} {
		// Mirrors hold private code.
		if err := os.MkdirAll(filepath.Join(s.cache, dir), 0o700); err != nil {
			return err
		}
	}
	if _, err := s.inUse.TryRLockContext(ctx, 20*time.Millisecond); err != nil {
		return err
	}
	if err := errors.Join(os.Chtimes(s.inUse.Path(), time.Time{}, time.Now()), s.alive.Lock()); err != nil {
		return err
	}
	s.Repo, err = git.Init(ctx, filepath.Join(s.Dir, mirrorDir))
	return err
}

// Scratch returns a folder that goes with Close or, after a crash, with the next Sweep.
func (s *Store) Scratch() (string, error) {
	return s.scratch(), os.MkdirAll(s.scratch(), 0o755)
}

// Close gives up the cache. It does not release a lock.
func (s *Store) Close() {
	removeAll(s.scratch())
	os.Remove(s.alive.Path())
	s.alive.Close()
	s.inUse.Close()
}

func (s *Store) scratch() string { return filepath.Join(s.cache, workDir, s.nonce) }

// died reports whether the Store called nonce used cache and ended without closing.
func died(cache, nonce string) bool {
	if !filepath.IsLocal(nonce) {
		return false
	}
	marker := flock.New(filepath.Join(cache, workDir, nonce+aliveSuffix), flock.SetFlag(os.O_RDONLY))
	defer marker.Close()
	free, err := marker.TryRLock()
	return err == nil && free
}
