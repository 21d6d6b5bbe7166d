package app

import (
	"bytes"
	"errors"
	"sync"
	"testing"
	"time"

	"gauntlet/internal/testbed/postgres"
)

var (
	cluster      *postgres.Server
	startCluster = sync.OnceValue(func() (err error) {
		cluster, err = postgres.Start()
		return err
	})
)

func TestMain(m *testing.M) {
	m.Run()
	if cluster != nil {
		cluster.Close()
	}
}

// newPostgres returns the address of an empty database.
func newPostgres(t *testing.T) string {
	t.Helper()
	if err := startCluster(); errors.Is(err, postgres.ErrMissing) {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	return must(cluster.NewDatabase())
}

// onBoth runs test with the setting for each database. Such tests mostly wait, so the two share one turn.
func onBoth(t *testing.T, test func(t *testing.T, database string)) {
	t.Parallel()
	var both sync.WaitGroup
	both.Go(func() { t.Run("SQLite", func(t *testing.T) { test(t, "GAUNTLET_DATABASE_URL=") }) })
	t.Run("PostgreSQL", func(t *testing.T) { test(t, "GAUNTLET_DATABASE_URL="+newPostgres(t)) })
	both.Wait()
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for end := time.Now().Add(2 * time.Minute); !done(); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// An output can be read while it is written.
type output struct {
	mu  sync.Mutex
	buf bytes.Buffer
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.buf.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.buf.String()
}

// newLogs returns an output that is shown if the test fails.
func newLogs(t *testing.T) *output {
	logs := new(output)
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the log:\n%s", logs)
		}
	})
	return logs
}
