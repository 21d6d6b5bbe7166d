package browser

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/proto"
	"github.com/google/go-cmp/cmp"

	"gauntlet/internal/config"
	"gauntlet/internal/run"
)

func TestThePageIsMeasuredOnceItHasSettled(t *testing.T) {
	t.Parallel()
	const late = `document.body.innerHTML = '<p id="late" style="color:#ccc">Late</p>'`
	app := http.NewServeMux()
	app.HandleFunc("/slow", func(http.ResponseWriter, *http.Request) { time.Sleep(300 * time.Millisecond) })
	app.HandleFunc("/events", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	app.HandleFunc("/poll", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	app.HandleFunc("/slower", func(http.ResponseWriter, *http.Request) { time.Sleep(longPoll + time.Second) })
	app.Handle("/", pages{
		"/polling": `<script>` + late + `; fetch("/poll"); (async () => { for (;;) await fetch("/slow?" + Date.now()) })()</script>`,
		"/waiting": `Loading…<script>fetch("/slower").then(() => {` + late + `})</script>`,
		"/fetched": `Loading<script>new EventSource("/events"); fetch("/slow").then(() => fetch("/slow")).then(() => {` + late + `})</script>`,
		"/timed":   `Loading<script>setTimeout(() => {` + late + `}, 700); setTimeout(() => document.write("too late"), 600000)</script>`,
		"/moved":   `Going<script>setTimeout(() => location.href = "/timed", 100)</script>`,
		"/clock":   `<script>` + late + `; setInterval(() => document.title = Date.now(), 1000)</script>`,
		"/scrolled": `<p style="height:1500px">Top</p><p id="late">End</p>
			<script>new IntersectionObserver(([e]) => e.isIntersecting && (late.style.color = "#ccc")).observe(late)</script>`,
	})
	site := routes("/polling", "/waiting", "/fetched", "/timed", "/moved", "/clock", "/scrolled")
	m := measure(t, app, site)
	for _, r := range site.Web.Routes {
		expect(t, m, run.GateContrast, r.Path, run.Fail, "#late")
	}
}

func TestTheSamePageGivesTheSamePixelsAndATallOneIsTiled(t *testing.T) {
	t.Parallel()
	app := pages{"/": `<style>@keyframes spin{to{rotate:1turn}}body{margin:0;height:2000px}</style><input autofocus aria-label="Name">
		<p style="width:50px;animation:spin 1s infinite">Spin</p><p id="p"></p>
		<div style="position:absolute;top:1900px;width:100%;height:100px;background:#00f"></div><script>p.textContent = Math.random() + " " + (localStorage.seen = Number(localStorage.seen ?? 0) + 1)</script>`}
	site := routes("/", "/", "/", "/", "/", "/", "/")
	site.Pictures = t.TempDir()
	m := measure(t, app, site)
	for i, shot := range m.Shots {
		want := m.Shots[i%2]
		want.Area = []run.Box{{Width: 640, Height: 1600}, {Y: 1600, Width: 640, Height: 400}}[i%2]
		if shot.Picture != want.Picture || shot.Area != want.Area {
			t.Errorf("shot %d is %v, want %v", i, shot, want)
		}
	}
	if end, err := load(site.Pictures, m.Shots[1].Picture); err != nil || pixel(end.RGBAAt(320, 350)) != (rgb{0, 0, 255}) {
		t.Errorf("the last tile does not show the page's blue end (%v)", err)
	}
	if files, _ := os.ReadDir(site.Pictures); len(files) != 2 || len(m.Shots) != 14 {
		t.Errorf("got %d shots in %d files, want 14 in 2", len(m.Shots), len(files))
	}
}

func TestKeepingNoPicturesChangesNoResult(t *testing.T) {
	t.Parallel()
	// Only a picture shows that the last words lie on their neighbour's black.
	app := pages{"/": `<p style="height:3300px">Top</p><div style="height:60px;background:#000"></div><p id="dark" style="margin-top:-40px;color:#222">End</p>`}
	site := routes("/", "/missing")
	without := measure(t, app, site)
	site.Pictures = t.TempDir()
	with := measure(t, app, site)
	expect(t, without, run.GateContrast, "/", run.Fail, "#dark")
	with.Shots = nil
	if diff := cmp.Diff(with, without); diff != "" {
		t.Error(diff)
	}
}

func TestARehearsalLeavesNoTrace(t *testing.T) {
	t.Parallel()
	b, err := Start(t.Context(), options(t))
	if err != nil {
		t.Fatal(err)
	}
	defer b.Close()
	first := <-b.spares
	rehearsed := <-first
	if b.busy(); rehearsed == nil {
		t.Fatal("the rehearsal failed")
	}
	app := pages{"/": `<button style="outline:0">A</button><script>document.write(history.length, innerWidth, document.referrer)</script>`}
	site := routes("/")
	site.Pictures = t.TempDir()
	cold := measure(t, app, site)
	first <- rehearsed
	b.spares <- first
	for range mostSpares {
		if diff := cmp.Diff(cold, measureWith(t, b, app, site)); diff != "" {
			t.Error(diff)
		}
		if rehearsed.life.Err() != nil {
			return
		}
	}
	t.Error("the rehearsed tab was never used")
}

func TestLoginAndSteps(t *testing.T) {
	t.Parallel()
	shop := pages{
		"/login": `<form action="/enter"><input name="email" id="email" value="old"><select name="as"><option>guest<option>member</select><button>In</button></form>`,
		"/help":  `<form action="/missing"><input name="q" value="old" aria-label="Query"><button>Go</button></form>`,
		"/cart": `<p id="n"></p><button id="add" onclick="confirm('Sure?') && (localStorage.n = 1, draw())">Add</button>
			<script>(draw = () => n.textContent = localStorage.n ? "One item" : "Empty")()</script>`,
	}
	app := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, err := r.Cookie("user")
		switch {
		case r.URL.RequestURI() == "/enter?email=a%40example.com&as=member":
			time.Sleep(200 * time.Millisecond) // the next route must wait for the form's answer
			http.SetCookie(w, &http.Cookie{Name: "user", Value: "a"})
			http.Redirect(w, r, "/cart", http.StatusFound)
		case r.URL.RequestURI() == "/missing?q=":
			http.Error(w, "Gone", http.StatusGone)
		case err != nil && r.URL.Path != "/login":
			http.Redirect(w, r, "/login", http.StatusFound)
		default:
			shop.ServeHTTP(w, r)
		}
	})
	site := Site{Web: config.Web{
		Login: []config.Step{{Goto: "/login"}, {Fill: "#email", With: "a@example.com"}, {Fill: "select", With: "member"}, {Click: "button"}},
		Routes: []config.Route{
			{Path: "/cart", Steps: []config.Step{{Click: "#add"}}, Expect: "One item"},
			{Path: "/cart", Expect: "Empty"},
			{Path: "/help", Steps: []config.Step{{Fill: "input", With: ""}, {Click: "button"}}},
			{Path: "/cart", Steps: []config.Step{{Click: "#add["}}},
		},
	}}
	m := measure(t, app, site)
	expect(t, m, run.GateRoute, "/cart (click #add)", run.Pass, "")
	expect(t, m, run.GateRoute, "/cart", run.Pass, "")
	expect(t, m, run.GateRoute, "/help", run.Fail, "The steps led to an error. The server answered 410 Gone.")
	expect(t, m, run.GateRoute, "/cart (click #add[)", run.Fail, "Step 1 (click #add[) failed. That is not a valid CSS selector.")

	site.Web.Login = []config.Step{{Goto: "/login"}, {Fill: "[", With: "hunter2"}}
	m = measure(t, app, site)
	expect(t, m, run.GateRoute, "/cart", run.Fail, "Could not log in. Step 2 (fill [) failed.")
	if strings.Contains(fmt.Sprint(m), "hunter2") {
		t.Error("the measurement holds the password")
	}
}

