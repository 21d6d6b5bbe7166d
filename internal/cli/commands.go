package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"gauntlet/internal/run"
)

// runCommands are the commands on a run. Each is one verb, carried out by obey.
func runCommands(env *Env) []*cobra.Command {
	verb := func(v run.Verb, c *cobra.Command) *cobra.Command {
		c.ValidArgsFunction = cobra.NoFileCompletions
		c.RunE = func(c *cobra.Command, args []string) error {
			return env.obey(c.Context(), run.Command{Verb: v, Text: strings.Join(args, " ")}, "")
		}
		return c
	}
	return []*cobra.Command{
		startCommand(env),
		verb(run.Continue, &cobra.Command{
			Use:        "continue [GUIDANCE]",
			Short:      "Do the next round, or resume one that was interrupted",
			Long:       "Do the next round, or resume one that was interrupted. The lead reads your guidance.\n\n" + exitCodes,
			Example:    "  gauntlet continue\n  gauntlet continue \"Leave the header alone\"",
			SuggestFor: []string{"resume", "next"},
			Args:       cobra.ArbitraryArgs,
		}),
		verb(run.Show, &cobra.Command{Use: "status", Short: "Show where the run stands", Args: cobra.NoArgs}),
		verb(run.Stop, &cobra.Command{Use: "stop", Short: "End the run, even in the middle of a round", SuggestFor: []string{"cancel"}, Args: cobra.NoArgs}),
		verb(run.Land, &cobra.Command{Use: "land", Short: "Put accepted work that is waiting on the branch", Args: cobra.NoArgs}),
		verb(run.Undo, &cobra.Command{
			Use:   "undo [PIECE]",
			Short: "Revert one piece, or all that the last round landed",
			Args:  cobra.ArbitraryArgs,
		}),
		verb(run.Dismiss, &cobra.Command{
			Use:     "dismiss [FINDING] [WHY]",
			Short:   "Set a finding aside for good",
			Long:    "Set a finding aside for good. Name it by its id, or the start of it; \"gauntlet status\" lists them.",
			Example: "  gauntlet dismiss f-3fa9 \"The badge is decoration\"",
			Args:    cobra.ArbitraryArgs,
		}),
	}
}

const exitCodes = "Exits 0 if the run is won or waiting, 1 if it is stopped or blocked, and 2 for a refusal or an error."

func startCommand(env *Env) *cobra.Command {
	var base, goal string
	c := &cobra.Command{
		Use:   "run",
		Short: "Begin a run on the current branch and do its first round",
		Long: `Begin a run on the current branch and do its first round.

The round works on what is committed, and lands accepted work as new commits. If you
have uncommitted changes, that work waits for "gauntlet land". Ctrl-C loses no finished step.

` + exitCodes,
		Example:           "  gauntlet run\n  gauntlet run --base develop --goal \"Ready for phones\"",
		SuggestFor:        []string{"start"},
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(c *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("run takes no arguments; to give a goal, write: gauntlet run --goal %q", strings.Join(args, " "))
			}
			return env.obey(c.Context(), run.Command{Verb: run.Start, Text: strings.TrimSpace(goal)}, strings.TrimSpace(base))
		},
	}
	c.Flags().StringVar(&base, "base", "", "the `REF` this branch will merge into (default: the remote's default branch, main or master)")
	c.Flags().StringVar(&goal, "goal", "", "`TEXT` that says what finished means (default: the branch's commit subjects)")
	return c
}
