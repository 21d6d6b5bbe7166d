package app

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gauntlet/internal/run"
)

func TestStartUpOutlastsASlowDatabase(t *testing.T) {
	t.Parallel()
	address := newPostgres(t)
	// The worker waits only a moment for a lock, so one that is held stands for any timeout.
	c := newCrew(t, "GAUNTLET_DATABASE_URL="+address+"&lock_timeout=50", "GAUNTLET_WATCHDOG=3s")
	other := must(openPostgres(address))
	defer other.Close()
	stall := func(step, lock string, args ...any) {
		tx := must(other.BeginTx(t.Context(), nil))
		must(tx.Exec(lock, args...))
		go func() {
			defer func() { _ = tx.Rollback() }()
			for t.Context().Err() == nil && !strings.Contains(c.logs.String(), `"while":"`+step) {
				time.Sleep(25 * time.Millisecond)
			}
		}()
	}
	stall("preparing the database", "SELECT pg_advisory_xact_lock($1)", int64(migrationLock))
	q := c.hire("one")
	// River comes to this table last, so it has the most to undo.
	stall("starting the queue", "LOCK river_queue")
	c.start(q)
	c.ask(q, run.Start, "a1")
	await(t, "the round", func() bool { return len(c.seen("done a1")) > 0 || t.Failed() })
}

func TestADatabaseThatCannotBeHadEndsTheStart(t *testing.T) {
	t.Parallel()
	damaged := t.TempDir()
	if err := os.WriteFile(filepath.Join(damaged, "gauntlet.db"), []byte("This is a recipe for soup."), 0o600); err != nil {
		t.Fatal(err)
	}
	address := newPostgres(t)
	for _, c := range []struct {
		setting, want string
		waits         int
	}{
		{"GAUNTLET_DATA_DIR=" + damaged, "not a database", 0},
		{"GAUNTLET_DATABASE_URL=" + address + "&dbname=typo", `"typo" does not exist`, 0},
		{"GAUNTLET_DATABASE_URL=" + address + "&user=typo", `"typo" does not exist`, 0},
		{"GAUNTLET_DATABASE_URL=postgres:///gone?host=" + damaged, "failed to connect", startTries - 1},
	} {
		var logs output
		err := serve(t.Context(), []string{"GAUNTLET_DATA_DIR=" + t.TempDir(), "GAUNTLET_WATCHDOG=100ms", c.setting}, io.Discard, &logs)
		if waits := strings.Count(logs.String(), "waiting for the database"); err == nil || !strings.Contains(err.Error(), c.want) || waits != c.waits {
			t.Errorf("with %s: got %v after %d waits, want %q after %d", c.setting, err, waits, c.want, c.waits)
		}
	}
}

func TestPostgreSQLEndsAFrozenWorkersTransaction(t *testing.T) {
	t.Parallel()
	db := must(openPostgres(newPostgres(t)))
	defer db.Close()
	var limit string
	if err := db.QueryRowContext(t.Context(), "SHOW idle_in_transaction_session_timeout").Scan(&limit); err != nil || limit != "30s" {
		t.Errorf("an idle transaction may last %q, %v", limit, err)
	}
}
