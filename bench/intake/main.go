// Intake measures how fast `gauntlet serve` takes webhooks, beside Probot on the same deliveries.
//
//	go run ./bench/intake [-time 10s] [-connections 32]
//
// The sender shares the machine with the server, so the CPU time that a
// delivery costs the server is the steadier figure. It needs Linux, node and npm.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"runtime"
	"text/tabwriter"
	"time"
)

func main() {
	length := flag.Duration("time", 10*time.Second, "how long each trial lasts")
	connections := flag.Int("connections", 32, "how many deliveries are in flight")
	flag.Parse()
	log.SetFlags(0)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := compare(ctx, *length, *connections)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func compare(ctx context.Context, length time.Duration, connections int) error {
	lab, err := newLab(ctx)
	if err != nil {
		return err
	}
	defer lab.close()

	trials := []struct {
		server, events string
		start          func(context.Context) (*server, error)
		kind           kind
	}{
		{"Probot " + probotVersion, "no work", lab.probot, idle},
		{"Gauntlet", "no work", lab.gauntlet, idle},
		{"Gauntlet", "stored, SQLite", lab.gauntlet, command},
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "Server\tEvents\tPer second\tp99\tCPU each\tPeak memory")
	var results []result
	for _, t := range trials {
		log.Printf("Sending %s events that are: %s", t.server, t.events)
		s, err := t.start(ctx)
		if err != nil {
			return err
		}
		r, err := s.measure(ctx, t.kind, length, connections)
		if err != nil {
			return fmt.Errorf("%s: %w", t.server, err)
		}
		results = append(results, r)
		fmt.Fprintf(table, "%s\t%s\t%.0f\t%.1f ms\t%d µs\t%d MB\n", t.server, t.events, r.rate, r.p99.Seconds()*1e3, r.cpu.Microseconds(), r.megabytes)
	}
	fmt.Printf("\n%d kB deliveries, %d connections, %s each, %d cores shared with the sender\n\n", deliverySize/1000, connections, length, runtime.NumCPU())
	if err := table.Flush(); err != nil {
		return err
	}

	probot, ignored, stored := results[0], results[1], results[2]
	verdict := map[bool]string{true: "met   ", false: "MISSED"}
	fmt.Println()
	fmt.Println(verdict[ignored.rate >= probot.rate], "Events that need no work are answered at least as fast as by Probot")
	fmt.Println(verdict[stored.rate >= 1000 && stored.p99 < 100*time.Millisecond], "1,000 a second are stored, with p99 under 100 ms")
	fmt.Println(verdict[max(ignored.megabytes, stored.megabytes) < 100], "Memory stays under 100 MB")
	return nil
}
