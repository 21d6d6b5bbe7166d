package workbench

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"gauntlet/internal/config"
	"gauntlet/internal/git"
)

func newRemote(t *testing.T) git.Remote {
	t.Helper()
	repo, err := git.Init(t.Context(), filepath.Join(t.TempDir(), "remote"))
	if err != nil {
		t.Fatal(err)
	}
	return git.Remote{URL: repo.Dir}
}

func operator(cache string, lease time.Duration) config.Operator {
	return config.Operator{CacheDir: cache, RefPrefix: "refs/gauntlet", LockLease: lease}
}

// machine returns a bench that has just looked at remote.
func machine(t *testing.T, remote git.Remote, op config.Operator) *Bench {
	t.Helper()
	store, err := Open(t.Context(), op, remote)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(store.Close)
	b := store.Bench("pr/1", "feature")
	if _, err := b.Look(t.Context()); err != nil {
		t.Fatal(err)
	}
	return b
}

func write(text string, step LockStep) Put {
	return Put{Files: map[string][]byte{"f": []byte(text)}, Lock: step, Holder: text}
}

func TestOneContenderTakesTheLock(t *testing.T) {
	t.Parallel()
	remote := newRemote(t)
	var benches []*Bench
	for range 6 {
		benches = append(benches, machine(t, remote, operator(t.TempDir(), time.Minute)))
	}
	var winners atomic.Int32
	var all sync.WaitGroup
	for _, b := range benches {
		all.Go(func() {
			if err := b.Put(t.Context(), write("same", Take)); err == nil {
				winners.Add(1)
			} else if !errors.As(err, new(*Busy)) && !errors.Is(err, ErrMoved) {
				t.Errorf("a loser was told %v", err)
			}
		})
	}
	if all.Wait(); winners.Load() != 1 {
		t.Errorf("%d took the lock", winners.Load())
	}
}

func TestAHolderThatLapsedChangesNothing(t *testing.T) {
	t.Parallel()
	remote, ctx := newRemote(t), t.Context()
	frozen := machine(t, remote, operator(t.TempDir(), time.Millisecond))
	if err := frozen.Put(ctx, write("first", Take)); err != nil {
		t.Fatal(err)
	}
	heir := machine(t, remote, operator(t.TempDir(), time.Minute))
	if err := heir.Put(ctx, Put{Lock: Take}); err != nil {
		t.Fatal(err)
	}
	if err := frozen.Put(ctx, write("late", Renew)); !errors.Is(err, ErrLost) {
		t.Errorf("the old holder was told %v, want ErrLost", err)
	}
	held, stop := frozen.Keep(ctx)
	defer stop()
	if <-held.Done(); !errors.Is(context.Cause(held), ErrLost) {
		t.Errorf("its work ended with %v", context.Cause(held))
	}
	if data, _ := machine(t, remote, operator(t.TempDir(), time.Minute)).Read(ctx, "f"); string(data) != "first" {
		t.Errorf("the file is %q", data)
	}
}

func TestAWriteWithoutTheLockIsNotOverwritten(t *testing.T) {
	t.Parallel()
	remote, ctx := newRemote(t), t.Context()
	holder := machine(t, remote, operator(t.TempDir(), time.Minute))
	if err := holder.Put(ctx, write("running", Take)); err != nil {
		t.Fatal(err)
	}
	if err := machine(t, remote, operator(t.TempDir(), time.Minute)).Put(ctx, write("stopped", Ignore)); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		if err := holder.Put(ctx, write("won", Renew)); !errors.Is(err, ErrMoved) {
			t.Errorf("the holder was told %v, want ErrMoved until it looks", err)
		}
	}
}

func TestADeadHoldersLockIsFreeOnItsOwnMachine(t *testing.T) {
	t.Parallel()
	remote, here := newRemote(t), operator(t.TempDir(), time.Hour)
	dying := machine(t, remote, here)
	scratch, _ := dying.Scratch()
	if err := dying.Put(t.Context(), write("x", Take)); err != nil {
		t.Fatal(err)
	}
	neighbour := machine(t, remote, here)
	if Sweep(here.CacheDir); neighbour.Busy() == nil {
		t.Error("a live holder's lock was free")
	}
	dying.alive.Close() // as the kernel does when a process is killed
	if Sweep(here.CacheDir); neighbour.Busy() != nil {
		t.Error("a dead holder's lock was not free")
	}
	if _, err := os.Stat(scratch); err == nil {
		t.Error("its scratch folder was not swept")
	}
	if machine(t, remote, operator(t.TempDir(), time.Hour)).Busy() == nil {
		t.Error("another machine cannot know that it died")
	}
}

func TestEvictionSparesWhatIsInUse(t *testing.T) {
	t.Parallel()
	op := operator(t.TempDir(), time.Minute)
	used, idle := machine(t, newRemote(t), op), machine(t, newRemote(t), op)
	idle.Close()
	evict(filepath.Join(op.CacheDir, reposDir), time.Hour, 1)
	if _, err := os.Stat(used.Dir); err != nil {
		t.Errorf("a mirror in use: %v", err)
	}
	if _, err := os.Stat(idle.Dir); err == nil {
		t.Error("an idle mirror outlived the room for it")
	}
}

func TestJobsShareTheDay(t *testing.T) {
	t.Parallel()
	remote := newRemote(t)
	for _, before := range []int64{0, 70} {
		day, err := OpenDay(t.Context(), operator(t.TempDir(), time.Minute), remote)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := day.Today(); got != before || err != nil {
			t.Errorf("Today() = %d, %v; want %d", got, err, before)
		}
		if err := errors.Join(day.Add(70), day.Close()); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAHolderThatWakesLateKnowsAtOnce(t *testing.T) {
	t.Parallel()
	b := machine(t, newRemote(t), operator(t.TempDir(), time.Hour))
	if err := b.Put(t.Context(), Put{Lock: Take}); err != nil {
		t.Fatal(err)
	}
	held, stop := b.Keep(t.Context())
	defer stop()
	if err := b.Held(); err != nil {
		t.Errorf("a fresh lock: %v", err)
	}
	b.until.Store(new(time.Now())) // The hour has passed, and no timer has fired yet.
	if err := b.Held(); !errors.Is(err, ErrLost) || !errors.Is(context.Cause(held), ErrLost) {
		t.Errorf("it was told %v, and its work ended with %v", err, context.Cause(held))
	}
}

func TestAMirrorsLitterGoesOnceItIsIdle(t *testing.T) {
	t.Parallel()
	here := operator(t.TempDir(), time.Hour)
	b := machine(t, newRemote(t), here)
	index := filepath.Join(b.Repo.Dir, "index-1")
	if err := os.Mkdir(index, 0o700); err != nil {
		t.Fatal(err)
	}
	for _, want := range []int{1, 0} {
		if Sweep(here.CacheDir); len(git.Litter(b.Repo.Dir)) != want {
			t.Errorf("the sweep left %q, want %d", git.Litter(b.Repo.Dir), want)
		}
		b.Close()
	}
}
