// Trials kills and freezes the App at random, and then has three workers share a crowd of pull requests.
// It fails unless every pull request ends as an undisturbed one does.
package main

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"gauntlet/internal/testbed/chaos"
)

var (
	first    = flag.Uint64("seed", 1, "the first trial's seed; the rest count up from it")
	count    = flag.Uint64("count", 200, "how many trials to run")
	parallel = flag.Int("parallel", 5*runtime.NumCPU(), "how many trials to run at once")
	pulls    = flag.Int("pulls", 30, "how many pull requests the scale-out trial has; 0 skips it")
	lease    = flag.Duration("lease", 10*time.Second, "the lock's lease, and the watchdog's patience")
)

func main() {
	flag.Parse()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run() error {
	if *parallel < 1 || *pulls < 0 || flag.NArg() > 0 {
		return fmt.Errorf("-parallel must be 1 or more and -pulls 0 or more, and there are no arguments")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	lab, err := chaos.Open(ctx, *lease)
	if err != nil {
		return err
	}
	defer lab.Close()

	if failed := trials(ctx, lab); ctx.Err() != nil {
		return context.Cause(ctx)
	} else if len(failed) > 0 {
		return fmt.Errorf("%d of %d trials failed, with the seeds %v", len(failed), *count, failed)
	}
	if *pulls == 0 {
		return nil
	}
	began := time.Now()
	tally, err := lab.ScaleOut(ctx, *pulls, min(*pulls, 5))
	if err != nil {
		return fmt.Errorf("scaling out: %w\nTo repeat it: %s -count 0 -pulls %d", err, command, *pulls)
	}
	show(tally, fmt.Sprintf("Three workers, one of them killed, finished %d pull requests", *pulls), began)
	return nil
}

const command = "go run ./internal/testbed/chaos/trials"

func trials(ctx context.Context, lab *chaos.Lab) (failed []uint64) {
	var (
		mu     sync.Mutex
		group  errgroup.Group
		total  = chaos.Tally{}
		passed int
		began  = time.Now()
	)
	group.SetLimit(*parallel)
	for seed := *first; seed < *first+*count && ctx.Err() == nil; seed++ {
		group.Go(func() error {
			plan, began := chaos.NewPlan(seed), time.Now()
			tally, err := lab.Try(ctx, plan)
			mu.Lock()
			defer mu.Unlock()
			for heading, n := range tally {
				total[heading] += n
			}
			if err == nil {
				passed++
				fmt.Printf("ok   %4d %4.0fs  %s\n", seed, time.Since(began).Seconds(), plan)
			} else if ctx.Err() == nil {
				failed = append(failed, seed)
				fmt.Printf("FAIL %4d  %s\n%v\nTo repeat it: %s -seed %d -count 1 -pulls 0\n", seed, plan, err, command, seed)
			}
			return nil
		})
	}
	_ = group.Wait() // Failures are in failed.
	if *count > 0 {
		show(total, fmt.Sprintf("%d of %d trials ended as the undisturbed story does", passed, *count), began)
	}
	slices.Sort(failed)
	return failed
}

func show(tally chaos.Tally, title string, began time.Time) {
	fmt.Printf("\n%s, in %s.\n", title, time.Since(began).Round(time.Second))
	for _, heading := range slices.Sorted(maps.Keys(tally)) {
		if tally[heading] > 0 {
			fmt.Printf("%6d  %s\n", tally[heading], heading)
		}
	}
}
