package sandbox

import (
	"bytes"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"
)

const tailSize = 6 << 10

// A Tail is a writer that keeps the last few kilobytes, which is where a
// command says why it failed. The zero value is ready, and safe for concurrent use.
type Tail struct {
	mu  sync.Mutex
	end []byte
	cut bool
}

func (t *Tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.cut = t.cut || len(t.end)+len(p) > tailSize
	t.end = append(t.end, p[max(0, len(p)-tailSize):]...)
	t.end = t.end[max(0, len(t.end)-tailSize):]
	return len(p), nil
}

// String returns what was kept as valid UTF-8 without colours. If the start was
// dropped, an ellipsis stands for it and for the rest of the line that was cut.
func (t *Tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	end := bytes.TrimRight(t.end, "\r\n")
	if t.cut {
		end = append([]byte("…"), end[max(0, bytes.IndexByte(end, '\n')):]...)
	}
	return ansi.Strip(strings.ToValidUTF8(string(end), "\uFFFD"))
}
