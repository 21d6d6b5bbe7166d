package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	// ProxyURL is the egress proxy, as every sandbox sees it.
	ProxyURL  = "http://127.0.0.1:18118"
	proxyPort = 18118
	noProxy   = "localhost,127.0.0.1,::1,0.0.0.0"

	// BlockedHeader marks a refusal by the egress proxy, and gives the reason.
	BlockedHeader = "X-Gauntlet-Blocked"
)

var (
	errUnlisted = errors.New("not listed under `network` in .github/gauntlet.yml")
	errPrivate  = errors.New("a private address, which the operator has not listed in GAUNTLET_ALLOW_PRIVATE")
)

// An egress is one sandbox's HTTP proxy, its only way out.
type egress struct {
	network   Network
	transport *http.Transport
	end       context.CancelCauseFunc
	// reached is set once any connection has been allowed.
	reached atomic.Bool

	mu       sync.Mutex
	blocked  []string
	refusals int
}

func newEgress(network Network, private []netip.Prefix, end context.CancelCauseFunc) *egress {
	e := &egress{network: network, end: end}
	dialer := &net.Dialer{
		Timeout: 30 * time.Second,
		// This sees the very address being dialled, so no answer from DNS can slip past it.
		Control: func(_, address string, _ syscall.RawConn) error {
			if to, err := netip.ParseAddrPort(address); err != nil || !reachable(to.Addr(), private) {
				return errPrivate
			}
			e.reached.Store(true)
			return nil
		},
	}
	e.transport = &http.Transport{DialContext: dialer.DialContext, DisableCompression: true}
	return e
}

func (e *egress) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case !e.network.allows(r.URL.Hostname()): // before any look-up, which could itself carry data out
		e.fail(w, r, errUnlisted)
	case r.Method == http.MethodConnect:
		e.tunnel(w, r)
	default:
		proxy := httputil.ReverseProxy{
			Rewrite: func(*httputil.ProxyRequest) {}, Transport: e.transport,
			ErrorHandler: e.fail, ErrorLog: log.New(io.Discard, "", 0),
		}
		proxy.ServeHTTP(w, r)
	}
}

func (e *egress) tunnel(w http.ResponseWriter, r *http.Request) {
	far, err := e.transport.DialContext(r.Context(), "tcp", r.URL.Host)
	if err != nil {
		e.fail(w, r, err)
		return
	}
	near, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		_ = far.Close()
		return
	}
	defer near.Close()
	_, _ = io.WriteString(near, "HTTP/1.1 200 Connection established\r\n\r\n")
	join(r.Context(), near, buffered, far)
}

func (e *egress) fail(w http.ResponseWriter, r *http.Request, err error) {
	host := r.URL.Hostname()
	for _, rule := range []error{errUnlisted, errPrivate} {
		if errors.Is(err, rule) {
			e.note(host)
			w.Header().Set(BlockedHeader, rule.Error())
			http.Error(w, fmt.Sprintf("Gauntlet blocked %s: %v.", host, rule), http.StatusForbidden)
			return
		}
	}
	// The error itself would name the machine's resolver.
	http.Error(w, fmt.Sprintf("Gauntlet could not reach %s.", host), http.StatusBadGateway)
}

// mostRefusals ends a download that has reached nothing. Left alone, npm retries each package in turn, for many minutes.
const mostRefusals = 20

func (e *egress) note(host string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if len(e.blocked) < 10 && host != "" && len(host) < 256 && !slices.Contains(e.blocked, host) {
		e.blocked = append(e.blocked, host)
	}
	if e.refusals++; e.refusals == mostRefusals && e.network.Public && !e.reached.Load() {
		e.end(limitError{reason: "stopped, as every connection was refused"})
	}
}

func (e *egress) refused() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.blocked)
}

func (e *egress) close() { e.transport.CloseIdleConnections() }