func TestABadPageCostsOnlyItsOwnView(t *testing.T) {
	t.Parallel()
	b, err := Start(t.Context(), options(t))
	if err != nil {
		t.Fatal(err)
	}
	defer b.Close()
	app := http.NewServeMux()
	app.HandleFunc("/silent", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	app.HandleFunc("/crash-me", func(_ http.ResponseWriter, r *http.Request) {
		// The request can get here before we hear which tab sent it.
		for ; r.Context().Err() == nil; time.Sleep(20 * time.Millisecond) {
			for _, each := range b.tabs.Range {
				tab := each.(*tab)
				if _, awaited := tab.traffic.sofar(); strings.HasSuffix(awaited, "/crash-me") {
					_ = proto.PageCrash{}.Call(tab.session(tab.life))
					return
				}
			}
		}
	})
	app.Handle("/", pages{
		"/hangs":    `A<script>for (;;);</script>`,
		"/restless": `<p id="p"></p><script>(function tick(now) { p.textContent = now; requestAnimationFrame(tick) })()</script>`,
		"/dialog":   `B<script>alert("Hello")</script>`,
		"/crashes":  `C<script>setTimeout(() => fetch("/crash-me"), 500)</script>`,
		"/nags":     `E<script>for (;;) alert("Again")</script>`,
		"/sound":    `D`,
	})
	bad := map[string]string{"/hangs": "hangs", "/restless": "never settled", "/dialog": `dialog ("Hello")`, "/crashes": "crashed", "/silent": "did not answer"}
	bad["/nags"] = "dialogs without end"
	site := routes("/hangs", "/nags", "/restless", "/silent", "/dialog", "/crashes", "/sound")
	site.Patience = 8 * time.Second
	m := measureWith(t, b, app, site)
	for _, gate := range run.BrowserGates {
		for route, words := range bad {
			expect(t, m, gate, route, run.Unverified, words)
		}
		expect(t, m, gate, "/sound", run.Pass, "")
	}
}

func TestCancellingOrLosingTheBrowserIsAnError(t *testing.T) {
	t.Parallel()
	b, err := Start(t.Context(), options(t))
	if err != nil {
		t.Fatal(err)
	}
	defer b.Close()
	ctx, cancel := context.WithCancel(t.Context())
	for _, interrupt := range []func(){cancel, b.Close} {
		server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { interrupt() }))
		site := routes("/")
		site.URL, site.Pictures, site.Web.Viewports = server.URL, t.TempDir(), config.DefaultViewports[:1]
		if m, err := b.Measure(ctx, site); err == nil {
			t.Errorf("got %v, want an error", m)
		}
		server.Close()
		ctx = t.Context()
	}
}

