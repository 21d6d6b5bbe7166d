package sandbox

import (
	"encoding/gob"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Main must be the first thing that main and TestMain call. It returns at
// once, unless this process is the first in a sandbox: then it never returns.
func Main() {
	if len(os.Args) != 2 || os.Args[1] != initArg || os.Getpid() != 1 {
		return
	}
	s := supervisor{exits: make(chan os.Signal, 1)}
	end, err := s.run()
	if err != nil {
		end.Failure = err.Error()
	}
	_ = gob.NewEncoder(os.Stdout).Encode(end) // Gauntlet reports a missing ending
	syscall.Exit(0)                           // os.Exit would run the race detector's and coverage's slow hooks
}

// A supervisor is a sandbox's first process. When it exits, the kernel kills all the others.
type supervisor struct {
	plan
	line  line
	exits chan os.Signal
}

func (s *supervisor) run() (ending, error) {
	if err := gob.NewDecoder(os.Stdin).Decode(&s.plan); err != nil {
		return ending{}, fmt.Errorf("reading the plan: %w", err)
	}
	if err := s.prepare(); err != nil {
		return ending{}, err
	}
	if err := os.Chdir(s.Dir); err != nil {
		// The tree is at fault and not the sandbox, so this fails the way the command would.
		_, _ = unix.Write(commandFD+2, []byte(err.Error()+"\n"))
		return ending{ExitCode: 2}, nil
	}
	go s.dialOnRequest()
	defer s.stopServices()
	for _, service := range s.Services {
		if err := s.startService(service); err != nil {
			return ending{Service: &service}, err
		}
	}
	files := make([]uintptr, s.Files)
	for i := range files {
		files[i] = uintptr(commandFD + i)
	}
	pid, err := s.start(s.Argv, "", files)
	if err != nil {
		return ending{}, err
	}
	for _, fd := range files {
		_ = unix.Close(int(fd))
	}
	if err := s.line.send("started", nil); err != nil {
		return ending{}, err
	}
	for tick := time.Tick(250 * time.Millisecond); ; {
		code, exited := reap(pid)
		if crowded := countThreads() > s.Limits.Processes; crowded || exited {
			return ending{ExitCode: code, Crowded: crowded}, nil
		}
		select {
		case <-s.exits:
		case <-tick:
		}
	}
}

// prepare shields this process from the others, sets their limits and hands Gauntlet its ports.
func (s *supervisor) prepare() (err error) {
	signal.Notify(make(chan os.Signal, 1)) // caught, as children would inherit "ignored"
	signal.Notify(s.exits, syscall.SIGCHLD)
	// When memory runs out, the kernel should pick a sandbox and not Gauntlet.
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0)
	// No namespace hides the login's keyring. A new one replaces it for this thread, which starts every child.
	runtime.LockOSThread()
	_, _ = unix.KeyctlInt(unix.KEYCTL_JOIN_SESSION_KEYRING, 0, 0, 0, 0)
	if err := errors.Join(
		unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0),
		unix.CloseRange(lineFD, 1<<20, unix.CLOSE_RANGE_CLOEXEC),
		lower(0, unix.RLIMIT_CORE, 0),
		lower(0, unix.RLIMIT_FSIZE, s.Limits.Disk),
		lower(0, unix.RLIMIT_NPROC, int64(s.Limits.Processes)+128),
	); err != nil {
		return fmt.Errorf("setting limits: %w", err)
	}
	if s.line, err = newLine(os.NewFile(lineFD, "line")); err != nil {
		return err
	}
	for _, port := range s.Ports {
		listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port})
		if err != nil {
			return err
		}
		if err := errors.Join(s.line.send("listening", listener), listener.Close()); err != nil {
			return err
		}
	}
	for _, variable := range s.Env {
		if path, ok := strings.CutPrefix(variable, "PATH="); ok {
			_ = os.Setenv("PATH", path) // for exec.LookPath
		}
	}
	return nil
}

func (s *supervisor) start(argv []string, dir string, files []uintptr) (pid int, err error) {
	program, err := exec.LookPath(argv[0])
	if err != nil {
		return 0, err
	}
	pid, err = syscall.ForkExec(program, argv, &syscall.ProcAttr{Dir: dir, Env: s.Env, Files: files, Sys: &syscall.SysProcAttr{Setsid: true}})
	if err != nil {
		return 0, fmt.Errorf("running %s: %w", program, err)
	}
	// Children are refused a little sooner than this process, which needs threads to report them.
	_ = lower(pid, unix.RLIMIT_NPROC, int64(s.Limits.Processes)+32)
	return pid, nil
}

// dialOnRequest serves the line, and ends the sandbox when Gauntlet hangs up or dies.
func (s *supervisor) dialOnRequest() {
	for {
		port, _, err := s.line.receive()
		if err != nil {
			syscall.Exit(0)
		}
		if conn, err := dialLoopback(port); err != nil {
			_ = s.line.send("nothing listens on port "+port, nil)
		} else {
			_ = s.line.send("connected", conn.(*net.TCPConn))
			_ = conn.Close()
		}
	}
}

func dialLoopback(port string) (net.Conn, error) {
	conn, err := net.DialTimeout("tcp", "127.0.0.1:"+port, 5*time.Second)
	if err != nil {
		return net.DialTimeout("tcp", "[::1]:"+port, 5*time.Second)
	}
	return conn, nil
}

// reap collects every process that has exited, and reports whether pid was among them.
func reap(pid int) (code int, exited bool) {
	for {
		var status unix.WaitStatus
		switch child, _ := unix.Wait4(-1, &status, unix.WNOHANG, nil); {
		case child <= 0:
			return code, exited
		case child == pid && status.Signaled():
			code, exited = 128+int(status.Signal()), true
		case child == pid:
			code, exited = status.ExitStatus(), true
		}
	}
}

func countThreads() (n int) {
	for _, dir := range glob("/proc/[0-9]*") {
		var tasks unix.Stat_t
		if unix.Stat(dir+"/task", &tasks) == nil {
			n += int(tasks.Nlink) - 2
		}
	}
	return n
}

// lower brings a limit of process pid (0 is this one) down to value.
func lower(pid, resource int, value int64) error {
	var now unix.Rlimit
	if err := unix.Prlimit(pid, resource, nil, &now); err != nil {
		return err
	}
	most := min(now.Max, uint64(value))
	return unix.Prlimit(pid, resource, &unix.Rlimit{Cur: most, Max: most}, nil)
}
