package stage

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

// stopTimeout is how long the App may take to shut down when asked.
const stopTimeout = time.Minute

type process struct {
	*exec.Cmd
	exited chan struct{}
	err    error // set before exited is closed
}

// StartApp starts the App, again with the same data after StopApp or KillApp, and waits until it is healthy.
func (s *Stage) StartApp(ctx context.Context) error {
	free, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	address := free.Addr().String()
	log, err := os.OpenFile(s.logFile(), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err = errors.Join(err, free.Close()); err != nil {
		return err
	}
	defer log.Close()

	app := &process{Cmd: exec.Command(s.Binary, "serve"), exited: make(chan struct{})}
	app.Dir, app.Stdout, app.Stderr = s.dir, log, log
	app.Env = append(slices.Clone(s.Env), "GAUNTLET_LISTEN="+address)
	s.URL = "http://" + address
	s.Hub.SetWebhook(s.URL + "/webhook")
	if err := app.Start(); err != nil {
		return fmt.Errorf("starting gauntlet serve: %w", err)
	}
	go func() {
		app.err = app.Wait()
		close(app.exited)
	}()
	s.app = app
	return s.Await(ctx, "the App to be healthy", func() bool {
		resp, err := (&http.Client{Timeout: 5 * time.Second}).Get(s.URL + "/healthz")
		return err == nil && resp.Body.Close() == nil && resp.StatusCode == http.StatusOK
	})
}

// StopApp asks the App to shut down, as a deployment would, and waits for it.
func (s *Stage) StopApp() error {
	if s.app == nil {
		return nil
	}
	defer s.KillApp()
	_ = s.app.Process.Signal(syscall.SIGTERM) // if it has gone already, its error says how
	select {
	case <-s.app.exited:
		if s.app.err != nil {
			return fmt.Errorf("gauntlet serve: %w", s.app.err)
		}
		return nil
	case <-time.After(stopTimeout):
		return fmt.Errorf("gauntlet serve was still running %s after SIGTERM", stopTimeout)
	}
}

// KillApp ends the App without warning, as a crash would.
func (s *Stage) KillApp() {
	if s.app != nil {
		_ = s.app.Process.Kill() // it may have gone already
		<-s.app.exited
		s.app = nil
	}
}

// Log returns everything that the App has printed.
func (s *Stage) Log() string {
	text, _ := os.ReadFile(s.logFile()) // no file is no output
	return string(text)
}

func (s *Stage) logFile() string { return filepath.Join(s.dir, "serve.log") }
