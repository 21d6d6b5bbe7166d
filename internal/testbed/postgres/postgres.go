// Package postgres starts a real PostgreSQL for tests and trials.
//
// The server is the system's own build. It listens only on a socket in a private
// folder, never runs as root, and ends with the process that started it.
package postgres

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/jackc/pgx/v5"
)

// ErrMissing is a machine with no PostgreSQL server.
var ErrMissing = errors.New("PostgreSQL is not installed: run `sudo apt-get install postgresql`")

// nobody is the user that the server runs as when the caller is root.
const nobody = 65534

// tethered runs the server until standard input closes, as it does however the caller ends.
const tethered = `"$0" -D data -k "$PWD" -c listen_addresses= -c max_connections=200 >log 2>&1 &
read -r _; kill -QUIT $!; wait`

// A Server is a running PostgreSQL.
type Server struct {
	dir    string
	cmd    *exec.Cmd
	tether io.Closer
}

// Start makes an empty cluster and returns once it answers.
func Start() (_ *Server, err error) {
	installed, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if len(installed) == 0 {
		return nil, ErrMissing
	}
	bin := filepath.Dir(installed[len(installed)-1])

	// Not TMPDIR: a socket's path must be short, and another user must be able to reach it.
	dir, err := os.MkdirTemp("/tmp", "gauntlet-postgres-")
	if err != nil {
		return nil, err
	}
	s := &Server{dir: dir}
	defer func() {
		if err != nil {
			s.Close()
		}
	}()
	if os.Geteuid() == 0 {
		if err := os.Chown(dir, nobody, nobody); err != nil {
			return nil, err
		}
	}
	initdb := s.command(filepath.Join(bin, "initdb"), "--no-sync", "--no-locale", "--encoding=UTF8", "--auth=trust", "--username=postgres", "data")
	if out, err := initdb.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("making a PostgreSQL cluster: %w\n%s", err, out)
	}
	s.cmd = s.command("/bin/sh", "-c", tethered, filepath.Join(bin, "postgres"))
	if s.tether, err = s.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	if err := s.cmd.Start(); err != nil {
		return nil, err
	}
	_, err = backoff.Retry(context.Background(), func() (any, error) { return nil, s.exec("SELECT 1") },
		backoff.WithBackOff(backoff.NewConstantBackOff(50*time.Millisecond)), backoff.WithMaxElapsedTime(time.Minute))
	if err != nil {
		log, _ := os.ReadFile(filepath.Join(dir, "log"))
		return nil, fmt.Errorf("starting PostgreSQL: %w\n%s", err, log)
	}
	return s, nil
}

func (s *Server) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = s.dir, []string{"PATH=/usr/bin:/bin"}
	if os.Geteuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return cmd
}

// NewDatabase makes an empty database and returns its address, for GAUNTLET_DATABASE_URL.
func (s *Server) NewDatabase() (string, error) {
	name := rand.Text()
	return s.address(name), s.exec("CREATE DATABASE " + pgx.Identifier{name}.Sanitize())
}

func (s *Server) address(database string) string {
	return "postgres://postgres@/" + database + "?host=" + url.QueryEscape(s.dir)
}

func (s *Server) exec(statement string) error {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, s.address("postgres"))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, statement)
	return err
}

// Close stops the server and deletes its data.
func (s *Server) Close() {
	if s.tether != nil {
		_ = s.tether.Close()
		_ = s.cmd.Wait() // Its exit code says only that it was told to quit.
	}
	_ = os.RemoveAll(s.dir)
}
