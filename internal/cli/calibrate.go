package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"gauntlet/internal/agent"
	"gauntlet/internal/calibrate"
	"gauntlet/internal/config"
	"gauntlet/internal/fence"
	"gauntlet/internal/git"
	"gauntlet/internal/meter"
	"gauntlet/internal/run"
	"gauntlet/internal/sandbox"
)

func calibrateCommand(env *Env) *cobra.Command {
	var yes, sourceOnly bool
	c := &cobra.Command{
		Use:   "calibrate",
		Short: "Find out whether your model is a good critic",
		Long: `Put a bundled set of planted faults and sound changes before this repository's critics
(Claude Code, if there is no config), and count what they catch, their false alarms,
and how often the judges' preference survives swapping the pictures.

It uses your own key, so it shows the expected spend and asks first.`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(c *cobra.Command, _ []string) error { return env.calibrate(c.Context(), yes, sourceOnly) },
	}
	c.Flags().BoolVarP(&yes, "yes", "y", false, "spend without asking")
	c.Flags().BoolVar(&sourceOnly, "source-only", false, "leave out the visual cases, which need a browser")
	return c
}

// overrun is how many times the expected spend a calibration may cost before it is stopped.
const overrun = 3

func (e *Env) calibrate(ctx context.Context, yes, sourceOnly bool) error {
	operator, err := config.FromEnv(e.Environ)
	if err != nil {
		return err
	}
	say := func(text string) { fmt.Fprintln(e.styled(e.Err), text) }
	machine := agent.Machine{Operator: operator, Say: e.aside}
	roles := []run.Role{run.Critic, run.Visual, run.Judge}
	if sourceOnly {
		roles = roles[:1]
	}
	cfg, scripts, err := e.critics(ctx, roles)
	if err != nil {
		return err
	}
	options := agent.Options{Tools: machine.Tools(), Config: cfg, Operator: operator}
	if err := agent.NewCrew(options).Ready(ctx, roles...); err != nil {
		return err
	}
	if options.Scratch, err = sandbox.NewDir(os.TempDir(), "gauntlet-calibrate-"); err != nil {
		return err
	}
	defer func() { _ = sandbox.Remove(options.Scratch) }()
	if options.Host, err = machine.Sandboxes(ctx, options.Scratch, git.Remote{}); err != nil {
		return err
	}
	defer options.Host.Close()

	trial, err := e.prepareTrial(ctx, options.Scratch, sourceOnly)
	if err != nil {
		return err
	}
	trial.Scripts = scripts
	estimate, err := trial.Estimate(ctx)
	if err != nil {
		return err
	}
	limit := machine.Allows(overrun * estimate.Tokens)
	say(fmt.Sprintf("%d cases take %d agent calls and about %s tokens, on your own key. It stops at %s.",
		estimate.Cases, estimate.Calls, humanize.Comma(estimate.Tokens/1000*1000), humanize.Comma(limit/1000*1000)))
	if !yes && !e.agrees(ctx, "Spend them?") {
		return &run.Refusal{Why: "Nothing was spent.", Cure: "Answer y, or pass --yes, to go ahead."}
	}

	options.Budget = machine.NewBudget(meter.Limits{Round: limit})
	score, failure := trial.Run(ctx, agent.NewCrew(options), func(o calibrate.Outcome) { say(outcomeMark(o) + " " + o.Name) })
	if len(score.Cases) == 0 {
		return failure
	}
	columns, _ := e.window(e.Out)
	return errors.Join(failure, e.Print(score, scoreText(score, columns)))
}

// critics returns the checkout's config, or the default one, and the scripts that roles run.
func (e *Env) critics(ctx context.Context, roles []run.Role) (config.Config, map[string][]byte, error) {
	here, err := e.checkout(ctx)
	if err != nil {
		return config.Config{}, nil, nil // Outside a checkout, the defaults are calibrated.
	}
	tree, err := here.worktree(ctx)
	if err != nil {
		return config.Config{}, nil, err
	}
	defer tree.Close()
	data, err := tree.read(config.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return config.Config{}, nil, nil
	} else if err != nil {
		return config.Config{}, nil, err
	}
	cfg, err := config.ParsePartial(data)
	scripts := map[string][]byte{}
	for _, role := range roles {
		for _, path := range fence.Scripts(cfg.Agent(string(role)).Command, ".", tree.files) {
			var unread error
			scripts[path], unread = tree.read(path)
			err = errors.Join(err, unread)
		}
	}
	return cfg, scripts, err
}

func (e *Env) prepareTrial(ctx context.Context, dir string, sourceOnly bool) (*calibrate.Trial, error) {
	if sourceOnly {
		return calibrate.Prepare(ctx, dir, nil)
	}
	camera, err := e.startBrowser(ctx)
	if err != nil {
		return nil, fmt.Errorf("%w; or pass --source-only", err)
	}
	defer camera.Close()
	return calibrate.Prepare(ctx, dir, camera)
}

// agrees asks a question to which no answer is no.
func (e *Env) agrees(ctx context.Context, question string) bool {
	fmt.Fprint(e.Err, question+" [y/N] ")
	typed := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(e.In).ReadString('\n')
		typed <- line
	}()
	select {
	case line := <-typed:
		if !strings.HasSuffix(line, "\n") {
			fmt.Fprintln(e.Err) // The input ended, and the question's line has not.
		}
		answer := strings.ToLower(strings.TrimSpace(line))
		return answer == "y" || answer == "yes"
	case <-ctx.Done():
		return false
	}
}
