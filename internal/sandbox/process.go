package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"sync"
)

// A Process is a running sandbox.
type Process struct {
	spec Spec
	dir  string
	// ctx ends with the sandbox, and its cause says why.
	ctx    context.Context
	cancel context.CancelCauseFunc

	line    line
	dialing sync.Mutex
	egress  *egress
	disk    *diskWatch
	copying sync.WaitGroup

	ending     bytes.Buffer
	complaints Tail // bubblewrap's own
	serviceLog Tail

	done   chan struct{}
	result Result
	err    error
}

// A limitError is the cause of a sandbox's end when Gauntlet ended it. Not every such end has a limit.
type limitError struct {
	limit  Limit
	reason string
}

func (e limitError) Error() string { return e.reason }

// Wait returns once every process in the sandbox is gone and all output is written.
func (p *Process) Wait() (Result, error) {
	<-p.done
	return p.result, p.err
}

// Stop kills everything in the sandbox and waits for it. Repeating it is harmless.
func (p *Process) Stop() {
	p.cancel(limitError{reason: "stopped"})
	<-p.done
}

// finish runs when bubblewrap has exited.
func (p *Process) finish(exit error) {
	p.copying.Wait()
	if err := p.disk.check(); err != nil {
		p.cancel(err)
	}
	p.result, p.err = p.outcome(exit)
	p.result.Blocked = p.egress.refused()
	p.release()
	close(p.done)
}

func (p *Process) outcome(exit error) (Result, error) {
	cut := Result{ExitCode: -1}
	cause := context.Cause(p.ctx)
	if reached, ok := errors.AsType[limitError](cause); ok {
		cut.Limit, cut.Reason = reached.limit, reached.reason
		return cut, nil
	}
	if cause != nil {
		return cut, cause
	}
	var end ending
	switch err := gob.NewDecoder(&p.ending).Decode(&end); {
	case err != nil:
		return cut, fmt.Errorf("the sandbox broke: %s", cmp.Or(p.complaints.String(), fmt.Sprint(exit)))
	case end.Service != nil:
		return cut, &ServiceError{Service: *end.Service, Reason: end.Failure, Log: p.serviceLog.String()}
	case end.Failure != "":
		return cut, fmt.Errorf("in the sandbox: %s", end.Failure)
	case end.Crowded:
		cut.Limit, cut.Reason = Processes, fmt.Sprintf("ran more than %d processes and threads", p.spec.Limits.Processes)
		return cut, nil
	}
	return Result{ExitCode: end.ExitCode, Reason: fmt.Sprintf("exit %d", end.ExitCode)}, nil
}

func (p *Process) release() {
	p.cancel(errEnded)
	if p.line.UnixConn != nil {
		_ = p.line.Close()
	}
	p.egress.close()
	_ = Remove(p.dir) // Host.Close tries again, and reports
}

var errEnded = errors.New("the sandbox has ended")
