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
	runs := flag.Int("runs", 5, "how often to run each row; the median is shown")
	flag.Parse()
	log.SetFlags(0)
	if err := bench(context.Background(), max(*runs, 1)); err != nil {
		log.Fatal(err)
	}
}

func bench(ctx context.Context, runs int) error {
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

	env := append(os.Environ(), "GAUNTLET_CACHE_DIR="+cache)
	log.Print("Timing the browser gates takes a few minutes.")
	// The rows take turns, after one run each to warm caches, so that other load falls on all alike.
	for _, r := range slices.Concat(slices.Repeat(peers, runs+1), scale) {
		if err := r.run(ctx, env); err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
	}
	for _, r := range peers {
		r.times = r.times[1:]
	}
	fmt.Printf("Browser gates: %s for every row, %d cores, three viewports. Median of %d runs; one run for the last three.\n\n", chromium, runtime.NumCPU(), runs)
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
	began := time.Now()
	if err := cmd.Start(); err != nil {
		return err
	}
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	for {
		select {
		case <-time.After(50 * time.Millisecond):
			r.peakMB = max(r.peakMB, peakMB(cmd.Process.Pid))
		case err := <-ended:
			r.times = append(r.times, time.Since(began))
			if r.argv[0] != "node" {
				err = r.check(stdout.String())
			}
			if err != nil {
				return fmt.Errorf("%w\n%s", err, stderr.String())
			}
			return nil
		}
	}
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

// peakMB is the most memory that a process itself has held, or 0 where there is no /proc.
func peakMB(pid int) int {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	kB := 0
	_, _ = fmt.Sscan(rest, &kB)
	return kB >> 10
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
