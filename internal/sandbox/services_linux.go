package sandbox

import (
	"fmt"
	"os"
	"path"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

const (
	serviceWait  = 2 * time.Minute // for a service to listen
	serviceGrace = 3 * time.Second // for services to shut down
)

func (s *supervisor) startService(service Service) error {
	pid, err := s.start(Shell(service.Start), path.Join(RepoDir, service.Dir), []uintptr{os.Stdin.Fd(), serviceLogFD, serviceLogFD})
	if err != nil {
		return err
	}
	for start := time.Now(); time.Since(start) < serviceWait; time.Sleep(pollInterval) {
		if conn, err := dialLoopback(strconv.Itoa(service.Port)); err == nil {
			return conn.Close()
		}
		// A service that exits 0 has probably left a daemon behind.
		if code, _ := reap(pid); code != 0 {
			return fmt.Errorf("exit %d", code)
		}
	}
	return fmt.Errorf("still not listening after %v", serviceWait)
}

// stopServices lets a database close its files, which the workspace's next sandbox may open.
func (s *supervisor) stopServices() {
	if len(s.Services) == 0 {
		return
	}
	_ = unix.Kill(-1, unix.SIGTERM)
	for start := time.Now(); time.Since(start) < serviceGrace && unix.Kill(-1, 0) == nil; time.Sleep(pollInterval) {
		reap(0)
	}
}
