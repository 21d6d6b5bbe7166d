package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gauntlet/internal/config"
	"gauntlet/internal/report"
	"gauntlet/internal/starter"
)

func initCommand(env *Env) *cobra.Command {
	var action string
	var issueForm bool
	c := &cobra.Command{
		Use:   "init",
		Short: "Write a config, a workflow and a draft brief for this repository",
		Long: `Write a config and a workflow for this repository, and a brief to fill in if it has no
standards or design tokens of its own. It recognises npm, pnpm and yarn projects (Vite,
Next.js, static), Go and Python. A file that is already there is never changed.`,
		Example:           "  gauntlet init\n  gauntlet init --action my-org/gauntlet --issue-form",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(c *cobra.Command, _ []string) error {
			done, err := env.initialise(c.Context(), cmp.Or(action, starter.NoAction), issueForm)
			if err != nil {
				return err
			}
			columns, _ := env.window(env.Out)
			return env.Print(done, done.text(columns))
		},
	}
	c.Flags().StringVar(&action, "action", "", "the `OWNER/REPO[@REF]` that holds your copy of Gauntlet, for the workflow to use")
	c.Flags().BoolVar(&issueForm, "issue-form", false, "also add an issue form for ideas to debate")
	return c
}

// An initialised is what init found and did, and what is left for a person.
type initialised struct {
	Recognised []string `json:"recognised"`
	Written    []string `json:"written"`
	Kept       []string `json:"kept"`
	Next       []string `json:"next"`
}

func (e *Env) initialise(ctx context.Context, action string, issueForm bool) (*initialised, error) {
	c, err := e.checkout(ctx)
	if err != nil {
		return nil, err
	}
	tree, err := c.worktree(ctx)
	if err != nil {
		return nil, err
	}
	defer tree.Close()

	project := starter.Recognise(tree.files, tree.read)
	workflow, err := project.Workflow(action)
	if err != nil {
		return nil, fmt.Errorf("--action: %w", err)
	}
	type file struct{ path, text string }
	files := []file{{config.Path, project.Config()}, {tree.spelt(starter.WorkflowPath), workflow}}
	if _, err := tree.Lstat(config.Path); err != nil && project.Drafted { // A config of their own names a brief of their own.
		files = append(files, file{starter.DraftPath, starter.Draft()})
	}
	if issueForm {
		files = append(files, file{starter.IssueFormPath, starter.IssueForm()})
	}

	done := &initialised{Recognised: append([]string{}, project.Kinds...), Written: []string{}, Kept: []string{}}
	for _, f := range files {
		switch err := tree.create(f.path, f.text); {
		case errors.Is(err, fs.ErrExist):
			done.Kept = append(done.Kept, f.path)
		case err != nil:
			return nil, fmt.Errorf("writing %s: %w", f.path, err)
		default:
			done.Written, tree.files = append(done.Written, f.path), append(tree.files, f.path)
		}
	}
	done.advise(project, tree)
	return done, nil
}

func (d *initialised) advise(project *starter.Project, tree worktree) {
	next := func(format string, args ...any) { d.Next = append(d.Next, fmt.Sprintf(format, args...)) }
	if slices.Contains(d.Written, config.Path) {
		switch {
		case project.Build == "":
			next("Fill in build and gates in %s.", config.Path)
		case project.Web != nil:
			next("Check the commands in %s, and list your screens under routes.", config.Path)
		default:
			next("Check the commands in %s.", config.Path)
		}
		if project.Drafted {
			next("Write what finished means in %s. No round starts until you do.", starter.DraftPath)
		} else {
			next("Check that the brief says what finished means. It is %s.", strings.Join(project.Brief.Globs(), ", "))
		}
	}
	if tree.lacksAction() {
		next("In %s, replace %s with the repository that holds your copy of Gauntlet. If you use the App or only the terminal, delete that file instead.",
			tree.spelt(starter.WorkflowPath), starter.NoAction)
	}
	next("Commit, then run `gauntlet doctor` to check the set-up.")
	next("In the terminal: set ANTHROPIC_API_KEY, and run `gauntlet run` on a branch.")
	next("On GitHub: add the secret ANTHROPIC_API_KEY, merge these files to the default branch, and label a pull request `gauntlet`.")
}

func (d *initialised) text(columns int) string {
	found := "No build was recognised."
	if len(d.Recognised) > 0 {
		found = "Recognised: " + strong.Render(strings.Join(d.Recognised, ", "))
	}
	var files, steps [][]string
	for _, name := range d.Written {
		files = append(files, []string{good.Render("wrote"), name})
	}
	for _, name := range d.Kept {
		files = append(files, []string{quiet.Render("kept"), name + quiet.Render(" (already there)")})
	}
	for i, step := range d.Next {
		steps = append(steps, []string{fmt.Sprintf("%d.", i+1), inert(step)})
	}
	return report.Blocks(found, aligned(files, columns), strong.Render("Next")+"\n"+aligned(steps, columns))
}
