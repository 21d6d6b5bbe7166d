// Package debate holds the two things that happen before anything is built:
// the debate, which tests an idea, and design mode, which writes a launch prompt.
//
// The App, the Action and the terminal each describe where they are as a Room.
// A debate's record is a file on a git ref, changed only under a lock of its
// own. Each paid answer is saved as it arrives, so every request does the same
// thing: change the record, make whichever calls it still lacks, and report.
package debate

import (
	"context"
	"errors"
	"time"

	"gauntlet/internal/agent"
	"gauntlet/internal/git"
	"gauntlet/internal/report"
	"gauntlet/internal/run"
	"gauntlet/internal/wait"
	"gauntlet/internal/workbench"
)

// A Room is one place where ideas are debated: an issue, a pull request or a local branch.
type Room struct {
	agent.Machine
	// Remote keeps the record, and Name tells this room from its others.
	Remote git.Remote
	Name   string
	// Commit, if there is one, is what the agents may read, and holds the config.
	Commit string
	// Dir is the user's own folder, in the terminal. Its config and agent scripts count as they are on disk.
	Dir string

	// Issues, if set, lists the issues and pull requests that an idea might overlap.
	Issues func(context.Context) ([]run.Similar, error)
	// Report tells people everything that a record holds. It is called under the lock, and often with nothing new.
	Report func(context.Context, Record) error
}

// A Record is a debate as it stood at one moment, and the commit that holds it.
type Record struct {
	run.Debate
	Commit string
	// Held is [workbench.Bench.Held] in a record that is given for reporting, and otherwise nil.
	Held func() error
}

// Ref is the ref that the room's debates are kept on. It is absent until the first.
func (r *Room) Ref() string { return r.Operator.RefPrefix + "/" + debates + r.Name }

// The starts of the names of a room's two benches.
const (
	debates = "debate/"
	designs = "design/"
)

// open returns one of the room's benches, which must be closed.
func (r *Room) open(ctx context.Context, kind string) (*workbench.Bench, error) {
	store, err := workbench.Open(ctx, r.Operator, r.Remote)
	if err != nil {
		return nil, err
	}
	// No branch's name has a colon, so this lock is never a run's.
	return store.Bench(kind+r.Name, ":"+kind+r.Name), nil
}

// Latest returns the room's latest debate, without waiting for the lock. With none, its Format is 0.
func (r *Room) Latest(ctx context.Context) (Record, error) {
	bench, err := r.open(ctx, debates)
	if err != nil {
		return Record{}, err
	}
	defer bench.Close()
	return look(ctx, bench)
}

func look(ctx context.Context, bench *workbench.Bench) (Record, error) {
	if _, err := bench.Look(ctx); err != nil {
		return Record{}, err
	}
	d, err := read(ctx, bench, run.DebateFile)
	return Record{Debate: d, Commit: bench.Commit()}, err
}

func read(ctx context.Context, bench *workbench.Bench, file string) (d run.Debate, err error) {
	data, err := bench.Read(ctx, file)
	if data == nil {
		return d, err
	}
	return run.DecodeDebate(data)
}

// ideaFile keeps an idea's debate after another has become the latest, so that no idea is paid for twice.
func ideaFile(key string) string { return "ideas/" + key + ".json" }

func save(ctx context.Context, bench *workbench.Bench, d *run.Debate) error {
	data, err := d.Encode()
	if err != nil {
		return err
	}
	files := map[string][]byte{run.DebateFile: data, ideaFile(d.Idea.Key()): data, run.DebatePage: []byte(report.DebatePage(d))}
	return bench.Put(ctx, workbench.Put{Files: files, Message: "Record the debate", Lock: workbench.Renew})
}

// locked does work under the bench's lock, with the bench up to date.
func (r *Room) locked(ctx context.Context, bench *workbench.Bench, work func(context.Context) error) error {
	if err := r.take(ctx, bench); err != nil {
		return err
	}
	held, letGo := bench.Keep(ctx)
	_, err := bench.Look(held)
	if err == nil {
		err = work(held)
	}
	letGo()
	// A lock that cannot be released lapses by itself.
	_ = bench.Put(ctx, workbench.Put{Lock: workbench.Release})
	return err
}

// take waits its turn for the lock. Giving up would lose the second of two decisions made at once.
func (r *Room) take(ctx context.Context, bench *workbench.Bench) error {
	const firstPause, longestPause = 100 * time.Millisecond, 3200 * time.Millisecond
	rejections := 0
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		_, err := bench.Look(ctx)
		if err == nil {
			err = bench.Put(ctx, workbench.Put{Lock: workbench.Take, Holder: "a debate"})
		}
		if rejection, ok := errors.AsType[*git.Rejection](err); ok {
			// A rival that has come and gone looks just like a rule, once.
			if rejections++; rejections == 3 {
				return &run.Refusal{Why: "Gauntlet could not push its record.", Cure: "Let it write this repository's contents.", Log: rejection.Output}
			}
		} else if !errors.Is(err, workbench.ErrMoved) && !errors.As(err, new(*workbench.Busy)) {
			return err
		}
		if pause == longestPause/2 {
			r.Say("Waiting for another request here to finish.")
		}
		if err := wait.For(ctx, pause); err != nil {
			return err
		}
	}
}
