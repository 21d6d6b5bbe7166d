// Command tokens plays the demo's first round through the real App and Claude Code, and
// compares the text sent to the model with what the same calls send from the stock CLI.
//
// The model is scripted, so these are the bytes that Gauntlet controls. How many
// turns a real model takes, and so what a real round costs, is not measured.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"text/tabwriter"

	"gauntlet/internal/run"
	"gauntlet/internal/sandbox"
	"gauntlet/internal/testbed/hub"
	"gauntlet/internal/testbed/model"
	"gauntlet/internal/testbed/sample"
	"gauntlet/internal/testbed/stage"
)

func main() {
	sandbox.Main()
	if err := bench(); err != nil {
		log.Fatal(err)
	}
}

func bench() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	requests, err := playRound(ctx)
	if err != nil {
		return err
	}
	tallies, err := compare(ctx, requests)
	if err != nil {
		return err
	}
	return show(os.Stdout, tallies)
}

func playRound(ctx context.Context) ([]model.Request, error) {
	s, err := stage.Start(ctx, stage.Options{Script: sample.Script, Say: func(message string) { log.Print(message) }})
	if err != nil {
		return nil, err
	}
	defer s.Close()
	pr := s.OpenSample(sample.Base())
	pr.Label(hub.Writer, "gauntlet")
	_, err = s.AwaitRound(ctx, pr, 1)
	return s.Model.Requests(), err
}

func show(out io.Writer, tallies map[run.Role]tally) error {
	fmt.Fprint(out, "Bytes of text sent to a scripted model in the demo's first round, pictures aside\n\n")
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "role\tcalls\trequests\tGauntlet\tstock CLI\tshare of stock\tin a repeated prefix\t")
	for _, role := range append(run.Roles, all) {
		if t := tallies[role]; t.calls > 0 {
			fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%d%%\t%d%%\t\n", role, t.calls, t.requests, t.ours, t.stock, 100*t.ours/t.stock, 100*t.repeated/t.ours)
		}
	}
	return table.Flush()
}
