// Package loop carries out commands on a run, and with them its rounds.
//
// The App, the Action and the terminal each describe a branch as a Target and
// call Do. Nothing here knows which of them is calling, or of GitHub.
//
// A round is written as if nothing could interrupt it. Every paid answer and
// every measurement is saved under a key as it arrives, so resuming is running
// the round again from the top and finding those steps already done.
package loop

import (
	"context"
	"log/slog"

	"gauntlet/internal/agent"
	"gauntlet/internal/git"
	"gauntlet/internal/run"
	"gauntlet/internal/workbench"
)

// A Loop works on one branch.
type Loop struct {
	agent.Machine
	Target Target
	Log    *slog.Logger

	// Progress is given the record each time it changes, by the lock's holder. It must not block.
	Progress func(workbench.Record)
	// Report tells people everything that a record holds. It is called only under
	// the lock, so never twice at once; until it succeeds, later commands call it again.
	Report func(context.Context, workbench.Record) error
}

// A Target is the branch to finish, and what is known about it outside git.
type Target struct {
	Remote  git.Remote
	Subject run.Subject
	// BaseCommit, if set, is used instead of the tip of the branch Subject.Base.
	BaseCommit string
	// ForkHead is the one commit of a fork that the writer saw.
	ForkHead string
	// Goal is used when start gives none.
	Goal string
	// Hold, if set, is why accepted work must wait whatever the config says.
	Hold string
	// Caveat, if set, is noted in the report of a round that lands commits.
	Caveat string

	// Briefing, if set, is asked once before a round is planned.
	Briefing func(context.Context) (Briefing, error)
	// Rules, if set, checks before any spend that the branch can be pushed to. It
	// returns a *run.Refusal if not, and a Signer if the branch takes only signed commits.
	Rules func(context.Context) (Signer, error)
}

// A Briefing is what writers have said, for the lead alone.
type Briefing struct {
	// Replies are their answers to findings, by finding ID.
	Replies map[string][]string
	// Decisions are the decisions and tasks of a debate that passed.
	Decisions string
}

// A Signer makes a signed commit on the remote, of a tree that is there already, and returns it.
type Signer func(ctx context.Context, tree, parent, message string) (string, error)

// A Result is what came of a command.
type Result struct {
	workbench.Record
	// Said is a plain sentence for whoever asked, when there is something the report does not tell.
	Said string
}
