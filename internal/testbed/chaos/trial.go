package chaos

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"syscall"
	"time"

	"gauntlet/internal/run"
	"gauntlet/internal/testbed/hub"
	"gauntlet/internal/testbed/stage"
)

// A trial is the story of one pull request, and the blows that fall during it.
type trial struct {
	*site
	pull  *hub.Pull
	blows []Blow
	// falling are the blows under way. striking lets one at a time choose its victims.
	falling  sync.WaitGroup
	striking sync.Mutex
	// told is closed when the last report is posted.
	told chan struct{}

	counting sync.Mutex
	round    int // 0 when no blow may fall
	counts   map[cue]int
	writes   int
	errs     []error
}

func newTrial(s *site, blows []Blow) *trial {
	pull := s.propose(s.hub.NewRepo("kitchen/recipes", project))
	return &trial{site: s, pull: pull, blows: blows, told: make(chan struct{}), counts: map[cue]int{}}
}

// patience bounds a story, in leases.
const patience = 60

func (t *trial) play(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, patience*t.lease)
	defer cancel()
	t.setWatch(func(event string) { t.cue(ctx, event) })
	err := t.start(t.newMachine())
	for round := 1; round <= rounds && err == nil; round++ {
		t.enter(round)
		err = t.ask(ctx, t.pull, round)
	}
	close(t.told)
	if err == nil {
		err = t.settle(ctx)
	}
	t.enter(0)
	t.falling.Wait()
	// A worker that has just woken, or just started, may have more to do.
	if err == nil && len(t.blows) > 0 {
		err = t.settle(ctx)
	}
	return errors.Join(append(t.errs, err)...)
}

func (t *trial) enter(round int) {
	t.counting.Lock()
	defer t.counting.Unlock()
	t.round = round
}

// cue counts an event, and holds it up until any blow that is due at once has fallen.
func (t *trial) cue(ctx context.Context, event string) {
	var fallen sync.WaitGroup
	defer fallen.Wait()
	t.counting.Lock()
	defer t.counting.Unlock()
	now := cue{t.round, event}
	t.counts[now]++
	if event == onWrite || event == onPush {
		t.writes++
	}
	for _, b := range t.blows {
		if b.cue != now || b.nth != t.counts[now] {
			continue
		}
		struck := func() {}
		if b.Jitter == 0 {
			fallen.Add(1)
			struck = fallen.Done
		}
		t.falling.Go(func() {
			time.Sleep(b.Jitter)
			err := t.strike(ctx, b, struck)
			t.counting.Lock()
			defer t.counting.Unlock()
			t.errs = append(t.errs, err)
		})
	}
}

// strike harms the running workers, calls struck, and sees to it that the App has a worker again.
func (t *trial) strike(ctx context.Context, b Blow, struck func()) (err error) {
	t.striking.Lock()
	victims := t.find(running)
	for _, w := range victims {
		switch b.Harm {
		case Crash, Lose:
			w.signal(syscall.SIGKILL, ending)
		case Deploy:
			w.signal(syscall.SIGTERM, ending)
		case Freeze:
			w.signal(syscall.SIGSTOP, frozen)
		}
	}
	t.striking.Unlock()
	struck()
	if len(victims) == 0 {
		return nil // An earlier blow left nobody standing, and will see to the restart.
	}
	t.diary.Printf("BLOW: %s", b.Harm)
	t.count("blows: " + string(b.Harm))
	t.count("blows by stage: " + t.stage())

	for _, w := range victims {
		switch b.Harm {
		case Crash, Lose:
			<-w.exited
		case Deploy:
			err = errors.Join(err, w.left())
		}
	}
	if b.Harm == Crash || b.Harm == Deploy {
		for _, w := range victims {
			err = errors.Join(err, t.start(w.machine))
		}
		return err
	}
	if err = t.start(t.newMachine()); b.Harm == Freeze {
		t.sleep(ctx, b.Thaw)
		t.diary.Print("THAW")
		for _, w := range victims {
			w.signal(syscall.SIGCONT, running)
		}
	}
	return err
}

// sleep lasts a lease, and then until others have made more writes or ended the story. If they cannot, the trial fails.
func (t *trial) sleep(ctx context.Context, more int) {
	writes := func() int {
		t.counting.Lock()
		defer t.counting.Unlock()
		return t.writes
	}
	time.Sleep(t.lease)
	for until := writes() + more; writes() <= until; {
		select {
		case <-ctx.Done():
			return
		case <-t.told:
			return
		case <-time.After(10 * time.Millisecond):
		}
	}
}

// stage says how far the stored record has got.
func (t *trial) stage() string {
	r, err := stage.Record(t.pull)
	switch {
	case err != nil || r.Round() == nil || r.State != run.Running && r.Reported:
		return "outside a round"
	case r.State != run.Running:
		return "report"
	}
	return fmt.Sprint(r.Round().Step)
}
