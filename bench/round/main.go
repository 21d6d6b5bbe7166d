// Command round measures what Gauntlet itself adds to a round: beside its agents'
// own time, beside the same work done with Playwright, as repositories grow, and
// through each door. Run it from the repository's root, after `npm ci`.
//
// Its agents are scripts, so it says nothing of how long a model takes.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"runtime"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"gauntlet/internal/testbed"
	"gauntlet/internal/testbed/stage"
)

// A lab is where the benchmarks run.
type lab struct {
	binary, cache, dir string
	runs               int
	table              *tabwriter.Writer
}

func main() {
	runs := flag.Int("runs", 3, "how often to run each timed row; the median is shown")
	flag.Parse()
	l := &lab{
		binary: must(stage.Build()), cache: must(testbed.CacheDir()), dir: must(os.MkdirTemp("", "gauntlet-bench-")),
		runs: max(*runs, 1), table: tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0),
	}
	defer os.RemoveAll(l.dir)
	fmt.Printf("Rounds with scripted agents, on %d cores.\n", runtime.NumCPU())
	for _, part := range []struct {
		name string
		run  func()
	}{{"chain", l.chain}, {"serial", l.serial}, {"growth", l.growth}, {"doors", l.doors}} {
		if flag.NArg() == 0 || slices.Contains(flag.Args(), part.name) {
			fmt.Println()
			part.run()
			check(l.table.Flush())
		}
	}
}

func (l *lab) row(cells ...any) {
	var texts []string
	for _, cell := range cells {
		if d, ok := cell.(time.Duration); ok {
			cell = fmt.Sprintf("%.2f s", d.Seconds())
		}
		texts = append(texts, fmt.Sprint(cell))
	}
	fmt.Fprintln(l.table, strings.Join(texts, "\t"))
}

func ratio(a, b time.Duration) string { return fmt.Sprintf("%.2fx", a.Seconds()/b.Seconds()) }

func (l *lab) median(measure func() time.Duration) time.Duration {
	times := make([]time.Duration, l.runs)
	for i := range times {
		times[i] = measure()
	}
	slices.Sort(times)
	return times[len(times)/2]
}

// A benchmark that cannot run has no figure to give.
func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}
