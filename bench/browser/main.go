// Command browser times `gauntlet measure` beside Playwright with axe-core, and
// then on more routes and larger pages. Run it from the repository's root, after `npm ci`.
//
// Every row is a whole process, the browser's start included, on the same browser.
package main

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"gauntlet/internal/browser"
	"gauntlet/internal/run"
	"gauntlet/internal/testbed"
)

//go:embed app.html
var app []byte

var sixRoutes = []string{"/", "/book", "/tools", "/status", "/form", "/note/1"}

// A row is one command to time.
type row struct {
	name  string
	views int
	argv  []string
	// faults is how many gates Gauntlet must fail, so that speed cannot come from seeing less.
	faults int
	times  []time.Duration
	peakMB int
}

func main() {
	runs := flag.Int("runs", 3, "how often to run each row of the comparison; the median is shown")
	scale := flag.Bool("scale", true, "also time 60 routes and large pages, once each")
	flag.Parse()
	log.SetFlags(0)
	if err := bench(context.Background(), max(*runs, 1), *scale); err != nil {
		log.Fatal(err)
	}
}

func bench(ctx context.Context, runs int, withScale bool) error {
	chromium, err := browser.Find(os.Getenv("GAUNTLET_BROWSER"))
	if err != nil {
		return err
	}
	cache, err := testbed.CacheDir()
	if err != nil {
		return err
	}
	out, err := os.MkdirTemp("", "gauntlet-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(out)
	gauntlet := filepath.Join(out, "gauntlet")
	if said, err := exec.CommandContext(ctx, "go", "build", "-o", gauntlet, ".").CombinedOutput(); err != nil {
		return fmt.Errorf("building gauntlet: %w\n%s", err, said)
	}
	server := httptest.NewServer(http.HandlerFunc(serve))
	defer server.Close()

	ours := func(name string, faults int, routes ...string) *row {
		argv := []string{gauntlet, "measure", server.URL, "--json", "--out", out}
		for _, route := range routes {
			argv = append(argv, "--route", route)
		}
		return &row{name: name, views: 3 * len(routes), argv: argv, faults: faults}
	}
	theirs := func(name, style string) *row {
		argv := []string{"node", "bench/browser/playwright.mjs", style, chromium, out}
		for _, route := range sixRoutes {
			argv = append(argv, server.URL+route)
		}
		return &row{name: name, views: 3 * len(sixRoutes), argv: argv}
	}
	sixty := slices.Clone(sixRoutes)
	for len(sixty) < 60 {
		sixty = append(sixty, fmt.Sprint("/note/", len(sixty)))
	}
	peers := []*row{ours("Gauntlet, nine gates", 5, sixRoutes...), theirs("Playwright + axe, tuned", "tuned"), theirs("Playwright + axe, as documented", "documented")}
	scale := []*row{ours("Gauntlet, 60 routes", 5, sixty...), ours("Gauntlet, 2,000 elements", 0, "/large/2000"), ours("Gauntlet, 20,000 elements", 0, "/large/20000")}
	if !withScale {
		scale = nil
	}

	env := append(os.Environ(), "GAUNTLET_CACHE_DIR="+cache)
	log.Print("Timing the browser gates takes about a minute.")
	// Both programs run once to warm caches. Then the rows take turns, so that other load falls on all alike.
	warm := peers[:2]
	for _, r := range slices.Concat(warm, slices.Repeat(peers, runs), scale) {
		if err := r.run(ctx, env); err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
	}
	for _, r := range warm {
		r.times = r.times[1:]
	}
	fmt.Printf("Browser gates: %s for every row, %d cores, three viewports. Median of %d runs; one run for rows with no ratio.\n\n", chromium, runtime.NumCPU(), runs)
	return table(peers, scale)
}

func serve(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/notes.json" {
		fmt.Fprint(w, `["Herons fish at dawn.", "The ford is low in August.", "Two otters, by the weir."]`)
		return
	}
	_, _ = w.Write(app)
}

func (r *row) run(ctx context.Context, env []string) error {
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(ctx, r.argv[0], r.argv[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr = env, &stdout, &stderr
	took, peakMB, err := testbed.Timed(cmd)
	r.times, r.peakMB = append(r.times, took), max(r.peakMB, peakMB)
	if r.argv[0] != "node" && stdout.Len() > 0 { // Gauntlet exits 1 on the faults that it is meant to find
		err = r.check(stdout.String())
	}
	if err != nil {
		return fmt.Errorf("%w\n%s", err, stderr.String())
	}
	return nil
}

func (r *row) check(output string) error {
	var m run.Measurement
	if err := json.Unmarshal([]byte(output), &m); err != nil {
		return err
	}
	failed := map[string]bool{}
	for _, c := range m.Checks {
		if c.Status == run.Unverified {
			return errors.New(c.Gate + " is unverified: " + c.Reason)
		}
		if c.Status == run.Fail {
			failed[c.Gate] = true
		}
	}
	if len(m.Checks) != r.views*len(run.BrowserGates) || len(failed) != r.faults {
		return fmt.Errorf("%d checks ran and %v failed; want %d views and %d failing gates", len(m.Checks), failed, r.views, r.faults)
	}
	return nil
}

func (r *row) median() time.Duration { return slices.Sorted(slices.Values(r.times))[len(r.times)/2] }

func table(peers, scale []*row) error {
	w := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	fmt.Fprintln(w, "\tviews\tseconds\tms a view\tagainst Gauntlet\tpeak MB, browser aside")
	for i, r := range slices.Concat(peers, scale) {
		ratio := ""
		if i < len(peers) {
			ratio = fmt.Sprintf("%.1fx", r.median().Seconds()/peers[0].median().Seconds())
		}
		fmt.Fprintf(w, "%s\t%d\t%.2f\t%d\t%s\t%d\n", r.name, r.views, r.median().Seconds(), r.median().Milliseconds()/int64(r.views), cmp.Or(ratio, "-"), r.peakMB)
	}
	return w.Flush()
}
