package app

import (
	"testing"

	"gauntlet/internal/run"
	"gauntlet/internal/testbed/hub"
	"gauntlet/internal/testbed/soup"
	"gauntlet/internal/testbed/stage"
)

// These stories run the real program, and real rounds.

func wantRound(t *testing.T, s *stage.Stage, pull *hub.Pull, round int, want run.State) {
	t.Helper()
	if r, err := s.AwaitRound(t.Context(), pull, round); err != nil || r.State != want {
		t.Fatalf("after round %d the run is %q, %v; want %s. The comments: %v", round, r.State, err, want, pull.Comments())
	}
	// The pull request's own commit and one for each round; a critic of the piece and one of the whole.
	if commits, reviews := len(pull.Commits()), len(pull.Reviews()); commits != 1+round || reviews != 2*round {
		t.Errorf("after round %d there are %d commits and %d reviews", round, commits, reviews)
	}
}

func TestARunSurvivesACrashAndADeployment(t *testing.T) {
	onBoth(t, func(t *testing.T, database string) {
		kitchen := soup.New(t)
		// With these timers, only the restart itself can resume a round.
		s := stage.New(t, stage.Options{Env: []string{database, kitchen.Env(), "GAUNTLET_WATCHDOG=1h", "GAUNTLET_LOCK_LEASE=1h"}})
		pull := kitchen.Open(s.Hub, "kitchen/recipes", nil)

		release := kitchen.Hold()
		pull.Label(hub.Writer, "gauntlet")
		await(t, "a builder", kitchen.Holding)
		s.KillApp()
		await(t, "the builder to die with the App", func() bool { return !kitchen.Holding() })
		release()
		if err := s.StartApp(t.Context()); err != nil {
			t.Fatal(err)
		}
		wantRound(t, s, pull, 1, run.Waiting)

		release = kitchen.Hold()
		pull.Comment(hub.Writer, "/gauntlet continue")
		await(t, "a builder", kitchen.Holding)
		if err := s.StopApp(); err != nil {
			t.Fatal(err)
		}
		if locks := pull.Repo.Refs("refs/gauntlet/lock"); len(locks) > 0 {
			t.Errorf("SIGTERM left the lock held: %v", locks)
		}
		release()
		if err := s.StartApp(t.Context()); err != nil {
			t.Fatal(err)
		}
		wantRound(t, s, pull, 2, run.Won)
	})
}

func TestAnotherMachineResumesARound(t *testing.T) {
	t.Parallel()
	kitchen := soup.New(t)
	s := stage.New(t, stage.Options{Env: []string{
		"GAUNTLET_DATABASE_URL=" + newPostgres(t), kitchen.Env(), "GAUNTLET_WATCHDOG=3s", "GAUNTLET_LOCK_LEASE=6s",
	}})
	pull := kitchen.Open(s.Hub, "kitchen/recipes", nil)
	release := kitchen.Hold()
	pull.Label(hub.Writer, "gauntlet")
	await(t, "a builder", kitchen.Holding)
	s.KillApp()
	release()

	s.Env = append(s.Env, "GAUNTLET_DATA_DIR="+t.TempDir(), "GAUNTLET_CACHE_DIR=")
	if err := s.StartApp(t.Context()); err != nil {
		t.Fatal(err)
	}
	wantRound(t, s, pull, 1, run.Waiting)
	if err := s.StopApp(); err != nil {
		t.Error(err)
	}
}

func TestAQueuedRoundSaysSoAndCanBeCalledOff(t *testing.T) {
	t.Parallel()
	kitchen := soup.New(t)
	s := stage.New(t, stage.Options{Env: []string{kitchen.Env(), "GAUNTLET_CONCURRENT_ROUNDS=1"}})
	running, stopped, unlabelled := kitchen.Open(s.Hub, "kitchen/a", nil), kitchen.Open(s.Hub, "kitchen/b", nil), kitchen.Open(s.Hub, "kitchen/c", nil)
	kitchen.Hold()
	running.Label(hub.Writer, "gauntlet")
	await(t, "a builder", kitchen.Holding)
	stopped.Comment(hub.Writer, "/gauntlet start")
	unlabelled.Label(hub.Writer, "gauntlet")
	await(t, "both to say that they are queued", func() bool { return replies(stopped, "Queued") == 1 && replies(unlabelled, "Queued") == 1 })

	await(t, "the builder's process", func() bool { return kitchen.Cooks() > 0 })
	stopped.Comment(hub.Writer, "/gauntlet stop")
	unlabelled.Unlabel(hub.Writer, "gauntlet")
	running.Comment(hub.Writer, "/gauntlet stop")
	if r, err := s.AwaitRound(t.Context(), running, 1); err != nil || !r.Halted() {
		t.Fatalf("the running round is %q, %v", r.State, err)
	}
	// The builder is never released, so only the stop can have ended it.
	if n := kitchen.Cooks(); n > 0 {
		t.Errorf("the stopped round left %d processes", n)
	}
	for _, pull := range []*hub.Pull{stopped, unlabelled} {
		await(t, "the queued round to be called off", func() bool { return replies(pull, "nothing was started") == 1 })
		if r := must(stage.Record(pull)); len(r.Rounds) > 0 {
			t.Errorf("a round began in %s", pull.Repo.Name)
		}
	}
	if replies(running, "Queued") > 0 {
		t.Error("the round that began at once said that it was queued")
	}
}
