package sandbox

import (
	"errors"
	"io"
	"os"
	"reflect"
	"sync"

	"github.com/dustin/go-humanize"
)

// connect returns the first process's descriptors, from lineFD on, for the caller to close.
// The command only ever gets pipes, never the caller's terminal or files.
func (p *Process) connect() (files []*os.File, err error) {
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	files = append(files, theirs)
	if p.line, err = newLine(ours); err != nil {
		return files, err
	}
	allowance := &allowance{left: p.spec.Limits.Output, spent: func() {
		p.cancel(limitError{Output, "printed more than " + size(p.spec.Limits.Output)})
	}}
	log, logErr := p.pipeTo(&p.serviceLog)
	stdin, stdinErr := pipeFrom(p.spec.Stdin)
	stdout, stdoutErr := p.pipeTo(allowance.writer(p.spec.Stdout))
	stderr, stderrErr := stdout, error(nil)
	if !same(p.spec.Stdout, p.spec.Stderr) { // one pipe for both keeps their order
		stderr, stderrErr = p.pipeTo(allowance.writer(p.spec.Stderr))
	}
	return append(files, log, stdin, stdout, stderr), errors.Join(logErr, stdinErr, stdoutErr, stderrErr)
}

func same(a, b io.Writer) bool {
	return (a == nil || reflect.ValueOf(a).Comparable()) && a == b
}

func (p *Process) pipeTo(to io.Writer) (*os.File, error) {
	r, w, err := pipe()
	if err == nil {
		p.copying.Go(func() {
			_, _ = io.Copy(to, r) // the command sees a broken pipe
			_ = r.Close()
		})
	}
	return w, err
}

func pipeFrom(from io.Reader) (*os.File, error) {
	r, w, err := pipe()
	if err == nil {
		go func() {
			if from != nil {
				_, _ = io.Copy(w, from) // a command need not read its input
			}
			_ = w.Close()
		}()
	}
	return r, err
}

// pipe makes a pipe that the sandbox's user can open again, as `>/dev/stderr` does.
func pipe() (r, w *os.File, err error) {
	if r, w, err = os.Pipe(); err != nil {
		return nil, nil, err
	}
	return r, w, r.Chmod(0o666)
}

func closeAll(files []*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}

// An allowance is the output that a command may still print, over all its writers.
type allowance struct {
	mu    sync.Mutex
	left  int64
	spent func()
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func (a *allowance) writer(to io.Writer) io.Writer {
	if to == nil {
		to = io.Discard
	}
	return writerFunc(func(p []byte) (int, error) {
		a.mu.Lock()
		defer a.mu.Unlock()
		allowed := p[:min(int64(len(p)), a.left)]
		a.left -= int64(len(allowed))
		if len(allowed) < len(p) {
			a.spent()
		}
		_, err := to.Write(allowed)
		return len(p), err
	})
}

func size(bytes int64) string { return humanize.IBytes(uint64(bytes)) }
