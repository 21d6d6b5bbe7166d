// Demo plays the sample's story through the real `gauntlet serve`, with
// stand-ins for GitHub and the model, and fails unless it goes as told.
// Run it from the repository's root, as `make demo` does.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"gauntlet/internal/testbed/hub"
	"gauntlet/internal/testbed/sample"
	"gauntlet/internal/testbed/stage"
)

const (
	program = "bin/gauntlet"
	outDir  = "out/demo"
	notice  = "A demo. GitHub is a stand-in and the model is scripted, token counts and all; the measurements, pictures and commits are real."
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := demo(ctx, newNarrator(os.Stdout))
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "\nThe demo failed:", err)
		os.Exit(1)
	}
}

func demo(ctx context.Context, n *narrator) (err error) {
	binary, err := filepath.Abs(program)
	if err != nil {
		return err
	}
	if _, err := os.Stat(binary); err != nil {
		return fmt.Errorf("%s is missing: run `make demo` from the repository's root", program)
	}
	if err := os.RemoveAll(outDir); err != nil {
		return err
	}
	n.introduce()
	s, err := stage.Start(ctx, stage.Options{Binary: binary, Script: sample.Script, Say: n.aside})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()

	pr := s.OpenSample(sample.Base())
	played := play(ctx, s, pr, n)
	// What there is to see is saved whatever happened, as it shows what went wrong.
	if err := errors.Join(played, save(outDir, s, pr)); err != nil {
		return fmt.Errorf("%w\nThe pull request and the App's log are in %s", err, outDir)
	}
	n.conclude(outDir)
	return nil
}

func play(ctx context.Context, s *stage.Stage, pr *hub.Pull, n *narrator) error {
	n.act("A writer opens “%s”, and labels it %s.", sample.Title, typed.Render("gauntlet"))
	n.aside("It builds and its tests pass. It has three faults all the same.")
	pr.Label(hub.Writer, "gauntlet")
	r, err := n.follow(ctx, s, pr, 1)
	if err != nil {
		return err
	}
	if err := checkFirstRound(&r, pr); err != nil {
		return err
	}

	n.act("Nothing more is spent until a person asks. The writer comments %s.", typed.Render("/gauntlet continue"))
	pr.Comment(hub.Writer, "/gauntlet continue")
	if r, err = n.follow(ctx, s, pr, 2); err != nil {
		return err
	}
	if err := checkSecondRound(&r, pr); err != nil {
		return err
	}
	return playDebate(ctx, s, pr.Repo, n)
}

func save(dir string, s *stage.Stage, pr *hub.Pull) error {
	return errors.Join(
		hub.Page(dir, notice, pr.Repo.Issues()...),
		os.WriteFile(filepath.Join(dir, "pr.json"), pr.JSON(), 0o644),
		os.WriteFile(filepath.Join(dir, "serve.log"), []byte(s.Log()), 0o644),
	)
}
