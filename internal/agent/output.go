package agent

import (
	"bytes"

	"github.com/tidwall/gjson"
)

// A head is a writer that keeps what fits in its room and drops the rest.
type head struct {
	room int
	kept []byte
}

func (h *head) Write(p []byte) (int, error) {
	h.kept = append(h.kept, p[:min(len(p), h.room-len(h.kept))]...)
	return len(p), nil
}

// events is a writer that hands on each line of JSON that a CLI prints. It skips
// lines too long to hold an answer, such as those that repeat the pictures.
type events struct {
	line head
	hear func(event gjson.Result)
}

func newEvents(hear func(event gjson.Result)) *events {
	return &events{line: head{room: 4 * mostAnswer}, hear: hear}
}

func (e *events) Write(p []byte) (int, error) {
	for part := range bytes.Lines(p) {
		_, _ = e.line.Write(part)
		if !bytes.HasSuffix(part, []byte("\n")) {
			break
		}
		if len(e.line.kept) < e.line.room {
			e.hear(gjson.ParseBytes(e.line.kept))
		}
		e.line.kept = e.line.kept[:0]
	}
	return len(p), nil
}