func TestFindSeesThroughALauncher(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for name, text := range map[string]string{"bin/chromium": "#!/bin/sh", "lib/chromium/chromium": "\x7fELF", "bin/lonely": "#!/bin/sh"} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	if path, err := Find(filepath.Join(dir, "bin/chromium")); err != nil || !strings.HasSuffix(path, "/lib/chromium/chromium") {
		t.Errorf("got %q, %v", path, err)
	}
	if _, err := Find(filepath.Join(dir, "bin/lonely")); err == nil || !strings.Contains(err.Error(), "only a launcher") {
		t.Errorf("got %v", err)
	}
}

func TestStatic(t *testing.T) {
	t.Parallel()
	dir, outside := t.TempDir(), filepath.Join(t.TempDir(), "secret")
	if err := os.Mkdir(filepath.Join(dir, "docs"), 0o755); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"index.html", "about.html", "docs/index.html", ".env"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(name), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	root, err := os.OpenRoot(dir)
	if err != nil || os.WriteFile(outside, nil, 0o644) != nil || os.Symlink(outside, filepath.Join(dir, "link.txt")) != nil {
		t.Fatal("could not set the folder up", err)
	}
	defer root.Close()
	for _, c := range [][3]string{
		{"/", "navigate", "index.html"}, {"/index.html", "navigate", "index.html"}, {"/about", "navigate", "about.html"},
		{"/docs/", "navigate", "docs/index.html"}, {"/docs", "navigate", "302"}, {"/v1.2/any", "navigate", "index.html"},
		{"/app.js", "no-cors", "404"}, {"/api/items", "cors", "404"}, {"/link.txt", "cors", "404"}, {"/.env", "cors", "404"},
	} {
		r, w := httptest.NewRequestWithContext(t.Context(), http.MethodGet, c[0], nil), httptest.NewRecorder()
		r.Header.Set("Sec-Fetch-Mode", c[1])
		Static(root).ServeHTTP(w, r)
		body, _ := io.ReadAll(w.Body)
		if got := []string{fmt.Sprint(w.Code), string(body)}; !slices.Contains(got, c[2]) {
			t.Errorf("%s gave %q, want %s", c[0], got, c[2])
		}
	}
}
