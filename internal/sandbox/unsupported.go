//go:build !linux

package sandbox

import (
	"os"
	"os/exec"
)

// Main does nothing where there are no sandboxes.
func Main() {}

func (*Host) launch(*exec.Cmd, []bind, func(error)) error { return errNotLinux }
func mapOwners() (*os.File, error)                        { return nil, errNotLinux }
func socketPair() (ours, theirs *os.File, err error)      { return nil, nil, errNotLinux }
