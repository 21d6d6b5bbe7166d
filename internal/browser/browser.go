// Package browser is Gauntlet's camera and its nine browser gates.
//
// A view is one route at one viewport. Each view is loaded afresh, waited on
// until it is still, photographed, and then questioned by the scripts in page/.
// Those scripts settle what styles and geometry can prove and name what is left
// in doubt; doubts are settled here, from pixels. So a sound page costs one
// screenshot a view, and a fault is rarely reported on a guess.
//
// Whatever a page does, it costs only its own view: that view is unverified,
// and its tab is thrown away.
package browser

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"
)

// Launch starts argv with pipes as its descriptors 3 and 4, somewhere with a
// private, writable /tmp. The pipes are closed once it returns. Stop ends the
// process and waits for it.
type Launch func(ctx context.Context, argv []string, pipes []*os.File) (stop func(), err error)

// Options says which browser to start, and how.
type Options struct {
	// Path is the browser's binary, from [Find].
	Path string
	// Axe is the path of axe.min.js.
	Axe string
	// Launch starts the browser in a sandbox. Nil starts it directly.
	Launch Launch
	// Proxy is the address of an HTTP proxy for every host but localhost.
	Proxy string
}

// A Browser is one running Chromium. Several may run at once.
type Browser struct {
	client *cdp.Client
	tabs   sync.Map // session id to *tab
	axe    string
	// walled is set when our own network rules stand between pages and other hosts.
	walled bool
	stop   func()
	spares chan spare
	// busy says that there is work, so no more spares are readied.
	busy func()
}

// answerWithin bounds calls that the browser answers without a page's help.
const answerWithin = time.Minute

// Start starts a browser, which the caller must close. Until it is given
// work it readies tabs, so starting it early makes the first measurement cheaper.
func Start(ctx context.Context, o Options) (*Browser, error) {
	axe, err := os.ReadFile(o.Axe)
	if err != nil {
		return nil, fmt.Errorf("reading axe-core: %w", err)
	}
	b := &Browser{axe: string(axe), walled: o.Launch != nil || o.Proxy != ""}
	wire, theirs, err := newPipe(b.dispatch)
	if err != nil {
		return nil, fmt.Errorf("starting %s: %w", o.Path, err)
	}
	var direct process
	launch := o.Launch
	if launch == nil {
		launch = direct.launch
	}
	stop, err := launch(ctx, o.argv(), theirs)
	for _, f := range theirs {
		_ = f.Close()
	}
	if err != nil {
		wire.close()
		return nil, fmt.Errorf("starting %s: %w", o.Path, err)
	}
	b.client = cdp.New().Start(wire)
	idle, busy := context.WithCancel(ctx)
	b.spares, b.busy = make(chan spare, mostSpares), busy
	b.stop = sync.OnceFunc(func() {
		busy()
		wire.close()
		stop()
	})
	if err := b.Ping(ctx); err != nil {
		b.Close()
		return nil, errors.Join(fmt.Errorf("starting %s: %w", o.Path, err), direct.lastWords())
	}
	go b.openSpares(idle)
	return b, nil
}

// Close ends the browser. Closing twice is harmless.
func (b *Browser) Close() { b.stop() }

// Ping returns an error if the browser has died or hangs.
func (b *Browser) Ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, answerWithin)
	defer cancel()
	if _, err := (proto.BrowserGetVersion{}).Call(b.session(ctx, "")); err != nil {
		return fmt.Errorf("the browser does not answer: %w", err)
	}
	return nil
}

func (b *Browser) dispatch(e cdp.Event) {
	if t, ok := b.tabs.Load(proto.TargetSessionID(e.SessionID)); ok {
		t.(*tab).handle(e)
	}
}

func (o Options) argv() []string {
	argv := []string{
		o.Path, "--headless", "--remote-debugging-pipe", "--no-startup-window", "--no-first-run",
		// Nothing but the page uses the network, the keychain or the speakers.
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic",
		"--disable-extensions", "--disable-default-apps", "--disable-breakpad", "--mute-audio",
		"--password-store=basic", "--use-mock-keychain", "--disable-dev-shm-usage",
		// Every tab runs as if it were in front.
		"--disable-background-timer-throttling", "--disable-renderer-backgrounding",
		"--disable-backgrounding-occluded-windows", "--disable-ipc-flooding-protection",
		// The same page gives the same pixels.
		"--disable-gpu", "--hide-scrollbars", "--force-color-profile=srgb", "--disable-lcd-text", "--lang=en-US",
		"--disable-partial-raster", "--disable-checker-imaging", "--disable-threaded-animation",
		"--blink-settings=" + strings.Join([]string{
			"primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4", // a mouse, as on a desktop
			"imageAnimationPolicy=2", // GIFs stay on their first frame
			// The whole page is painted once. Asking each screenshot to reach past the window lays the page out again, twice.
			"mainFrameClipsContent=false",
		}, ","),
		"--enable-features=NetworkServiceInProcess2",
		// These spend a process or a compositor on each navigation, or on windows nobody sees.
		"--disable-features=" + strings.Join([]string{
			"BackForwardCache", "RenderDocument", "PaintHolding", "SpareRendererForSitePerProcess", "Translate",
			"MediaRouter", "OptimizationHints", "WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup",
		}, ","),
	}
	if o.Proxy != "" {
		argv = append(argv, "--proxy-server="+o.Proxy)
	}
	if o.Launch != nil {
		argv = append(argv, "--user-data-dir=/tmp/browser-profile")
	}
	// Chromium's own sandbox starts neither as root nor inside ours.
	if o.Launch != nil || os.Geteuid() == 0 {
		argv = append(argv, "--no-sandbox")
	}
	return argv
}
