package loop

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"gauntlet/internal/run"
)

// patterns are the refs that a command may need, besides the record and the lock.
func (d *desk) patterns() []string {
	s := d.Target.Subject
	patterns := []string{d.branchRef(), d.workRef(s.BranchPrefix()) + "*"}
	if s.Base != "" {
		patterns = append(patterns, "refs/heads/"+s.Base)
	}
	return append(patterns, d.obstacles()...)
}

// obstacles are the branches whose names leave no room for ours below them.
func (d *desk) obstacles() []string {
	return []string{"refs/heads/gauntlet", "refs/heads/" + strings.TrimSuffix(d.Target.Subject.BranchPrefix(), "/")}
}

// room refuses if one of the obstacles exists.
func (d *desk) room() error {
	for _, ref := range d.obstacles() {
		if name := strings.TrimPrefix(ref, "refs/heads/"); d.refs[ref] != "" && !d.Target.Subject.Fork {
			return &run.Refusal{
				Why:  fmt.Sprintf("A branch named `%s` exists, and git allows no builder's branch below it.", name),
				Cure: "Rename or delete that branch.",
			}
		}
	}
	return nil
}

func (d *desk) branchRef() string { return "refs/heads/" + d.Target.Subject.Branch }

// workRef is where the work called branch is kept. A fork's code on a branch would run this repository's workflows.
func (d *desk) workRef(branch string) string {
	if d.Target.Subject.Fork {
		return d.bench.Ref("work/" + strings.TrimPrefix(branch, "gauntlet/"))
	}
	return "refs/heads/" + branch
}

// shownBranch is branch as people are told of it: not at all, where it is no branch.
func (d *desk) shownBranch(branch string) string {
	if d.Target.Subject.Fork {
		return ""
	}
	return branch
}

// A pin is the commits that a round works from.
type pin struct {
	subject                run.Subject
	head, mergeBase, rules string
}

// pin fetches the branch and its base as they are now.
func (d *desk) pin(ctx context.Context) (pin, error) {
	t, repo := d.Target, d.bench.Repo
	p := pin{subject: t.Subject, head: d.refs[d.branchRef()]}
	p.subject.Base = cmp.Or(t.Subject.Base, d.run.Subject.Base)
	if t.Subject.Fork {
		p.head = t.ForkHead
	}
	if p.head == "" {
		return p, &run.Refusal{Why: fmt.Sprintf("The branch %s no longer exists.", t.Subject.Branch), Cure: "Restore it, then ask again."}
	}
	base, err := d.base(ctx, p.subject.Base)
	if err != nil {
		return p, err
	}
	if err := repo.Fetch(ctx, t.Remote, map[string]string{d.branchRef(): p.head, "base " + p.subject.Base: base}); err != nil {
		return p, fmt.Errorf("fetching %s: %w", t.Subject.Branch, err)
	}
	if p.mergeBase, err = repo.MergeBase(ctx, base, p.head); err != nil {
		return p, err
	}
	if p.mergeBase == "" {
		return p, &run.Refusal{
			Why:  fmt.Sprintf("%s and %s have no commit in common.", t.Subject.Branch, p.subject.Base),
			Cure: "Choose the base it was branched from; in a shallow clone, fetch more history.",
		}
	}
	p.rules = p.head
	if t.Subject.Fork {
		p.rules = base // A stranger does not get to say what is run, or on whose money.
	}
	return p, nil
}

func (d *desk) base(ctx context.Context, name string) (string, error) {
	if commit := cmp.Or(d.Target.BaseCommit, d.refs["refs/heads/"+name]); commit != "" {
		return commit, nil
	}
	// A local run keeps only the name it was given, which may be a remote's branch, or no ref at all.
	refs, err := d.bench.Repo.List(ctx, d.Target.Remote, "refs/heads/"+name, "refs/remotes/"+name)
	if err != nil {
		return "", err
	}
	commit := cmp.Or(refs["refs/heads/"+name], refs["refs/remotes/"+name])
	if rd := d.run.Round(); commit == "" && rd != nil {
		commit = rd.MergeBase.Commit
	}
	if commit == "" {
		return "", &run.Refusal{Why: fmt.Sprintf("The base branch %s does not exist.", name)}
	}
	return commit, nil
}

// tip fetches the commit that the branch is at now, which is "" if it has been deleted.
func (d *desk) tip(ctx context.Context) (string, error) {
	refs, err := d.bench.Repo.List(ctx, d.Target.Remote, d.branchRef())
	head := refs[d.branchRef()]
	if err != nil || head == "" {
		return "", err
	}
	return head, d.bench.Repo.Fetch(ctx, d.Target.Remote, map[string]string{d.branchRef(): head})
}

// recall fetches the commits of the latest round, which another machine may have made.
func (d *desk) recall(ctx context.Context) error {
	r := d.snapshot()
	rd := r.Round()
	if rd == nil {
		return nil
	}
	want := map[string]string{}
	for name, commit := range map[string]string{"head": rd.Head.Commit, "rules": rd.Rules, "tip": rd.Tip().Commit} {
		want[r.Subject.Slug()+" "+name] = commit
	}
	for ref, commit := range d.refs {
		if strings.HasPrefix(ref, d.workRef(r.Branch(""))) {
			want[ref] = commit
		}
	}
	if err := d.bench.Repo.Fetch(ctx, d.Target.Remote, want); err != nil {
		return fmt.Errorf("fetching the work of round %d: %w", rd.Number, err)
	}
	return nil
}
