package app

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/gofrs/flock"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
	"modernc.org/sqlite"
	sqlitelib "modernc.org/sqlite/lib"
)

// A database is SQLite or PostgreSQL. Only this file knows which: all other SQL suits both.
type database struct {
	*sql.DB
	driver riverdriver.Driver[*sql.Tx]
	// alone runs f while no other worker does.
	alone func(ctx context.Context, f func() error) error
}

// schema holds what the App keeps beside River's own tables.
const schema = `
CREATE TABLE IF NOT EXISTS gauntlet_day (day TEXT PRIMARY KEY, tokens BIGINT NOT NULL)`

// openDatabase connects to the database of s and brings its tables up to date.
func openDatabase(ctx context.Context, s settings, log *slog.Logger) (*database, error) {
	open, where := openSQLite, filepath.Join(s.DataDir, "gauntlet.db")
	if s.DatabaseURL != "" {
		open, where = openPostgres, s.DatabaseURL
	}
	db, err := open(where)
	if err != nil {
		return nil, err
	}
	if err := persist(ctx, log, s.Patience, "preparing the database", func() error { return db.migrate(ctx, log) }); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

func (db *database) migrate(ctx context.Context, log *slog.Logger) error {
	migrator, err := rivermigrate.New(db.driver, &rivermigrate.Config{Logger: slog.New(troubleOnly{log.Handler()})})
	if err != nil {
		return err
	}
	return db.alone(ctx, func() error {
		if _, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
			return err
		}
		_, err := db.ExecContext(ctx, schema)
		return err
	})
}

// startTries is a count, because time also passes for a worker that is frozen.
const startTries = 24

// persist repeats a step of start-up while the database is slow or away, for two minutes or more by default.
func persist(ctx context.Context, log *slog.Logger, patience time.Duration, doing string, step func() error) error {
	_, err := backoff.Retry(ctx, func() (any, error) {
		err := step()
		if hopeless(err) {
			err = backoff.Permanent(err)
		}
		return nil, err
	}, backoff.WithBackOff(backoff.NewConstantBackOff(patience/6)), backoff.WithMaxTries(startTries), backoff.WithMaxElapsedTime(0),
		backoff.WithNotify(func(err error, _ time.Duration) { log.Warn("waiting for the database", "while", doing, "error", err) }))
	if err != nil {
		return fmt.Errorf("%s: %w", doing, err)
	}
	return nil
}

// hopeless reports whether err is one that only the operator can cure.
func hopeless(err error) bool {
	if pg, ok := errors.AsType[*pgconn.PgError](err); ok {
		// A wrong user, password or database, or too few rights.
		return slices.Contains([]string{"28000", "28P01", "3D000", "42501"}, pg.Code)
	}
	lite, ok := errors.AsType[*sqlite.Error](err)
	return ok && lite.Code()&0xff != sqlitelib.SQLITE_BUSY
}

func openSQLite(path string) (*database, error) {
	lock := flock.New(path + ".lock")
	// A commit is on the disk before it returns, because GitHub does not send a delivery twice.
	address := url.URL{Scheme: "file", Path: path,
		RawQuery: "_pragma=busy_timeout(10000)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_txlock=immediate"}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, fmt.Errorf("opening %s: %w", path, err)
	}
	db.SetMaxOpenConns(1) // Writers wait their turn here, which is cheaper than in SQLite.
	return &database{DB: db, driver: riversqlite.New(db), alone: func(ctx context.Context, f func() error) error {
		if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
			return err
		}
		defer lock.Close()
		// The file holds people's comments, and SQLite would make it readable by all.
		if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
			_ = file.Close()
		}
		return f()
	}}, nil
}

// migrationLock is the key of an advisory lock: "gauntlet" in ASCII.
const migrationLock = 0x6761756e746c6574

func openPostgres(address string) (*database, error) {
	config, err := pgx.ParseConfig(address)
	if err != nil {
		// The parser's own error may quote the password.
		return nil, errors.New("GAUNTLET_DATABASE_URL is not a PostgreSQL address: write postgres://USER:PASSWORD@HOST/DATABASE, or unset it for SQLite")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 10 * time.Second
	}
	db := stdlib.OpenDB(*config, stdlib.OptionAfterConnect(func(ctx context.Context, conn *pgx.Conn) error {
		// A worker that is frozen or cut off inside a transaction would hold its rows, and so the line, for hours.
		_, err := conn.Exec(ctx, `SET idle_in_transaction_session_timeout = '30s'`)
		return err
	}))
	db.SetMaxOpenConns(8)
	db.SetMaxIdleConns(8)
	// Workers poll, as on SQLite. If River's listener closes while it starts, it leaves a queue unserved and reports nothing.
	return &database{DB: db, driver: riverdatabasesql.New(db), alone: func(ctx context.Context, f func() error) error {
		tx, err := db.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		defer func() { _ = tx.Rollback() }() // It holds only the lock.
		if _, err := tx.ExecContext(ctx, `SELECT pg_advisory_xact_lock($1)`, int64(migrationLock)); err != nil {
			return err
		}
		return f()
	}}, nil
}

// ids returns the one column of numbers that query gives.
func (db *database) ids(ctx context.Context, query string, args ...any) (ids []int64, err error) {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var id int64
		if err := rows.Scan(&id); err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	return ids, rows.Err()
}
