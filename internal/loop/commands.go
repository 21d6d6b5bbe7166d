package loop

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"gauntlet/internal/git"
	"gauntlet/internal/run"
	"gauntlet/internal/workbench"
)

// owesReport reports whether the record holds news that the door behind c is the one to tell.
func (d *desk) owesReport(c run.Command) bool {
	r := &d.run
	ours := r.Round() == nil || r.Round().Door == c.Door || c.Door == ""
	return r.Number > 0 && r.State != run.Running && !r.Reported && ours
}

// catchUp posts a report that is owed, unless the lock's holder is there to do it.
func (d *desk) catchUp(ctx context.Context, c run.Command) error {
	if !d.owesReport(c) {
		return nil
	}
	err := d.underLock(ctx, d.snapshot(), nil)
	if busy := (*workbench.Busy)(nil); errors.As(err, &busy) {
		return nil
	}
	return err
}

// announce stores a change that needs no lock, and has it reported.
func (d *desk) announce(ctx context.Context, c run.Command) error {
	if d.owesReport(c) && d.bench.Busy() == nil {
		if err := d.underLock(ctx, d.snapshot(), nil); !errors.As(err, new(*workbench.Busy)) {
			return err
		}
	}
	return d.put(ctx, &d.run, workbench.Ignore)
}

func (d *desk) stop(ctx context.Context, c run.Command) (string, error) {
	running := d.run.State == run.Running && !d.interrupted()
	if !d.run.Halt(c, time.Now()) {
		return fmt.Sprintf("This run was already over (%s).", d.run.State), d.catchUp(ctx, c)
	}
	said := "Stopped. Whatever was accepted stays on its branch."
	if running {
		said = fmt.Sprintf("Stopped. Round %d will end within seconds, and whatever it has built stays on its branches.", len(d.run.Rounds))
	}
	return said, d.announce(ctx, c)
}

func (d *desk) dismiss(ctx context.Context, c run.Command) (string, error) {
	dismissal, refusal := d.run.Dismiss(c)
	if refusal != nil {
		return "", refusal
	}
	return fmt.Sprintf("Dismissed %s. It will not be raised again or stand in the way of a win.", dismissal.ID), d.announce(ctx, c)
}

func (d *desk) close(ctx context.Context, c run.Command) error {
	if d.run.Halt(c, time.Now()) {
		if err := d.announce(ctx, c); err != nil {
			return err
		}
	}
	return d.tidy(ctx)
}

// tidy deletes the builders' branches of a closed pull request, except those of accepted work, which can still land.
func (d *desk) tidy(ctx context.Context) error {
	r := d.snapshot()
	if r.Number == 0 {
		return nil
	}
	refs, err := d.bench.Repo.List(ctx, d.Target.Remote, d.workRef(r.Subject.BranchPrefix())+"*")
	if err != nil {
		return fmt.Errorf("listing the builders' branches: %w", err)
	}
	var kept []string
	if rd := r.Round(); rd != nil {
		for _, p := range rd.In(run.Accepted) {
			kept = append(kept, d.workRef(r.Branch(p.ID)), d.workRef(r.Branch("")))
		}
	}
	var deletions []git.Update
	for ref := range refs {
		if strings.HasPrefix(ref, d.workRef(r.Subject.BranchPrefix()+"run")) && !slices.Contains(kept, ref) {
			deletions = append(deletions, git.Update{Ref: ref, Force: true})
		}
	}
	if len(deletions) == 0 {
		return nil
	}
	if err := d.bench.Repo.Push(ctx, d.Target.Remote, deletions...); err != nil {
		// A rule against deleting branches must not keep the report from being posted.
		d.log().Warn("deleting the builders' branches", "error", err)
	}
	return nil
}
