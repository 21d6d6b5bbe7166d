package gate

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"

	"gauntlet/internal/browser"
	"gauntlet/internal/run"
	"gauntlet/internal/sandbox"
)

// staticPort is where the browser finds a static site.
const staticPort = 3000

// A visitor is a browser in a sandbox whose only neighbour is one app.
type visitor struct {
	gates *Gates
	port  int
	// target is set before the first page is opened, which is long after the browser starts.
	target atomic.Pointer[target]

	started chan struct{}
	browser *browser.Browser
	box     *sandbox.Process
	log     sandbox.Tail
	err     error
}

// A target is a running app, or a built one's files.
type target struct {
	app   *sandbox.Process
	files http.Handler
}

// visitor returns a browser that nobody has used: an idle one, unless it died while it waited.
func (g *Gates) visitor(ctx context.Context) *visitor {
	var v *visitor
	select {
	case v = <-g.idle:
	default:
		return g.startVisitor(ctx)
	}
	select {
	case <-v.started:
		if v.err != nil || v.browser.Ping(ctx) != nil {
			v.dismiss()
			return g.startVisitor(ctx)
		}
	default:
	}
	return v
}

// startVisitor returns at once. The browser starts in the background.
func (g *Gates) startVisitor(ctx context.Context) *visitor {
	v := &visitor{gates: g, port: cmp.Or(g.cfg.Web.Port, staticPort), started: make(chan struct{})}
	opts := g.browser
	opts.Launch, opts.Proxy = v.launch, sandbox.ProxyURL
	go func() {
		defer close(v.started)
		v.browser, v.err = browser.Start(ctx, opts)
	}()
	return v
}

func (v *visitor) launch(ctx context.Context, argv []string, pipes []*os.File) (stop func(), err error) {
	spec := sandbox.Spec{
		Argv: argv, ExtraFiles: pipes, Stdout: &v.log, Stderr: &v.log,
		Mounts:  []sandbox.Mount{{From: installation(argv[0])}},
		Network: sandbox.Network{Hosts: v.gates.cfg.Network},
	}
	if v.gates.cfg.Web.Static != "" {
		spec.Handlers = map[int]http.Handler{v.port: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			v.target.Load().files.ServeHTTP(w, r)
		})}
	} else {
		spec.Forwards = map[int]sandbox.Dialer{v.port: func(context.Context) (net.Conn, error) {
			return v.target.Load().app.Dial(v.port)
		}}
	}
	if v.box, err = v.gates.host.Start(ctx, spec); err != nil {
		return nil, err
	}
	return v.box.Stop, nil
}

// installation returns the browser's own folder, or just its binary if that lies in some other folder.
func installation(binary string) string {
	dir := filepath.Dir(binary)
	if _, err := os.Stat(filepath.Join(dir, "icudtl.dat")); err != nil {
		return binary
	}
	return dir
}

// look runs the browser gates on t.
func (m measuring) look(ctx context.Context, t target) (run.Measurement, error) {
	v := m.visitor
	defer v.dismiss()
	<-v.started
	if v.err != nil {
		return run.Measurement{}, fmt.Errorf("%w\n%s", v.err, &v.log)
	}
	v.target.Store(&t)
	site := browser.Site{URL: fmt.Sprintf("http://localhost:%d", v.port), Web: *m.cfg.Web}
	if !m.opts.NoPictures {
		site.Pictures = m.pictures
	}
	seen, err := v.browser.Measure(ctx, site)
	if err != nil {
		v.close()
		if ended, _ := v.box.Wait(); ended.Limit != "" {
			return run.Measurement{Checks: m.unseen("the browser was stopped: " + ended.Reason)}, nil
		}
	}
	return seen, err
}

// dismiss closes v without making anyone wait.
func (v *visitor) dismiss() { v.gates.leaving.Go(v.close) }

func (v *visitor) close() {
	if <-v.started; v.err == nil {
		v.browser.Close()
	}
}
