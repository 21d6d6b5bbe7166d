package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"strings"
	"time"

	"gauntlet/internal/config"
	"gauntlet/internal/git"
	"gauntlet/internal/run"
	"gauntlet/internal/testbed"
	"gauntlet/internal/testbed/puppet"
	"gauntlet/internal/testbed/sample"
)

// A project is a branch to finish, and the pieces that finish it.
type project struct {
	base, change map[string]string
	// pieces maps each piece's one file to the command that mends it.
	pieces [][2]string
}

// library is a project with no UI: files in folders of a hundred, a change of lines lines, and dependencies made by set-up.
func library(files, dependencies, lines, pieces int) project {
	settings := fmt.Sprintf("build: test -d src\ngates: {tests: sh check.sh}\nbrief: {brand: [brand.md]}\npieces: %d\n", pieces)
	if dependencies > 0 {
		settings += fmt.Sprintf("setup: for d in $(seq %d); do mkdir -p node_modules/$d; for f in $(seq 100); do echo $d $f >node_modules/$d/$f.js; done; done\n", dependencies/100)
	}
	p := project{change: map[string]string{}, base: map[string]string{
		config.Path: settings + puppet.Config, "brand.md": "Every file is finished.\n", "check.sh": "grep -q module src/0/0.js\n", ".gitignore": "node_modules\n",
	}}
	for i := range files {
		p.base[fmt.Sprintf("src/%d/%d.js", i/100, i%100)] = fmt.Sprintf("// module %d\n", i) + strings.Repeat("export const answer = 42;\n", 40)
	}
	for i := range max(lines/100, 1) {
		p.change[fmt.Sprintf("src/new/%d.js", i)] = strings.Repeat(fmt.Sprintf("export const n = %d;\n", i), min(lines, 100))
	}
	for i := range pieces {
		file := fmt.Sprintf("src/0/%d.js", i)
		p.pieces = append(p.pieces, [2]string{file, "echo // finished >>" + file})
	}
	return p
}

// recipeBook is the sample app, with all three of its faults mended at the first try.
func recipeBook() project {
	p := project{base: sample.Base(), change: sample.Changes(), pieces: [][2]string{
		{"src/router.js", "sed -i s/pantyr/pantry/ src/router.js"},
		{"src/styles/steam.css", "echo '@media (prefers-reduced-motion: reduce) { .pot .steam { animation: none; } }' >>src/styles/steam.css"},
		{"src/styles/book.css", "sed -i '/height: 176px/d; s/min-height: 29px/min-height: var(--tap)/' src/styles/book.css"},
	}}
	p.base[config.Path] += puppet.Config
	return p
}

// play is agents that take the given time to finish p.
func (p project) play(think time.Duration) func(context.Context, puppet.Request) puppet.Act {
	return func(_ context.Context, r puppet.Request) puppet.Act {
		time.Sleep(think)
		var pieces []puppet.JSON
		for i, piece := range p.pieces {
			id := fmt.Sprint("p", i)
			if r.Role == "builder" && r.Piece == id {
				return puppet.Act{Shell: piece[1], Answer: puppet.JSON{"outcome": "changed"}}
			}
			pieces = append(pieces, puppet.JSON{"id": id, "title": "Finish " + piece[0], "paths": piece[:1],
				"criteria": []puppet.JSON{{"text": piece[0] + " is finished.", "method": "source"}}})
		}
		switch r.Role {
		case "lead":
			return puppet.Act{Answer: puppet.JSON{"bar": "Every file is finished.", "pieces": pieces}}
		case "judge":
			return puppet.Act{Answer: puppet.JSON{"winner": "tie"}}
		}
		return puppet.Act{Answer: r.Pass()}
	}
}

// A checkout is a project on disk, with its agents waiting.
type checkout struct {
	*lab
	repo   *git.Repo
	agents *puppet.Server
	head   string
}

func (l *lab) checkout(p project, play func(context.Context, puppet.Request) puppet.Act) *checkout {
	ctx := context.Background()
	c := &checkout{lab: l, repo: &git.Repo{Dir: must(os.MkdirTemp(l.dir, ""))}, agents: puppet.New(play)}
	c.git("init", "--quiet", "--initial-branch=feature")
	commit := func(parent string, texts map[string]string) string {
		files := map[string][]byte{}
		for path, text := range texts {
			files[path] = []byte(text)
		}
		return must(c.repo.Write(ctx, git.Draft{Parent: parent, Files: files, Message: "Add the files"}))[0]
	}
	base := commit("", p.base)
	c.git("branch", "main", base)
	c.head = commit(base, p.change)
	c.git("reset", "--quiet", "--hard", c.head)
	return c
}

func (c *checkout) git(args ...string) string { return must(c.repo.Run(context.Background(), args...)) }

// forget puts the checkout back as it was before any run. Gauntlet's cache stays warm.
func (c *checkout) forget() {
	c.git("reset", "--quiet", "--hard", c.head)
	for ref := range strings.FieldsSeq(c.git("for-each-ref", "--format=%(refname)", "refs/gauntlet", "refs/heads/gauntlet")) {
		c.git("update-ref", "-d", ref)
	}
}

func (l *lab) env(agents *puppet.Server) []string {
	return []string{"PATH=" + os.Getenv("PATH"), "HOME=" + l.dir, "GAUNTLET_CACHE_DIR=" + l.cache, "GAUNTLET_BROWSER=" + os.Getenv("GAUNTLET_BROWSER"),
		"ANTHROPIC_API_KEY=" + puppet.Key, "ANTHROPIC_BASE_URL=" + agents.URL}
}

// gauntlet runs a command, which must leave the run in the state want, unless that is "".
func (c *checkout) gauntlet(want run.State, args ...string) (time.Duration, int) {
	var out, said strings.Builder
	cmd := exec.Command(c.binary, append(args, "--json")...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = c.repo.Dir, c.env(c.agents), &out, &said
	took, peak, err := testbed.Timed(cmd)
	var result struct{ State run.State }
	if err != nil || want != "" && (json.Unmarshal([]byte(out.String()), &result) != nil || result.State != want) {
		log.Panicf("gauntlet %v: %v, and the run is not %s:\n%s%s", args, err, want, said.String(), out.String())
	}
	return took, peak
}

// round times a whole run that wins in one round.
func (c *checkout) round() time.Duration {
	c.forget()
	took, _ := c.gauntlet(run.Won, "run")
	return took
}
