package browser

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"

	"gauntlet/internal/config"
)

// hooks is the one script that runs among the page's own.
//
//go:embed hooks.js
var hooks string

//go:embed page/*.js
var pageFiles embed.FS

// pageScripts run in a world of their own, which shares the page's DOM and none of its globals.
var pageScripts = sync.OnceValue(func() string {
	var all strings.Builder
	names, _ := fs.Glob(pageFiles, "page/*.js")
	for _, name := range names {
		text, _ := pageFiles.ReadFile(name)
		all.Write(text)
	}
	return all.String()
})

const (
	worldName = "gauntlet"
	blankPage = "about:blank"
)

// mostDialogs is more than any steps would open.
const mostDialogs = 30

var (
	errCrashed = errors.New("the page crashed its tab")
	errDialogs = errors.New("the page opens dialogs without end")
)

// A tab is one window, with cookies and storage that no other tab shares.
type tab struct {
	browser *Browser
	profile proto.BrowserBrowserContextID
	id      proto.TargetSessionID
	frame   proto.PageFrameID
	world   proto.RuntimeExecutionContextID
	size    config.Viewport
	traffic *traffic
	// life ends when the tab crashes or is closed.
	life context.Context
	end  context.CancelCauseFunc
}

func (b *Browser) newTab(ctx context.Context) (*tab, error) {
	ctx, cancel := context.WithTimeout(ctx, answerWithin)
	defer cancel()
	root := b.session(ctx, "")
	profile, err := proto.TargetCreateBrowserContext{}.Call(root)
	if err != nil {
		return nil, err
	}
	target, err := proto.TargetCreateTarget{URL: blankPage, BrowserContextID: profile.BrowserContextID, NewWindow: true}.Call(root)
	if err != nil {
		return nil, err
	}
	attached, err := proto.TargetAttachToTarget{TargetID: target.TargetID, Flatten: true}.Call(root)
	if err != nil {
		return nil, err
	}
	t := &tab{browser: b, profile: profile.BrowserContextID, id: attached.SessionID, frame: proto.PageFrameID(target.TargetID)}
	t.traffic = newTraffic(t.frame)
	t.life, t.end = context.WithCancelCause(context.Background())
	b.tabs.Store(t.id, t)
	if err := t.prepare(ctx); err != nil {
		t.close()
		return nil, err
	}
	return t, nil
}

func (t *tab) prepare(ctx context.Context) error {
	s := t.session(ctx)
	for _, script := range []proto.PageAddScriptToEvaluateOnNewDocument{{Source: hooks}, {Source: pageScripts(), WorldName: worldName}} {
		if _, err := script.Call(s); err != nil {
			return err
		}
	}
	return errors.Join(
		s.do(
			proto.PageEnable{}, proto.RuntimeEnable{},
			proto.NetworkEnable{MaxTotalBufferSize: new(0), MaxResourceBufferSize: new(0), MaxPostDataSize: new(1)},
			proto.EmulationSetFocusEmulationEnabled{Enabled: true},
			proto.EmulationSetTimezoneOverride{TimezoneID: "UTC"},
			proto.EmulationSetEmulatedMedia{Features: []*proto.EmulationMediaFeature{
				{Name: "prefers-reduced-motion", Value: "reduce"}, {Name: "prefers-color-scheme", Value: "light"},
			}},
		),
		proto.BrowserSetDownloadBehavior{Behavior: "deny", BrowserContextID: t.profile}.Call(t.browser.session(ctx, "")),
	)
}

// close also ends a renderer that hangs, and any window that the page opened.
func (t *tab) close() {
	t.end(nil)
	t.browser.tabs.Delete(t.id)
	ctx, cancel := context.WithTimeout(context.Background(), answerWithin)
	defer cancel()
	_ = proto.TargetDisposeBrowserContext{BrowserContextID: t.profile}.Call(t.browser.session(ctx, ""))
}

func (t *tab) session(ctx context.Context) session { return t.browser.session(ctx, t.id) }

// handle runs on the pipe's reader, so it must not wait for a reply.
func (t *tab) handle(e cdp.Event) {
	switch e.Method {
	case "Inspector.targetCrashed":
		t.end(errCrashed)
	case "Page.javascriptDialogOpening":
		if h, _ := t.traffic.sofar(); len(h.dialogs) >= mostDialogs {
			t.end(errDialogs)
		}
		go func() { _ = proto.PageHandleJavaScriptDialog{Accept: true}.Call(t.session(t.life)) }()
	}
	t.traffic.record(e)
}

// enter finds our world in the document that the tab now shows.
func (t *tab) enter(ctx context.Context) error {
	world, err := proto.PageCreateIsolatedWorld{FrameID: t.frame, WorldName: worldName}.Call(t.session(ctx))
	if err == nil {
		t.world = world.ExecutionContextID
	}
	return err
}

// ask calls a function of the page scripts and decodes its answer, unless answer is nil.
func (t *tab) ask(ctx context.Context, answer any, function string, args ...any) error {
	list, err := json.Marshal(append([]any{}, args...))
	if err != nil {
		return err
	}
	// One string crosses the protocol much faster than a tree of values.
	text, err := t.evaluate(ctx, fmt.Sprintf("(async () => JSON.stringify(await %s(...%s) ?? null))()", function, list))
	if err != nil || answer == nil {
		return err
	}
	return json.Unmarshal([]byte(text), answer)
}

func (t *tab) evaluate(ctx context.Context, script string) (string, error) {
	res, err := proto.RuntimeEvaluate{Expression: script, ContextID: t.world, AwaitPromise: true, Silent: true}.Call(t.session(ctx))
	if err != nil {
		return "", err
	}
	if res.ExceptionDetails != nil {
		return "", fmt.Errorf("the page could not be read: %s", thrownText(res.ExceptionDetails))
	}
	return res.Result.Value.Str(), nil
}
