package main

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"gauntlet/internal/browser"
	"gauntlet/internal/run"
)

// chain compares a round with its longest chain of agents: lead, builder, critic, and the critic of the whole.
func (l *lab) chain() {
	const think, links = 3 * time.Second, 4
	l.row("Three pieces, agents of 3 s", "round", "chain", "ratio")
	for _, tt := range []struct {
		name string
		project
	}{{"no UI, 100 files", library(100, 0, 100, 3)}, {"the sample app, 9 views", recipeBook()}} {
		c := l.checkout(tt.project, tt.play(think))
		took := l.median(c.round)
		l.row(tt.name, took, think*links, ratio(took, think*links))
	}
}

// serial compares a round on the sample app with the same builds, tests and views done in turn with Playwright and axe.
func (l *lab) serial() {
	p := recipeBook()
	c := l.checkout(p, p.play(0))
	c.round() // to warm the cache
	ours := l.median(c.round)

	trees := []string{c.head, "main", "feature"}
	for i := range p.pieces {
		trees = append(trees, fmt.Sprint("gauntlet/feature/run1-r1-p", i))
	}
	theirs := l.median(func() time.Duration {
		began := time.Now()
		for _, tree := range trees {
			c.playwright(tree, tree != "main")
		}
		return time.Since(began)
	})
	l.row(fmt.Sprintf("The sample app, instant agents, %d trees", len(trees)), "time", "against Gauntlet")
	l.row("Gauntlet's whole round", ours, "-")
	l.row("Only the builds and views, in turn, with Playwright and axe", theirs, ratio(theirs, ours))
}

func (c *checkout) playwright(tree string, test bool) {
	dir := must(os.MkdirTemp(c.dir, ""))
	c.git("clone", "--quiet", "--shared", "--no-checkout", ".", dir)
	do := func(in string, argv ...string) {
		cmd := exec.CommandContext(context.Background(), argv[0], argv[1:]...)
		cmd.Dir = in
		if out, err := cmd.CombinedOutput(); err != nil {
			log.Panicf("%v: %v\n%s", argv, err, out)
		}
	}
	do(dir, "git", "checkout", "--quiet", c.git("rev-parse", tree))
	do(dir, "node", "build.js")
	if test {
		do(dir, "node", "--test")
	}
	root := must(os.OpenRoot(filepath.Join(dir, "dist")))
	defer root.Close()
	site := httptest.NewServer(browser.Static(root))
	defer site.Close()
	do("", "node", "bench/browser/playwright.mjs", "documented", must(browser.Find(os.Getenv("GAUNTLET_BROWSER"))), dir, site.URL+"/", site.URL+"/book", site.URL+"/pantry")
}

// growth times one round with instant agents as each thing grows in turn. Nothing is cached but the tools.
func (l *lab) growth() {
	l.row("One round, instant agents", "to the report", "to the exit", "peak MB", "one git clone")
	for _, tt := range []struct {
		name                               string
		files, dependencies, lines, pieces int
	}{
		{"1,000 files", 1000, 0, 100, 3},
		{"10,000 files", 10_000, 0, 100, 3},
		{"1,000 files, 40,000 of dependencies", 1000, 40_000, 100, 3},
		{"1,000 files, 10 pieces", 1000, 0, 100, 10},
		{"1,000 files, a 20,000-line diff", 1000, 0, 20_000, 3},
		{"100,000 files", 100_000, 0, 100, 3},
	} {
		p := library(tt.files, tt.dependencies, tt.lines, tt.pieces)
		c := l.checkout(p, p.play(0))
		began := time.Now()
		c.git("clone", "--quiet", "--shared", ".", must(os.MkdirTemp(l.dir, "")))
		clone := time.Since(began) // what this disk charges for one copy of the files
		began = time.Now()
		took, peak := c.gauntlet(run.Won, "run")
		record := must(os.Stat(filepath.Join(c.repo.Dir, ".git", "refs", "gauntlet", "branch", "feature"))) // last moved as the lock is released
		l.row(tt.name, record.ModTime().Sub(began), took, peak, clone)
	}
}
