package browser

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"gauntlet/internal/config"
	"gauntlet/internal/run"
	"gauntlet/internal/testbed"
	"gauntlet/internal/toolbox"
)

var shared struct {
	once    sync.Once
	browser *Browser
	err     error
}

func TestMain(m *testing.M) {
	code := m.Run()
	if shared.browser != nil {
		shared.browser.Close()
	}
	os.Exit(code)
}

func options(t *testing.T) Options {
	t.Helper()
	path, err := Find(os.Getenv("GAUNTLET_BROWSER"))
	if err != nil {
		t.Fatal(err)
	}
	axe, err := toolbox.Open(testbed.Cache(t)).Axe(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return Options{Path: path, Axe: axe}
}

// measure runs one browser for all tests, which also shows that measurements keep apart.
func measure(t *testing.T, app http.Handler, site Site) run.Measurement {
	t.Helper()
	o := options(t)
	shared.once.Do(func() { shared.browser, shared.err = Start(context.Background(), o) })
	if shared.err != nil {
		t.Fatal(shared.err)
	}
	return measureWith(t, shared.browser, app, site)
}

func measureWith(t *testing.T, b *Browser, app http.Handler, site Site) run.Measurement {
	t.Helper()
	server := httptest.NewServer(app)
	defer server.Close()
	site.URL = server.URL
	if site.Web.Viewports == nil {
		site.Web.Viewports = []config.Viewport{{Width: 640, Height: 480}}
	}
	m, err := b.Measure(t.Context(), site)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// pages serves HTML by path. The page "*" is for every other path.
type pages map[string]string

func (p pages) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, ok := p[r.URL.Path]
	if !ok {
		if body, ok = p["*"]; !ok {
			http.NotFound(w, r)
			return
		}
	}
	fmt.Fprint(w, `<!doctype html><html lang="en"><meta charset="utf-8"><title>Test</title><body>`+body)
}

func routes(paths ...string) (site Site) {
	for _, path := range paths {
		site.Web.Routes = append(site.Web.Routes, config.Route{Path: path})
	}
	return site
}

func check(t *testing.T, m run.Measurement, gate, route string) run.Check {
	t.Helper()
	i := slices.IndexFunc(m.Checks, func(c run.Check) bool { return c.Gate == gate && c.Route == route })
	if i < 0 {
		t.Fatalf("no %s check for %s", gate, route)
	}
	return m.Checks[i]
}

// expect checks a gate's status, and that its reason or its faults say something.
func expect(t *testing.T, m run.Measurement, gate, route string, status run.Status, words string) {
	t.Helper()
	c := check(t, m, gate, route)
	said := c.Reason
	for _, f := range m.Faults {
		if f.Gate == gate && f.Route == route {
			said += "\n" + f.Selector + ": " + f.Text
		}
	}
	if c.Status != status || !strings.Contains(said, words) {
		t.Errorf("%s on %s is %s, want %s with %q: %s", gate, route, c.Status, status, words, said)
	}
}
