package sandbox

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"slices"
	"strconv"
	"time"

	"golang.org/x/net/netutil"
)

const (
	pollInterval = 20 * time.Millisecond
	// mostConnections keeps one port of one sandbox from using up Gauntlet's descriptors.
	mostConnections = 512
)

// ports lists the ports inside the sandbox that Gauntlet answers.
func (p *Process) ports() []int {
	return slices.Concat([]int{proxyPort}, slices.Sorted(maps.Keys(p.spec.Handlers)), slices.Sorted(maps.Keys(p.spec.Forwards)))
}

// handshake serves each port as the sandbox hands it over, and waits for the command to start.
func (p *Process) handshake() error {
	for _, port := range p.ports() {
		listener, err := receiveSocket(p.line, net.FileListener)
		if err != nil {
			return err
		}
		listener = netutil.LimitListener(listener, mostConnections)
		switch {
		case port == proxyPort:
			p.serve(listener, p.egress)
		case p.spec.Handlers[port] != nil:
			p.serve(listener, p.spec.Handlers[port])
		default:
			go p.forward(listener, p.spec.Forwards[port])
		}
	}
	_, _, err := p.line.receive()
	return err
}

func (p *Process) serve(listener net.Listener, handler http.Handler) {
	server := &http.Server{
		Handler: handler, ReadHeaderTimeout: time.Minute,
		BaseContext: func(net.Listener) context.Context { return p.ctx },
	}
	context.AfterFunc(p.ctx, func() { _ = server.Close() })
	go func() { _ = server.Serve(listener) }()
}

func (p *Process) forward(listener net.Listener, dial Dialer) {
	context.AfterFunc(p.ctx, func() { _ = listener.Close() })
	for {
		near, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer near.Close()
			if far, err := dial(p.ctx); err == nil {
				join(p.ctx, near, near, far)
			}
		}()
	}
}

// join copies both ways until far has no more to say or ctx ends, then closes far.
// What near says is read from said, which may hold bytes already taken from it.
func join(ctx context.Context, near net.Conn, said io.Reader, far net.Conn) {
	defer far.Close()
	defer context.AfterFunc(ctx, func() { _ = far.Close() })()
	go func() {
		_, _ = io.Copy(far, said)
		if half, ok := far.(*net.TCPConn); ok {
			_ = half.CloseWrite()
		}
	}()
	_, _ = io.Copy(near, far)
}

// Dial connects to a port on the sandbox's loopback.
func (p *Process) Dial(port int) (net.Conn, error) {
	p.dialing.Lock()
	defer p.dialing.Unlock()
	if err := p.line.send(strconv.Itoa(port), nil); err != nil {
		return nil, errEnded
	}
	return receiveSocket(p.line, net.FileConn)
}

// Await returns nil once something listens on port, and an error if the sandbox or ctx ends first.
func (p *Process) Await(ctx context.Context, port int) error {
	for tick := time.Tick(pollInterval); ; {
		if conn, err := p.Dial(port); err == nil {
			return conn.Close()
		}
		select {
		case <-tick:
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-p.done:
			if p.err != nil {
				return p.err
			}
			return fmt.Errorf("it ended (%s) before listening on port %d", p.result.Reason, port)
		}
	}
}
