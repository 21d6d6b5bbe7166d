package testbed

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

// Timed runs cmd, and returns how long it took and the most memory that it held itself, its children aside.
func Timed(cmd *exec.Cmd) (took time.Duration, peakMB int, err error) {
	began := time.Now()
	if err := cmd.Start(); err != nil {
		return 0, 0, err
	}
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	for {
		select {
		case <-time.After(20 * time.Millisecond):
			peakMB = max(peakMB, PeakMB(cmd.Process.Pid))
		case err := <-ended:
			return time.Since(began), peakMB, err
		}
	}
}

// PeakMB is the most memory that a running process has held, or 0 where there is no /proc.
func PeakMB(pid int) int {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	kB := 0
	_, _ = fmt.Sscan(rest, &kB)
	return kB >> 10
}
