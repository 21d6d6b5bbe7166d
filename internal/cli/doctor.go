package cli

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"gauntlet/internal/config"
	"gauntlet/internal/loop"
	"gauntlet/internal/report"
	"gauntlet/internal/run"
	"gauntlet/internal/starter"
)

func doctorCommand(env *Env) *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Check that a round could start here, and name each cure",
		Long: `Check the config and the brief as they are on disk, then git, the sandbox, the browser,
the agents and the branch. It installs the agents if need be, and spends no tokens.

Exits 0 if nothing would stop a round, and 2 if something would.`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(c *cobra.Command, _ []string) error {
			env.aside("Checking. The first time, this installs tools and can take a minute.")
			found := env.examine(c.Context())
			if err := c.Context().Err(); err != nil {
				return err
			}
			columns, _ := env.window(env.Out)
			if err := env.Print(found, found.text(columns)); err != nil || found.OK {
				return err
			}
			return ExitError
		},
	}
}

// A checkup is all that doctor found.
type checkup struct {
	OK     bool      `json:"ok"`
	Checks []symptom `json:"checks"`
}

// A symptom is the outcome of one check. The detail of a failure includes its cure.
type symptom struct {
	Name   string     `json:"name"`
	Status run.Status `json:"status"`
	Detail string     `json:"detail"`
}

// add notes a check, and reports whether it passed.
func (u *checkup) add(name, detail string, err error) bool {
	status := run.Pass
	if err != nil {
		u.OK, status, detail = false, run.Fail, err.Error()
	}
	u.Checks = append(u.Checks, symptom{name, status, report.Clean(detail)})
	return err == nil
}

// warn notes what is worth knowing, and no fault of the set-up.
func (u *checkup) warn(name, detail string) {
	u.Checks = append(u.Checks, symptom{name, run.Warn, report.Clean(detail)})
}

func (e *Env) examine(ctx context.Context) *checkup {
	u := &checkup{OK: true}
	var cfg *config.Config
	var target loop.Target
	c, err := e.checkout(ctx)
	if err == nil {
		cfg = u.examineFiles(ctx, c)
		target, err = c.target(ctx, run.Show, "")
	}
	if program := e.missingProgram(ctx, cfg); program != "" {
		u.warn("tools", program+" is not on PATH here. Install it, or a round on this machine cannot start.")
	}
	u.add("checkout", c.top, err)
	l, err := e.loop(target)
	if u.add("settings", "read from the environment", err) {
		for _, d := range l.Doctor(ctx, cfg) {
			u.add(d.Name, d.Detail, d.Err)
		}
	}
	return u
}

var firstProgram = regexp.MustCompile(`^(\w[\w.+-]*)(?:\s|$)`)

// missingProgram returns what a round would run first, if it is not installed. Set-up may install the rest.
func (e *Env) missingProgram(ctx context.Context, cfg *config.Config) string {
	if cfg == nil {
		return ""
	}
	m := firstProgram.FindStringSubmatch(cmp.Or(cfg.Setup, cfg.Build))
	if m == nil {
		return ""
	}
	lookUp := exec.CommandContext(ctx, "/bin/sh", "-c", `command -v "$0"`, m[1]) // The shell knows its own words too.
	if lookUp.Env = []string{"PATH=" + e.Getenv("PATH")}; lookUp.Run() == nil {
		return ""
	}
	return m[1]
}

// examineFiles checks what the repository says, and returns its configuration if that is sound.
func (u *checkup) examineFiles(ctx context.Context, c checkout) *config.Config {
	tree, err := c.worktree(ctx)
	if err != nil {
		u.add("config", "", err)
		return nil
	}
	defer tree.Close()
	cfg, err := tree.config()
	if !u.add("config", config.Path+", with "+english.Plural(len(cfg.Gates), "gate", ""), err) {
		return nil
	}
	brief, err := config.LoadBrief(cfg.Brief, tree.files, tree.read)
	u.add("brief", english.Plural(len(brief.Sections), "text file", "")+" and "+english.Plural(len(brief.References), "picture", ""), err)
	for _, sentence := range brief.Uninspected {
		u.warn("brief", sentence)
	}
	if changed, _ := c.git(ctx, slices.Concat([]string{"status", "--porcelain", "--ignored", "--", config.Path}, brief.Paths)...); changed != "" {
		u.warn("commit", "The config or the brief is not committed as it stands, and a round reads only what is.")
	}
	if tree.lacksAction() {
		u.warn("workflow", fmt.Sprintf("In %s, replace %s with the repository that holds your copy of Gauntlet.", tree.spelt(starter.WorkflowPath), starter.NoAction))
	}
	return &cfg
}

func (u *checkup) text(columns int) string {
	var rows [][]string
	failures := 0
	for _, s := range u.Checks {
		mark, name := tick(s.Status), s.Name
		if s.Status == run.Fail {
			failures++
		}
		for line := range strings.SplitSeq(strings.TrimSpace(s.Detail), "\n") {
			rows, mark, name = append(rows, []string{mark, name, inert(line)}), "", ""
		}
	}
	end := good.Render("Ready.") + " Your commands and keys are first tried by " + typed.Render("`gauntlet run`") + "."
	if !u.OK {
		end = bad.Render(english.Plural(failures, "thing", "")+" to put right") + " before a round can start."
	}
	return report.Blocks(aligned(rows, columns), end)
}
