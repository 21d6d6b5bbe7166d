package loop

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gauntlet/internal/agent"
	"gauntlet/internal/fence"
	"gauntlet/internal/judge"
	"gauntlet/internal/report"
	"gauntlet/internal/run"
)

// built is what a builder left behind. Commit has whatever it changed, even if it did not finish.
type built struct {
	agent.Work
	Commit  string `json:"commit"`
	Failure string `json:"failure,omitempty"`
}

func builderKey(p run.Piece) string { return fmt.Sprintf("%s/%d/builder", p.ID, len(p.Attempts)) }

// builder has a fresh builder work on p, from start or from its last attempt, and pushes the result to p's branch.
func (r *round) builder(ctx context.Context, p run.Piece, start string) (built, error) {
	from := start
	if len(p.Attempts) > 0 {
		from = p.Last().Work.Commit
	}
	return once(ctx, r, builderKey(p), func() (built, error) {
		record := r.snapshot()
		b := built{Commit: from}
		w, err := r.workspace(ctx, from)
		if err != nil {
			return b, err
		}
		defer w.Close()
		task, err := r.builderTask(ctx, &record, p)
		if err != nil {
			return b, err
		}
		task.Box = w.Spec()
		b.Work, err = ask[agent.Work](ctx, r, task, nil)
		if failure := judge.Failure(""); errors.As(err, &failure) {
			b.Work, b.Failure = agent.Work{}, string(failure)
		} else if err != nil {
			return b, err
		}
		b.Note = fmt.Sprintf("%.2000s", b.Note)

		// The work is paid for, so it is kept even if we are told to end just now.
		ctx := context.WithoutCancel(ctx)
		tree, err := w.Snapshot(ctx, record.Leftovers()...)
		if err != nil {
			// What a builder leaves in its folder can be anything, so this is its failure and not ours.
			b.Failure = "its work could not be stored: " + err.Error()
			return b, nil
		}
		if b.Commit, err = r.commitWork(ctx, tree, start, from, p); err != nil || b.Commit == start {
			return b, err
		}
		branch := record.Branch(p.ID)
		r.keep(r.workRef(branch), b.Commit)
		r.editPiece(p.ID, func(p *run.Piece) { p.Branch = r.shownBranch(branch) })
		return b, nil
	})
}

// commitWork commits a builder's tree on from, unless it is one that the piece has had before.
func (r *round) commitWork(ctx context.Context, tree, start, from string, p run.Piece) (string, error) {
	for _, commit := range slices.Compact([]string{from, start}) {
		if had, err := r.bench.Repo.Tree(ctx, commit); err != nil || had == tree {
			return commit, err
		}
	}
	// The message is ours, not the builder's, and the mark keeps unjudged work from running the project's CI.
	return r.bench.Repo.Commit(ctx, tree, from, report.Plain(p.Title)+" [skip ci]\n", r.started)
}

func (r *round) builderTask(ctx context.Context, record *run.Run, p run.Piece) (agent.Task, error) {
	rd, role := record.Round(), run.Builder
	if p.ID == smoothing {
		role = run.Smoother
	}
	// A repair is told of one gap, not of everything that was said about the work.
	first := p
	first.Attempts = nil
	criteria, findings := record.CriteriaOf(p), retests(record, first)
	var open []string
	for _, f := range findings {
		open = append(open, agent.Describe(f))
	}

	var prompt agent.Prompt
	prompt.Add("bar", record.Bar)
	prompt.Add("protected", r.fence.Summary())
	prompt.List("commands", r.commands())
	prompt.Add("piece", p.Title+"\n"+p.Task)
	prompt.List("paths", p.Paths)
	prompt.List("criteria", agent.DescribeCriteria(criteria))
	prompt.List("open_findings", open)
	if len(p.Attempts) > 0 {
		last := p.Last()
		prompt.Add("repair", "An earlier builder's work is in the tree, and was rejected. Close its largest gap:\n"+largestGap(last))
		prompt.Add("measurements_of_that_work", agent.Measurements(record.Counted(rd, last.Work), true))
		r.addDiff(ctx, &prompt, "that_work", last)
	} else {
		prompt.Add("measurements", agent.Measurements(record.Counted(rd, rd.Head), true))
		if old, ok := unlanded(record, p); ok {
			prompt.Add("earlier_try", "Last round's try is not in the tree. Reuse what was right in it. Why it did not land: "+old.Why)
			r.addDiff(ctx, &prompt, "earlier_try_diff", old.Last())
		}
	}
	task := r.task(role, rd.Number, p.ID, &prompt)
	task.Criteria = agent.Listed(criteria, findings)
	return task, ctx.Err()
}

// addDiff shows an attempt's change if it can still be had. It is a help, and the builder can do without.
func (r *round) addDiff(ctx context.Context, prompt *agent.Prompt, tag string, a run.Attempt) {
	if !a.Changes() || r.bench.Repo.Fetch(ctx, r.Target.Remote, map[string]string{"offered": a.Work.Commit}) != nil {
		return
	}
	if diff, err := judge.ReadDiff(ctx, r.bench.Repo, a.Start.Commit, a.Work.Commit); err == nil {
		prompt.Add(tag, diff.Prompt())
	}
}

func (r *rules) commands() []string {
	commands := []string{"build: " + r.Build}
	if r.Dir != "." {
		commands = slices.Insert(commands, 0, "These run in "+r.Dir+".")
	}
	for _, g := range r.Gates {
		commands = append(commands, g.Name+": "+g.Run)
	}
	return commands
}

// largestGap is what a repair is asked to mend. Whatever code found counts as one gap: all of it must go.
func largestGap(a run.Attempt) string {
	v := a.Deciding()
	lines := []string{v.Gap}
	for i, f := range v.Findings {
		if v.By == run.Gates && i > 0 || v.By != run.Gates && i == 0 && f.Rejects() {
			lines = append(lines, agent.Describe(f))
		}
	}
	return strings.Join(lines, "\n")
}

// unlanded returns the piece of the round before that p takes up again.
func unlanded(r *run.Run, p run.Piece) (run.Piece, bool) {
	if len(r.Rounds) < 2 {
		return run.Piece{}, false
	}
	for _, old := range r.Rounds[len(r.Rounds)-2].In(run.Rejected, run.Dropped) {
		shared := slices.ContainsFunc(old.Criteria, func(id string) bool { return slices.Contains(p.Criteria, id) })
		if _, overlap := fence.Overlap(old.Paths, p.Paths, nil); old.Revert == "" && (old.ID == p.ID || shared && overlap) {
			return old, true
		}
	}
	return run.Piece{}, false
}
