package chaos

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"syscall"
	"time"
)

// A machine is the folders that outlive a worker.
type machine struct{ data, cache, tmp string }

// newMachine shares nothing with the others but the database, which for SQLite is in the data folder.
func (s *site) newMachine() machine {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.machines++
	dir := filepath.Join(s.dir, fmt.Sprint("machine-", s.machines))
	m := machine{filepath.Join(s.dir, "data"), filepath.Join(dir, "cache"), filepath.Join(dir, "tmp")}
	if s.shared {
		m.data = filepath.Join(dir, "data")
	}
	return m
}

type state int

const (
	running state = iota
	frozen
	ending
)

// A worker is one `gauntlet serve`.
type worker struct {
	machine
	name    string
	process *os.Process
	exited  chan struct{}
	err     error // set before exited is closed

	mu        sync.Mutex
	now       state
	listening string
	// said counts the lines of its log by their message.
	said map[string]int
}

// start does not wait for the worker to be ready: no more would GitHub.
func (s *site) start(m machine) error {
	if err := os.MkdirAll(m.tmp, 0o755); err != nil {
		return err
	}
	cmd := exec.Command(s.binary, "serve")
	cmd.Dir = "/"
	cmd.Env = append(slices.Clone(s.env), "GAUNTLET_DATA_DIR="+m.data, "GAUNTLET_CACHE_DIR="+m.cache, "TMPDIR="+m.tmp)
	logs, err := cmd.StderrPipe()
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("starting gauntlet serve: %w", err)
	}
	w := &worker{machine: m, name: fmt.Sprint("worker ", len(s.workers)+1), process: cmd.Process, exited: make(chan struct{}), said: map[string]int{}}
	s.workers = append(s.workers, w)
	go func() {
		for lines := bufio.NewScanner(logs); lines.Scan(); {
			s.diary.Printf("%s: %s", w.name, lines.Text())
			w.hear(lines.Bytes())
		}
		w.err = cmd.Wait()
		close(w.exited)
	}()
	return nil
}

func (w *worker) hear(line []byte) {
	var entry struct{ Msg, Address string }
	if json.Unmarshal(line, &entry) != nil {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.said[entry.Msg]++
	if entry.Msg == "listening" {
		w.listening = entry.Address
	}
}

func (w *worker) times(message string) int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.said[message]
}

// address is "" until the worker listens.
func (w *worker) address() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.listening
}

func (w *worker) state() state {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.now
}

func (w *worker) signal(signal syscall.Signal, next state) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.now = next
	_ = w.process.Signal(signal) // If it has gone already, the audit says so.
}

func (w *worker) kill() {
	w.signal(syscall.SIGKILL, ending)
	<-w.exited
}

// handOver is how long a worker may take to end when it is asked to.
const handOver = 30 * time.Second

// left waits for a worker that was sent SIGTERM.
func (w *worker) left() error {
	select {
	case <-w.exited:
	case <-time.After(handOver):
		w.kill()
		return fmt.Errorf("%s was still running %s after SIGTERM", w.name, handOver)
	}
	// One that had not yet begun to listen has nothing to hand over.
	if w.err != nil && w.address() != "" {
		return fmt.Errorf("%s, after SIGTERM: %w", w.name, w.err)
	}
	return nil
}

var noJobs = regexp.MustCompile(`(?m)^gauntlet_jobs\{.*\} 0$`)

// busy reports whether the worker knows of a job, waiting or running, in either queue.
func (w *worker) busy() bool {
	if w.address() == "" {
		return true
	}
	resp, err := (&http.Client{Timeout: 10 * time.Second}).Get("http://" + w.address() + "/metrics")
	if err != nil {
		return true
	}
	metrics, err := io.ReadAll(resp.Body)
	return errors.Join(err, resp.Body.Close()) != nil || len(noJobs.FindAll(metrics, -1)) != 4
}
