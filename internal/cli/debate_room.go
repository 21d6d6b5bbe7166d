package cli

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"

	"gauntlet/internal/agent"
	"gauntlet/internal/config"
	"gauntlet/internal/debate"
	"gauntlet/internal/git"
	"gauntlet/internal/loop"
	"gauntlet/internal/run"
)

// branchRoom starts the name of a local branch's room, and folderRoom is the one room of a folder outside git.
const (
	branchRoom = "branch/"
	folderRoom = "idea"
)

// room describes where the user is to the debate: a branch, which may have no commits yet, or any folder.
func (e *Env) room(ctx context.Context) (*debate.Room, error) {
	operator, err := config.FromEnv(e.Environ)
	if err != nil {
		return nil, err
	}
	room := &debate.Room{Machine: agent.Machine{Operator: operator, Say: e.aside}}
	here, err := e.checkout(ctx)
	if errors.As(err, new(*run.Refusal)) {
		room.Dir, err = filepath.Abs(e.Dir)
		room.Remote, room.Name = git.Remote{URL: filepath.Join(room.Dir, ownFolder, "record.git")}, folderRoom
		return room, err
	} else if err != nil {
		return nil, err
	}
	branch, err := here.git(ctx, "branch", "--show-current")
	room.Dir, room.Remote, room.Commit = here.top, git.Remote{URL: here.top}, here.commit(ctx, "HEAD")
	room.Name = branchRoom + run.Subject{Branch: cmp.Or(branch, "HEAD")}.Slug()
	return room, err
}

// keepRecord gives a folder outside git a repository of Gauntlet's own, for the record.
func keepRecord(ctx context.Context, room *debate.Room) error {
	if room.Name != folderRoom {
		return nil
	}
	own, err := openOwn(room.Dir, ".")
	if err != nil {
		return err
	}
	defer own.Close()
	_, err = git.Init(ctx, room.Remote.URL)
	return err
}

// briefing gives a run the decisions and tasks of its branch's latest debate, if that has passed.
func (e *Env) briefing(ctx context.Context) (loop.Briefing, error) {
	room, err := e.room(ctx)
	if err != nil {
		return loop.Briefing{}, err
	}
	rec, err := room.Latest(ctx)
	return loop.Briefing{Decisions: rec.Briefing()}, err
}
