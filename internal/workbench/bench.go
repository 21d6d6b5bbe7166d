package workbench

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"gauntlet/internal/git"
)

// A Bench is one ref of files and its lock, as this process last saw them. It is safe for concurrent use.
type Bench struct {
	*Store
	ref, lockRef string
	until        atomic.Pointer[time.Time]               // when our claim lapses; read without waiting for a push
	lose         atomic.Pointer[context.CancelCauseFunc] // ends the context that Keep returned
	latest       atomic.Value                            // commit, also read without waiting

	mu         sync.Mutex
	commit     string
	lockCommit string
	claim      claim
}

// Bench returns the files under name, such as "pr/7", guarded by the lock on branch.
func (s *Store) Bench(name, branch string) *Bench {
	// A hash, because the refs of the branches a and a/b could not both exist.
	sum := sha256.Sum256([]byte(branch))
	return &Bench{Store: s, ref: s.Ref(name), lockRef: s.Ref(fmt.Sprintf("lock/%x", sum[:12]))}
}

// Ref returns the ref called name among Gauntlet's own.
func (s *Store) Ref(name string) string { return s.prefix + "/" + name }

// Commit is the commit of the files, and empty if there are none.
func (b *Bench) Commit() string {
	commit, _ := b.latest.Load().(string)
	return commit
}

// Read returns one of the files, or nil if there is no such file.
func (b *Bench) Read(ctx context.Context, path string) ([]byte, error) {
	commit := b.Commit()
	if commit == "" {
		return nil, nil
	}
	data, err := b.Repo.Read(ctx, commit, path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

// Look reads the files and the lock afresh. In the same request it lists the refs that match patterns.
func (b *Bench) Look(ctx context.Context, patterns ...string) (map[string]string, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	refs, err := b.look(ctx, patterns)
	if err == nil {
		b.commit = refs[b.ref]
		b.latest.Store(b.commit)
	}
	return refs, err
}

// look leaves b.commit alone: that is the version the caller's changes are based on.
func (b *Bench) look(ctx context.Context, patterns []string) (map[string]string, error) {
	for try := 1; ; try++ {
		refs, err := b.Repo.List(ctx, b.Remote, append([]string{b.ref, b.lockRef}, patterns...)...)
		if err != nil {
			return nil, fmt.Errorf("looking for the record: %w", err)
		}
		news := map[string]string{}
		for ref, had := range map[string]string{b.ref: b.commit, b.lockRef: b.lockCommit} {
			if now := refs[ref]; now != "" && now != had {
				news[ref] = now
			}
		}
		if err := b.Repo.Fetch(ctx, b.Remote, news); err != nil {
			if try < 3 && news[b.lockRef] != "" {
				continue // The lock may have been renewed, and the commit we asked for forgotten.
			}
			return nil, fmt.Errorf("fetching the record: %w", err)
		}
		if now := refs[b.lockRef]; now != b.lockCommit {
			if b.claim, err = b.readClaim(ctx, now); err != nil {
				return nil, err
			}
			b.lockCommit = now
		}
		return refs, nil
	}
}

// Moved reports whether someone else has changed the files since the bench last looked or put.
func (b *Bench) Moved(ctx context.Context) (bool, error) {
	before := b.Commit()
	refs, err := b.Repo.List(ctx, b.Remote, b.ref)
	return err == nil && refs[b.ref] != before && b.Commit() == before, err
}

// LockStep is what a Put does to the lock.
type LockStep int

// Ignore writes whoever holds the lock. Renew and Release succeed only for its holder.
const (
	Ignore LockStep = iota
	Take
	Renew
	Release
)

// A Put is one atomic push.
type Put struct {
	// Files are added to those already there, with Message. With none, the files' ref is left alone.
	Files   map[string][]byte
	Message string
	Lock    LockStep
	// Holder says, with Take, what the lock is for.
	Holder string
	// Refs are other refs to move.
	Refs []git.Update
}

// ErrMoved means that the files, or one of a Put's refs, changed since they were read. Look again.
var ErrMoved = errors.New("someone else pushed first")

// pushTime bounds a push, which ctx does not: one that is cut short leaves its outcome unknown.
const pushTime = 5 * time.Minute

// Put makes all of p or none of it. It can fail with ErrMoved, ErrLost, a *Busy or a *git.Rejection.
func (b *Bench) Put(ctx context.Context, p Put) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), pushTime)
	defer cancel()
	if err := b.may(p.Lock); err != nil {
		return err
	}

	commit, lockCommit, next := b.commit, b.lockCommit, b.claim
	var drafts []git.Draft
	if p.Files != nil {
		// The nonce keeps two writers of the same files from both taking the one push for their own.
		message := fmt.Sprintf("%s [skip ci]\n\nWriter: %s\n", p.Message, b.nonce)
		drafts = append(drafts, git.Draft{Parent: b.commit, Files: p.Files, Message: message})
	}
	if p.Lock == Take {
		next = claim{Holder: p.Holder, Nonce: b.nonce}
	}
	if p.Lock == Take || p.Lock == Renew {
		// Git sends no lease for a ref that stays as it is, so being fenced by the lock means renewing it.
		// It lapses by the wall clock, which others go by and which runs on while a machine is suspended.
		next.Until = time.Now().Add(b.lease).Round(0)
		drafts = append(drafts, next.draft())
	}
	made, err := b.Repo.Write(ctx, drafts...)
	if err != nil {
		return fmt.Errorf("writing the record: %w", err)
	}
	updates := slices.Clone(p.Refs)
	if p.Files != nil {
		commit = made[0]
		updates = append(updates, git.Update{Ref: b.ref, Old: b.commit, New: commit})
	}
	if p.Lock == Release {
		lockCommit, next = "", claim{}
	} else if p.Lock != Ignore {
		lockCommit = made[len(made)-1]
	}
	if p.Lock != Ignore {
		updates = append(updates, git.Update{Ref: b.lockRef, Old: b.lockCommit, New: lockCommit})
	}

	if err := b.Repo.Push(ctx, b.Remote, updates...); err != nil {
		if err := b.explain(ctx, err, p.Lock, updates); err != nil {
			return err
		}
	}
	b.commit, b.lockCommit, b.claim = commit, lockCommit, next
	b.until.Store(&next.Until)
	b.latest.Store(commit)
	return nil
}

func (b *Bench) may(step LockStep) error {
	if busy := b.busy(); step == Take && busy != nil {
		return busy
	}
	if (step == Renew || step == Release) && !b.holding() {
		return ErrLost
	}
	return nil
}

// explain finds out why a push failed. It returns nil if the push was made after all, and only its answer lost.
func (b *Bench) explain(ctx context.Context, failure error, step LockStep, updates []git.Update) error {
	var names []string
	for _, u := range updates {
		names = append(names, u.Ref)
	}
	refs, err := b.look(ctx, names)
	if err != nil {
		return errors.Join(failure, err)
	}
	// Only we could have made the new commit of the files or of the lock.
	if slices.ContainsFunc(updates, func(u git.Update) bool {
		return (u.Ref == b.ref || u.Ref == b.lockRef) && u.New != "" && refs[u.Ref] == u.New
	}) {
		return nil
	}
	// Whoever took the lock first may have done so for the same request, which only the new files can tell.
	if step == Take && refs[b.ref] != b.commit {
		return ErrMoved
	}
	if err := b.may(step); err != nil {
		return err
	}
	if slices.ContainsFunc(updates, func(u git.Update) bool { return !u.Force && refs[u.Ref] != u.Old }) {
		return ErrMoved
	}
	return failure
}
