package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"gauntlet/internal/git"
	"gauntlet/internal/run"
	"gauntlet/internal/workbench"
)

// A desk is one command's view of the record: it reads it, changes it and saves it.
type desk struct {
	*Loop
	bench *workbench.Bench
	// kit is put away only after the report, since deleting large workspaces takes a while.
	kit
	// refs are the branches of the remote that matter here, as last listed.
	refs map[string]string
	// pictures is the folder of screenshots, once a round has one.
	pictures string
	// interrupt ends the work that is being done under the lock.
	interrupt context.CancelCauseFunc

	// saving lets one push happen at a time. It is taken before mu.
	saving sync.Mutex

	mu  sync.Mutex
	run run.Run
	// unsaved is set when run holds something that must not be lost, and pending are the refs that go with it.
	unsaved bool
	pending map[string]string
	files   map[string][]byte
	// halted is set once a stop has arrived from outside.
	halted bool
}

// errHalted ends a round that a person has stopped.
var errHalted = errors.New("the run was stopped")

// load reads the record afresh, forgetting any change that was not saved.
func (d *desk) load(ctx context.Context) (err error) {
	if d.refs, err = d.bench.Look(ctx, d.patterns()...); err != nil {
		return err
	}
	d.pending, d.files, d.unsaved = map[string]string{}, map[string][]byte{}, false
	d.run, err = d.bench.Run(ctx)
	return err
}

// record returns a copy of the run as it stands.
func (d *desk) record() workbench.Record {
	return workbench.Record{Run: d.snapshot(), Commit: d.bench.Commit(), Repo: d.bench.Repo}
}

func (d *desk) snapshot() run.Run {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.run.Clone()
}

// edit changes the run and shows the change. Once a person has stopped the run, nothing that was in flight changes it.
func (d *desk) edit(change func(r *run.Run, rd *run.Round)) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.halted {
		change(&d.run, d.run.Round())
		d.show()
	}
}

// show is called with mu held, so that progress arrives in order.
func (d *desk) show() {
	if d.Progress != nil {
		d.Progress(workbench.Record{Run: d.run.Clone(), Commit: d.bench.Commit(), Repo: d.bench.Repo, Held: d.bench.Held})
	}
}

// keep has ref moved to commit, or deleted if that is "", with the next save.
func (d *desk) keep(ref, commit string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.pending[ref], d.unsaved = commit, true
}

// put stores r in one push with the lock step, the given refs and whatever was pending.
func (d *desk) put(ctx context.Context, r *run.Run, step workbench.LockStep, refs ...git.Update) error {
	ctx = context.WithoutCancel(ctx)
	files, err := d.bench.Files(ctx, r, d.pictures)
	if err != nil {
		return err
	}
	d.mu.Lock()
	pending := maps.Clone(d.pending)
	maps.Copy(files, d.files)
	d.mu.Unlock()
	refs = slices.Clone(refs)
	for ref, commit := range pending {
		refs = append(refs, git.Update{Ref: ref, New: commit, Force: true})
	}
	err = d.bench.Put(ctx, workbench.Put{
		Files: files, Message: fmt.Sprintf("Run %d, round %d: %s", r.Number, len(r.Rounds), r.State),
		Lock: step, Holder: fmt.Sprintf("Gauntlet's run %d on %s", r.Number, r.Subject.Slug()), Refs: refs,
	})
	if err == nil {
		d.mu.Lock()
		maps.DeleteFunc(d.pending, func(ref, commit string) bool { pushed, ok := pending[ref]; return ok && pushed == commit })
		d.mu.Unlock()
	}
	return err
}

// save stores what must not be lost. Steps that finish together share one push.
func (d *desk) save(ctx context.Context) error {
	d.saving.Lock()
	defer d.saving.Unlock()
	for {
		d.mu.Lock()
		unsaved, branches := d.unsaved, len(d.pending)
		if !unsaved {
			d.mu.Unlock()
			return nil
		}
		r := d.run.Clone()
		d.unsaved = false
		d.mu.Unlock()

		err := d.put(ctx, &r, workbench.Renew)
		if err == nil {
			return nil
		}
		d.mu.Lock()
		d.unsaved = true
		var rejection *git.Rejection
		if errors.As(err, &rejection) && branches > 0 {
			// A rule turned a builder's work away. The record must still be saved.
			d.abandonBranches(rejection)
			err = nil
		}
		d.mu.Unlock()
		if errors.Is(err, workbench.ErrMoved) {
			err = d.absorb(ctx)
		}
		if err != nil {
			return fmt.Errorf("saving the record: %w", err)
		}
	}
}

func (d *desk) abandonBranches(rejection *git.Rejection) {
	defer clear(d.pending)
	rd := d.run.Round()
	if rd == nil {
		return
	}
	for i, p := range rd.Pieces {
		if _, ok := d.pending["refs/heads/"+p.Branch]; ok {
			rd.Pieces[i].Branch = ""
		}
	}
	rd.Note(run.NoteEvent, "A push of Gauntlet's own branches was refused: "+rejection.Output)
}

// absorb takes in what others have written without the lock. It is called with saving held.
func (d *desk) absorb(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx)
	if _, err := d.bench.Look(ctx); err != nil {
		return err
	}
	stored, err := d.bench.Run(ctx)
	if err != nil {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	was := d.run.Halted()
	d.run.Absorb(stored, time.Now())
	if !was && d.run.Halted() {
		d.halted = true
		d.interrupt(errHalted)
	}
	d.show()
	return nil
}

// errOvertaken is a commit that someone else's push came before. Look at the branch again.
var errOvertaken = errors.New("the branch kept moving")

// commit makes change and moves refs together, or does neither. Nothing else may be editing the run.
func (d *desk) commit(ctx context.Context, change func(*run.Run), refs ...git.Update) error {
	d.saving.Lock()
	defer d.saving.Unlock()
	if d.halted {
		return errHalted
	}
	next := d.snapshot()
	change(&next)
	err := d.put(ctx, &next, workbench.Renew, refs...)
	if errors.Is(err, workbench.ErrMoved) {
		return cmp.Or(d.absorb(ctx), errOvertaken)
	}
	if err == nil {
		d.mu.Lock()
		d.run, d.unsaved = next, false
		d.show()
		d.mu.Unlock()
	}
	return err
}
