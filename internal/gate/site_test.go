//go:build linux

package gate

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gauntlet/internal/run"
)

const pageStart = `<!doctype html><html lang="en"><meta name="viewport" content="width=device-width"><link rel="icon" href="data:,"><title>Notes</title>`

func TestAStaticSiteIsSeenAsItWasBuilt(t *testing.T) {
	p := newProject(t, `
build: mkdir out && cp index.html out && ln -s out dist
gates: {tests: rm -r out}
web: {static: dist, viewports: [375x812], routes: [{path: /, expect: Notes}]}
`, "index.html", pageStart+`<h1>Notes</h1><p id="faint" style="color:#ddd">Hard to read</p>`)
	result := p.measure(Options{})
	if unmet := result.Unmet(); len(unmet) != 1 || unmet[0].Gate != run.GateContrast || len(result.Checks) != 2+len(run.BrowserGates) {
		t.Errorf("unmet: %+v", unmet)
	}
	if len(result.Faults) != 1 || !strings.Contains(result.Faults[0].Selector, "faint") || len(result.Shots) != 1 {
		t.Fatalf("faults %+v, shots %+v", result.Faults, result.Shots)
	}
	if _, err := os.Stat(filepath.Join(p.pictures, string(result.Shots[0].Picture))); err != nil {
		t.Error(err)
	}
}

func TestAnAppIsServedWithServicesThatThePageCannotReach(t *testing.T) {
	p := newProject(t, `
services: [{start: node db.js, port: 5432}]
build: "true"
gates: {tests: curl -f localhost:5432}
web:
  start: node app.js &
  port: 3000
  viewports: [375x812]
  routes: [{path: /, expect: Tomatoes and no database}, /broken]
`,
		"db.js", `require("http").createServer((_, res) => res.end("Tomatoes")).listen(5432)`,
		"app.js", `require("fs").writeFileSync("app.pid", "")
require("http").createServer(async (req, res) => {
	if (req.url == "/broken") console.error("no such table")
	res.writeHead({"/": 200, "/broken": 500}[req.url] ?? 404, {"content-type": "text/html"})
	res.end('`+pageStart+`<h1>' + await (await fetch("http://localhost:5432")).text() + '</h1><script>' +
		'fetch("http://localhost:5432", {mode: "no-cors"}).catch(() => document.querySelector("h1").append(" and no database"))</script>')
}).listen(3000)`)
	result := p.measure(Options{Baseline: true})
	routes := result.Only(run.GateRoute, "").Checks
	if len(routes) != 2 || routes[0].Status != run.Pass || routes[1].Status != run.Fail || result.Checks[1].Status != run.Pass {
		t.Errorf("got %+v\n%+v", result.Checks, result.Faults)
	}
	if !slices.ContainsFunc(result.Checks, func(c run.Check) bool { return strings.Contains(c.Log, "no such table") }) {
		t.Error("no check carries the app's log")
	}
	if !slices.Equal(result.Leftovers, []string{"app.pid"}) {
		t.Errorf("leftovers are %q", result.Leftovers)
	}
}

func TestAnAppThatIsNotServedFailsItsRoutes(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		web         string
		wait        time.Duration
		reason, log string
	}{
		"exits":         {"start: echo no config; exit 1, port: 3000", time.Minute, "it ended (exit 1) before listening on port 3000", "no config"},
		"never listens": {"start: sleep 600, port: 3000", time.Millisecond, "nothing listened on port 3000", ""},
		"no folder":     {"static: dist", 0, "the build made no folder dist", ""},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, "build: 'true'\ngates: {tests: exit 1}\nweb: {viewports: [375x812], "+c.web+"}")
			p.appWait = c.wait
			checks := p.measure(Options{Only: run.BrowserGates}).Checks
			if route := checks[1]; route.Gate != run.GateRoute || route.Status != run.Fail || !strings.Contains(route.Reason, c.reason) || route.Log != c.log {
				t.Errorf("got %+v", route)
			}
			if len(checks) != 1+len(run.BrowserGates) || checks[2].Status != run.Unverified {
				t.Errorf("got %+v", checks)
			}
		})
	}
}

func TestABrowserStartedAheadIsUsedUnlessItHasDied(t *testing.T) {
	p := newProject(t, "build: 'true'\nweb: {static: site, viewports: [375x812]}", "site/index.html", pageStart+"<h1>Notes</h1>")
	for _, dies := range []bool{false, true} {
		p.Prepare(t.Context(), p.setup)
		v := <-p.idle
		if <-v.started; dies {
			v.box.Stop()
		}
		p.idle <- v
		if m := p.measure(Options{}); !m.Passes() || (v.target.Load() == nil) != dies {
			t.Errorf("dies is %v, it was shown %v, and these are unmet: %+v", dies, v.target.Load(), m.Unmet())
		}
	}
}
