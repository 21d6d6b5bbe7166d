package cli

import (
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"gauntlet/internal/debate"
	"gauntlet/internal/report"
	"gauntlet/internal/run"
)

func promptCommand(env *Env) *cobra.Command {
	var wish debate.Wish
	c := &cobra.Command{
		Use:   "prompt GOAL",
		Short: "Write a prompt that runs such a loop in your own agent",
		Long: `Write a quality bar for GOAL, and a launch prompt to paste into Claude Code, Codex or pi.
It takes one read-only call, builds nothing, and needs no config.`,
		Example: `  gauntlet prompt "A pricing page as clear as our docs" --reference docs/home.png --harness codex`,
		RunE: func(c *cobra.Command, args []string) error {
			if c.Flags().Changed("rounds") && wish.Rounds < 1 {
				return &run.Refusal{Why: "--rounds must be at least 1."}
			}
			room, err := env.room(c.Context())
			if err != nil {
				return err
			}
			wish.Goal = strings.Join(args, " ")
			if wish.From, err = filepath.Abs(env.Dir); err != nil {
				return err
			}
			design, err := room.Design(c.Context(), wish)
			if err != nil {
				return err
			}
			// The prompt is not wrapped, so that it is copied as it is.
			columns, _ := env.window(env.Out)
			parts := []string{hang(strong.Render("The bar: "), inert(design.Bar), columns), report.Console(report.Fence("text", design.Prompt))}
			if design.Note != "" {
				parts = append(parts, hang(unsure.Render("Note: "), inert(design.Note), columns))
			}
			return env.Print(design, report.Blocks(parts...))
		},
	}
	c.Flags().StringArrayVar(&wish.References, "reference", nil, "a file or an address that sets the bar; may be repeated")
	c.Flags().StringVar(&wish.Harness, "harness", "", "claude, codex or pi (default: the lead's, or claude)")
	c.Flags().IntVar(&wish.Rounds, "rounds", 0, "the cap on rounds (default: the config's, or 3)")
	return c
}
