package browser

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"gauntlet/internal/config"
	"gauntlet/internal/run"
)

func TestAMistypedRouteFails(t *testing.T) {
	t.Parallel()
	const same = "same screen as a path that cannot exist"
	for name, fallback := range map[string]string{
		"home": `<h1>Home</h1>`,
		"echo": `<p id="p"></p><script>p.textContent = "Nothing at " + location.pathname + ", " + new Date().toISOString()</script>`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := measure(t, pages{"/": "<h1>Home</h1>", "/book": "<h1>Book</h1>", "*": fallback}, routes("/", "/book", "/bok"))
			expect(t, m, run.GateRoute, "/", run.Pass, "")
			expect(t, m, run.GateRoute, "/book", run.Pass, "")
			expect(t, m, run.GateRoute, "/bok", run.Fail, same)
			expect(t, m, run.GateContrast, "/bok", run.Unverified, "did not show its screen")
		})
	}
	t.Run("fragment", func(t *testing.T) {
		t.Parallel()
		m := measure(t, pages{"/": `<p id="p"></p><script>p.textContent = location.hash == "#/book" ? "Book" : "Home"</script>`}, routes("/#/book", "/#/bok"))
		expect(t, m, run.GateRoute, "/#/book", run.Pass, "")
		expect(t, m, run.GateRoute, "/#/bok", run.Fail, same)
	})
}

func TestRoutesThatDoNotArrive(t *testing.T) {
	t.Parallel()
	app := http.NewServeMux()
	app.Handle("/", pages{
		"/login": `<input type="password" aria-label="Password">`, "/blank": `<div id="root"></div>`, "/soft": "<h1>404: Page not found</h1>",
		"/essay": "<h1>Why 404 pages matter</h1>", "/authors": "Authors", "/cart": "Your basket", "/dashboard": "Dashboard", "*": `<script>location.replace("/dashboard")</script>`,
	})
	app.Handle("/account", http.RedirectHandler("/login?next=account", http.StatusFound))
	app.Handle("/blog", http.RedirectHandler("/authors", http.StatusFound))
	app.Handle("/gone", http.NotFoundHandler())
	app.HandleFunc("/broken", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInternalServerError) })
	site := routes("/login", "/account", "/blank", "/soft", "/essay", "/gone", "/broken", "/dashboard", "/blog")
	site.Web.Routes = append(site.Web.Routes, config.Route{Path: "/cart", Expect: "Your cart"})
	m := measure(t, app, site)
	for route, words := range map[string]string{
		"/account": "redirects to a login at /login", "/blank": "blank", "/soft": "Page not found",
		"/gone": "404 Not Found", "/broken": "500 Internal Server Error", "/cart": `expected text "Your cart"`,
	} {
		expect(t, m, run.GateRoute, route, run.Fail, words)
	}
	for _, route := range []string{"/login", "/essay", "/dashboard", "/blog"} {
		expect(t, m, run.GateRoute, route, run.Pass, "")
	}
}

func TestAnEchoOfAnyPathIsTheSameScreen(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		around := rapid.StringMatching(`[G-Z.*(\[\\ é]{0,20}`)
		start, end := around.Draw(t, "start"), around.Draw(t, "end")
		path := rapid.StringMatching(`/[a-zA-Z/%.]{1,20}`).Draw(t, "path")
		impossible := start + "/" + nonsense + " " + end
		if !sameScreen(impossible, start+path+" "+end, path) {
			t.Fatal("the echo was taken for another screen")
		}
		if sameScreen(impossible, start+path+" "+end+"!", path) {
			t.Fatal("another screen was taken for the echo")
		}
	})
}

func TestErrors(t *testing.T) {
	t.Parallel()
	app := http.NewServeMux()
	app.Handle("/api/", http.NotFoundHandler())
	app.Handle("/", pages{
		"/thrown":   `A<script>null.name</script>`,
		"/rejected": `B<script>Promise.reject(new Error("no stock"))</script>`,
		"/request":  `C<script>fetch("/api/items/42?t=" + Date.now())</script>`,
		"/sound": `D<script>console.error("only logged"); Promise.reject(1).catch(() => {});
			const stop = new AbortController(); fetch("/sound", stop).catch(() => {}); stop.abort()</script>`,
	})
	m := measure(t, app, routes("/thrown", "/rejected", "/request", "/sound"))
	expect(t, m, run.GateErrors, "/thrown", run.Fail, "Uncaught TypeError: Cannot read properties of null")
	expect(t, m, run.GateErrors, "/rejected", run.Fail, "Uncaught (in promise) Error: no stock")
	expect(t, m, run.GateErrors, "/request", run.Fail, "GET /api/items/*: The request GET /api/items/42 answered 404.")
	expect(t, m, run.GateErrors, "/sound", run.Pass, "")
}

func TestABlockedRequestIsNotTheAppsFault(t *testing.T) {
	t.Parallel()
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set(blockedHeader, "1")
		w.WriteHeader(http.StatusForbidden)
	}))
	defer proxy.Close()
	o := options(t)
	o.Proxy = proxy.URL
	b, err := Start(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	defer b.Close()
	m := measureWith(t, b, pages{
		"/":       `A<img alt="" src="http://pictures.test/a.png"><script>fetch("https://api.test/")</script>`,
		"/script": `B<script src="http://cdn.test/lib.js"></script><script>lib()</script>`,
	}, routes("/", "/script"))
	expect(t, m, run.GateErrors, "/", run.Pass, "blocked by Gauntlet's network rules, not the app's fault: api.test, pictures.test")
	expect(t, m, run.GateErrors, "/script", run.Unverified, "lib is not defined")
}

func TestAnErrorKeepsItsIdentityAcrossBuilds(t *testing.T) {
	t.Parallel()
	for _, pair := range [][2]string{
		{"/assets/index-B3xk_9Qa.js", "/assets/index-zzTop0-1.js"},
		{"Uncaught TypeError: e.map is not a function", "Uncaught TypeError: Qt.map is not a function"},
		{"Uncaught Error: order 17 failed", "Uncaught Error: order 2041 failed"},
	} {
		if a, b := steady(pair[0]), steady(pair[1]); a != b || strings.Trim(a, "*") == "" {
			t.Errorf("%q and %q should be one fault", a, b)
		}
	}
	if steady("/api/cart") == steady("/api/card") {
		t.Error("two requests became one")
	}
}
