// Package cli is the terminal's door to Gauntlet.
//
// A command writes its result to standard output and its progress to standard
// error. With --json the result is exactly one object, even for a refusal or an
// error, so a command only returns its error: Execute shows it and picks the exit code.
package cli

import (
	"cmp"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// The groups of the help page. A command added to the root with no group is listed last.
const (
	groupRun   = "run"
	groupIdea  = "idea"
	groupTools = "tools"
	groupSetup = "setup"
)

// The help page lists commands in the order they are used in. Cobra has only this global for that.
func init() { cobra.EnableCommandSorting = false }

// Root returns the gauntlet command with every local subcommand.
func Root(env *Env) *cobra.Command {
	if info, ok := debug.ReadBuildInfo(); ok {
		env.Version = cmp.Or(env.Version, info.Main.Version)
	}
	root := &cobra.Command{
		Use:   "gauntlet",
		Short: "Finish a branch with builders, measured gates and fresh critics",
		Long: `Gauntlet finishes a branch that already builds and passes its tests. Builders do the
work, gates measure it, fresh critics judge it, and you start every round.

New here? Run "gauntlet init", fill in the brief, commit, then "gauntlet run".`,
		Version:       env.Version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("gauntlet {{.Version}}\n")
	root.PersistentFlags().BoolVar(&env.JSON, "json", false, "print the result as one JSON object")
	group := func(id, title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: id, Title: title})
		for _, c := range commands {
			c.GroupID = id
			root.AddCommand(c)
		}
	}
	group(groupRun, "Finish this branch:", runCommands(env)...)
	group(groupIdea, "Before anything is built:", debateCommand(env), decideCommand(env), promptCommand(env))
	group(groupTools, "Tools:",
		measureCommand(env),
		calibrateCommand(env),
		lockCommand(env),
	)
	group(groupSetup, "Set up:",
		initCommand(env),
		doctorCommand(env),
		versionCommand(env),
	)
	root.SetCompletionCommandGroupID(groupSetup)
	root.SetHelpCommandGroupID(groupSetup)
	return root
}

func versionCommand(env *Env) *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return env.Print(map[string]string{"version": env.Version}, "gauntlet "+env.Version)
		},
	}
}
