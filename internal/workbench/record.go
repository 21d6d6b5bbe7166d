package workbench

import (
	"context"

	"gauntlet/internal/git"
	"gauntlet/internal/run"
)

// A Record is a run as it stood at one moment, with the files kept beside it.
type Record struct {
	run.Run
	// Commit holds the record's files on the remote, and is empty if nothing is stored.
	// A record given as progress may be ahead of it.
	Commit string
	// Repo is Gauntlet's mirror. It has Commit and, in a record given for reporting, the round's commits.
	Repo *git.Repo
}

// File returns one of the files kept with the record.
func (r Record) File(ctx context.Context, path string) ([]byte, error) {
	return r.Repo.Read(ctx, r.Commit, path)
}
