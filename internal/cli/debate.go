package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"gauntlet/internal/debate"
	"gauntlet/internal/report"
	"gauntlet/internal/run"
)

func debateCommand(env *Env) *cobra.Command {
	return &cobra.Command{
		Use:   "debate FILE",
		Short: "Test an idea before anything is built",
		Long: `Test the idea in FILE, or with "-" on standard input. Three agents argue over it for two
rounds, and what they cannot settle is left for you: see "gauntlet decide".

An idea has ten fields, as headings or "Field: value" lines: title, description, intent,
purpose, beneficiary, capabilities, constraints, urgency, success test and category.
Missing ones are named for free, with a template. An unchanged idea is never paid for twice.`,
		Example: "  gauntlet debate idea.md",
		RunE: func(c *cobra.Command, args []string) error {
			if len(args) != 1 {
				return env.debated(c.Context(), nil, func(*debate.Room) (debate.Record, error) {
					return debate.Record{}, &run.Refusal{Why: "Name one file that holds the idea.", Cure: "Fill this in, save it as idea.md, and run `gauntlet debate idea.md`:", Log: run.Idea{}.Template()}
				})
			}
			idea, err := env.readIdea(args[0])
			return env.debated(c.Context(), idea, func(room *debate.Room) (debate.Record, error) {
				if err == nil && len(idea.Missing()) == 0 {
					err = keepRecord(c.Context(), room)
				}
				if err != nil {
					return debate.Record{}, err
				}
				return room.Debate(c.Context(), env.asker(), idea)
			})
		},
	}
}

func decideCommand(env *Env) *cobra.Command {
	return &cobra.Command{
		Use:   "decide [FILE] N CHOICE",
		Short: "Settle one of a debate's decisions",
		Long: `Settle decision N of the latest debate on this branch, or of the idea in FILE, with a letter
or in your own words. You can change your mind until the last decision is made. Then the
idea has passed, and the lead splits it into tasks.`,
		Example: "  gauntlet decide 1 b\n  gauntlet decide 2 \"Try it with one team first\"\n  gauntlet decide 1a 2c",
		RunE: func(c *cobra.Command, args []string) error {
			return env.debated(c.Context(), nil, func(room *debate.Room) (rec debate.Record, err error) {
				ballot := debate.Ballot{Asker: env.asker(), Text: strings.Join(args, " ")}
				if _, err := run.ParseChoices(ballot.Text); err != nil && len(args) > 1 && exists(env.path(args[0])) {
					if ballot.Idea, err = env.readIdea(args[0]); err != nil {
						return rec, err
					}
					ballot.Text = strings.Join(args[1:], " ")
				}
				if !exists(room.Remote.URL) {
					return rec, debate.ErrNoDebate
				}
				return room.Decide(c.Context(), ballot)
			})
		},
	}
}

func (e *Env) asker() debate.Asker {
	return debate.Asker{By: e.Getenv("USER"), Door: "terminal", At: time.Now()}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (e *Env) readIdea(name string) (run.Idea, error) {
	unreadable := func(err error) error {
		if cause, ok := errors.AsType[*fs.PathError](err); ok {
			err = cause.Err
		}
		return &run.Refusal{Why: fmt.Sprintf("The idea in %s cannot be read: %v.", name, err), Cure: "`gauntlet debate`, with no file, prints a template."}
	}
	in := e.In
	if name != "-" {
		file, err := os.Open(e.path(name))
		if err != nil {
			return nil, unreadable(err)
		}
		defer file.Close()
		in = file
	}
	text, err := io.ReadAll(io.LimitReader(in, debate.MaxIdea+1))
	if err != nil {
		return nil, unreadable(err)
	}
	return debate.ReadIdea("", text)
}

// A debateResult is the JSON of debate and decide, whatever came of them.
type debateResult struct {
	State     run.State      `json:"state"`
	Missing   []string       `json:"missing"`
	Scorecard []run.Score    `json:"scorecard"`
	Decisions []run.Decision `json:"decisions"`
	Tasks     []run.Task     `json:"tasks"`
	Bar       string         `json:"bar,omitempty"`
	Tokens    int64          `json:"tokens"`
	// Page is the path of debate.md, which has the transcript.
	Page     string `json:"page,omitempty"`
	Template string `json:"template,omitempty"`
	Error    string `json:"error,omitempty"`
}

// debated makes a request of the room that the user is in, and shows what came of it.
func (e *Env) debated(ctx context.Context, idea run.Idea, request func(*debate.Room) (debate.Record, error)) error {
	room, err := e.room(ctx)
	if err != nil {
		return err
	}
	var page string
	room.Report = func(_ context.Context, rec debate.Record) error {
		folder, err := openOwn(room.Dir, strings.TrimPrefix(room.Name, branchRoom))
		if err != nil {
			return err
		}
		defer folder.Close()
		page = filepath.Join(folder.Name(), run.DebatePage)
		return replace(folder, run.DebatePage, []byte(report.DebatePage(&rec.Debate)))
	}
	rec, err := request(room)
	out := debateResult{
		State: rec.State(), Missing: []string{}, Bar: rec.Bar, Tokens: rec.Spend.Tokens(), Page: page,
		Scorecard: append([]run.Score{}, rec.Scorecard...), Decisions: append([]run.Decision{}, rec.Decisions...), Tasks: append([]run.Task{}, rec.Tasks...),
	}
	if idea != nil {
		out.Missing, out.Template = idea.Missing(), idea.Template()
	}
	refusal, refused := errors.AsType[*run.Refusal](err)
	switch {
	case err == nil:
		return e.Print(out, e.debateText(&rec.Debate, page))
	case ctx.Err() != nil:
		return errors.New("interrupted. Finished calls are saved: `gauntlet debate FILE` goes on from there")
	case !refused:
		return err
	}
	if out.State, out.Error = run.Refused, report.Clean(err.Error()); e.JSON {
		if err := e.Print(out, ""); err != nil {
			return err
		}
	}
	if refusal.Try != "" {
		shown := *refusal
		shown.Try += " FILE"
		return &shown
	}
	return refusal
}
