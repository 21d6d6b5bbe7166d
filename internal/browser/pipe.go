package browser

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"
)

// A pipe carries the DevTools protocol as NUL-terminated JSON. Unlike a
// debugging port, it can be reached by nobody else.
type pipe struct {
	commands, replies *os.File
	reader            *bufio.Reader
	onEvent           func(cdp.Event)
}

// Pages decide how long messages are, so longer ones than these are dropped.
const (
	longestEvent = 1 << 20
	longestReply = 48 << 20
)

// newPipe also returns the browser's two ends.
func newPipe(onEvent func(cdp.Event)) (*pipe, []*os.File, error) {
	theirCommands, commands, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	replies, theirReplies, err := os.Pipe()
	if err != nil {
		return nil, nil, errors.Join(err, theirCommands.Close(), commands.Close())
	}
	return &pipe{commands, replies, bufio.NewReaderSize(replies, 64<<10), onEvent}, []*os.File{theirCommands, theirReplies}, nil
}

func (p *pipe) Send(message []byte) error {
	_, err := p.commands.Write(append(message, 0))
	return err
}

// Read returns the next reply. Events are handled on the way, so a caller that
// has its reply has also seen every event before it.
func (p *pipe) Read() ([]byte, error) {
	for {
		message, err := p.next()
		if err != nil {
			return nil, err
		}
		var e cdp.Event
		switch {
		case isReply(message):
			return message, nil
		case json.Unmarshal(message, &e) == nil:
			p.onEvent(e)
		}
	}
}

func isReply(message []byte) bool { return bytes.HasPrefix(message, []byte(`{"id":`)) }

// next returns one message, or nil in place of one that is too long.
func (p *pipe) next() ([]byte, error) {
	var message []byte
	for dropped := false; ; {
		part, err := p.reader.ReadSlice(0)
		if !dropped {
			message = append(message, part...)
		}
		if len(message) > longestReply || len(message) > longestEvent && !isReply(message) {
			message, dropped = nil, true
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return bytes.TrimSuffix(message, []byte{0}), err
		}
	}
}

func (p *pipe) close() {
	_ = p.commands.Close()
	_ = p.replies.Close()
}

// A session is what rod's typed calls are made on: a tab, or with no id the
// browser itself, until ctx ends.
type session struct {
	*cdp.Client
	ctx context.Context
	id  proto.TargetSessionID
}

func (b *Browser) session(ctx context.Context, id proto.TargetSessionID) session {
	return session{b.client, ctx, id}
}

func (s session) GetContext() context.Context         { return s.ctx }
func (s session) GetSessionID() proto.TargetSessionID { return s.id }

// A command is a call whose answer says only whether it worked.
type command interface{ Call(proto.Client) error }

func (s session) do(commands ...command) error {
	for _, c := range commands {
		if err := c.Call(s); err != nil {
			return err
		}
	}
	return nil
}
