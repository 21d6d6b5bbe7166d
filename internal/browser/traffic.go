package browser

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"
)

// blockedHeader marks a refusal by the proxy that enforces our network rules.
const blockedHeader = "X-Gauntlet-Blocked"

// mostIncidents bounds what is kept of a page that fails in a loop.
const mostIncidents = 200

const (
	// longPoll is how long a script's request holds the camera up. After that it is taken for a line kept open.
	longPoll = 4 * time.Second
	// A request that follows one for the same path this soon carries its line on.
	redial = 250 * time.Millisecond
	// departure is how long a page that asked to leave is given to send its request.
	departure = 2 * time.Second
)

// A request is one fetch by a page.
type request struct {
	method, url string
	kind        string // Document, Script, Fetch and so on
	loader      string // the document that asked
	screen      bool   // it is for the tab's own document
	status      int
	failure     string // the network's error, if no answer came
	blocked     bool
	since       time.Time
}

func (r *request) path() string {
	path, _, _ := strings.Cut(r.url, "?")
	return path
}

// A history is what happened in a tab since it was last sent somewhere.
type history struct {
	status  int // of the document on screen
	started int // requests
	failed  []request
	thrown  map[int]string // by exception id
	dialogs []string
	// standing is a request that has been open too long to wait for.
	standing string
}

// traffic follows a tab's requests, exceptions and dialogs.
type traffic struct {
	frame   string
	changed chan struct{}

	mu       sync.Mutex
	pending  map[string]*request
	history  history
	loading  bool
	arriving bool      // the last page is still there, and what it does is not the next one's fault
	leaving  time.Time // when a form or a link asked for a document that is not yet requested
	last     *request  // the latest to be answered
	lastAt   time.Time
}

func newTraffic(frame proto.PageFrameID) *traffic {
	return &traffic{
		frame: string(frame), changed: make(chan struct{}, 1),
		pending: map[string]*request{}, history: history{thrown: map[int]string{}},
	}
}

// event holds the few fields we read. rod's own event types fail to decode when Chromium changes any other.
type event struct {
	RequestID, LoaderID, FrameID, Type, ErrorText, Message, Disposition string

	Canceled bool
	Request  struct{ URL, Method string }
	Response struct {
		Status   int
		MimeType string
		Headers  map[string]string
	}
	Frame            struct{ ID, LoaderID, URL string }
	ExceptionID      int
	ExceptionDetails *proto.RuntimeExceptionDetails
}

var recorders = map[string]func(*traffic, event){
	"Network.requestWillBeSent": (*traffic).sent,
	"Network.responseReceived":  (*traffic).answered,
	"Network.loadingFinished":   func(t *traffic, e event) { delete(t.pending, e.RequestID) },
	"Page.frameRequestedNavigation": func(t *traffic, e event) {
		if e.FrameID == t.frame && e.Disposition == "currentTab" {
			t.leaving = time.Now()
		}
	},
	"Network.loadingFailed":    (*traffic).lost,
	"Page.frameNavigated":      (*traffic).navigated,
	"Page.frameStoppedLoading": func(t *traffic, e event) { t.loading = t.loading && e.FrameID != t.frame },
	"Runtime.exceptionRevoked": func(t *traffic, e event) { delete(t.history.thrown, e.ExceptionID) },
	"Runtime.exceptionThrown": func(t *traffic, e event) {
		if e.ExceptionDetails != nil && len(t.history.thrown) < mostIncidents {
			t.history.thrown[e.ExceptionDetails.ExceptionID] = thrownText(e.ExceptionDetails)
		}
	},
	"Page.javascriptDialogOpening": func(t *traffic, e event) {
		if len(t.history.dialogs) < mostIncidents {
			t.history.dialogs = append(t.history.dialogs, shorten(e.Message))
		}
	},
}

func (t *traffic) record(raw cdp.Event) {
	var e event
	record := recorders[raw.Method]
	if record == nil || json.Unmarshal(raw.Params, &e) != nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	record(t, e)
	select {
	case t.changed <- struct{}{}:
	default:
	}
}

func (t *traffic) sent(e event) {
	// A worker's script has no loader, and its end is reported to the worker alone.
	if e.LoaderID == "" || !strings.HasPrefix(e.Request.URL, "http") {
		return
	}
	t.history.started++
	r := &request{
		method: e.Request.Method, url: e.Request.URL, kind: e.Type, loader: e.LoaderID,
		screen: e.Type == "Document" && e.FrameID == t.frame, since: time.Now(),
	}
	if last := t.last; last != nil && last.loader == r.loader && last.path() == r.path() && time.Since(t.lastAt) < redial {
		r.since = last.since
	}
	if r.screen {
		t.leaving = time.Time{}
	}
	t.pending[e.RequestID] = r
}

func (t *traffic) answered(e event) {
	r := t.pending[e.RequestID]
	if r == nil {
		return
	}
	r.status, t.last, t.lastAt = e.Response.Status, r, time.Now()
	for name := range e.Response.Headers {
		r.blocked = r.blocked || strings.EqualFold(name, blockedHeader)
	}
	switch {
	case r.screen:
		t.history.status = r.status
	case r.status >= 400:
		t.fail(e.RequestID)
	case r.kind == "Document" || e.Response.MimeType == "text/event-stream":
		// A stream has no end, and a frame's may be reported to another process.
		delete(t.pending, e.RequestID)
	}
}

func (t *traffic) lost(e event) {
	if r := t.pending[e.RequestID]; r != nil && !e.Canceled && !r.screen {
		r.failure = e.ErrorText
		t.fail(e.RequestID)
	}
	delete(t.pending, e.RequestID)
}

func (t *traffic) fail(id string) {
	if len(t.history.failed) < mostIncidents {
		t.history.failed = append(t.history.failed, *t.pending[id])
	}
	delete(t.pending, id)
}

func (t *traffic) navigated(e event) {
	if e.Frame.ID != t.frame || e.Frame.URL == blankPage {
		return
	}
	maps.DeleteFunc(t.pending, func(_ string, r *request) bool { return r.loader != e.Frame.LoaderID })
	t.loading, t.leaving = true, time.Time{}
	if t.arriving {
		t.arriving, t.history = false, history{status: t.history.status, thrown: map[int]string{}}
	}
}

// restart forgets the history as soon as the next document arrives.
func (t *traffic) restart() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.arriving = true
}

// sofar returns the history, and the address of a request that the page still waits for, if any.
func (t *traffic) sofar() (h history, awaited string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	h = t.history
	h.failed, h.dialogs, h.thrown = slices.Clone(h.failed), slices.Clone(h.dialogs), maps.Clone(h.thrown)
	if t.arriving || time.Since(t.leaving) < departure {
		return h, "its document"
	}
	for _, r := range t.pending {
		switch {
		case slices.Contains([]string{"Media", "EventSource", "Ping", "Prefetch", "Other"}, r.kind):
		case (r.kind == "Fetch" || r.kind == "XHR") && time.Since(r.since) > longPoll:
			h.standing = max(h.standing, r.path())
		default:
			awaited = max(awaited, r.url)
		}
	}
	if awaited == "" && t.loading {
		return h, "its load event"
	}
	return h, awaited
}

// idle waits until the page waits for no request.
func (t *traffic) idle(ctx context.Context) (history, error) {
	for {
		h, awaited := t.sofar()
		if awaited == "" {
			return h, nil
		}
		select {
		case <-t.changed:
		case <-time.After(redial): // waits also end by growing old
		case <-ctx.Done():
			return h, ctx.Err()
		}
	}
}
