package judge

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"gauntlet/internal/agent"
	"gauntlet/internal/fence"
	"gauntlet/internal/git"
	"gauntlet/internal/run"
)

// Source returns the source critic's verdict on c.
func (p *Panel) Source(ctx context.Context, c Case) (_ run.Verdict, err error) {
	diff := c.Diff
	if diff == nil {
		if diff, err = ReadDiff(ctx, p.Repo, c.From, c.To); err != nil {
			return run.Verdict{}, err
		}
	}
	prompt := charge(c, run.BySource)
	if c.whole() {
		prompt.Add("scope", "This is the whole change, with several hands in it. Judge it against the bar and the brief too, and look for parts that clash.")
	}
	measured := slices.DeleteFunc(slices.Clone(c.Criteria), func(cr run.Criterion) bool { return !cr.Method.Measured() })
	prompt.List("criteria_that_code_settles", agent.DescribeCriteria(measured))
	prompt.Add("measurements", agent.Measurements(c.After, true))
	prompt.List("paths", c.Paths)
	prompt.Add("diff", diff.Prompt())
	if !p.Browses {
		if err := AddFiles(ctx, prompt, p.Repo, c.To, c.wanted(diff)); err != nil {
			return run.Verdict{}, err
		}
	}
	q := Question{Key: c.Key + "/critic", Task: p.task(run.Critic, c, prompt), Commit: c.To}
	q.Task.Criteria = agent.Listed(c.by(run.BySource))
	critique, answered, err := p.ask(ctx, q)
	if err != nil {
		return run.Verdict{}, err
	}
	quotes := quoted{ctx: ctx, repo: p.Repo, c: c, diff: diff}
	h := hearing{Case: c, role: run.Critic, method: run.BySource, evidence: quotes.check}
	for _, cr := range measured {
		h.settled = append(h.settled, settle(c, cr))
	}
	return h.verdict(critique, answered), ctx.Err()
}

// settle is code's word on a criterion that gates measure. A piece need only
// move its gate the right way; the win still waits for every gate to pass.
func settle(c Case, cr run.Criterion) run.Assessment {
	a := run.Assessment{ID: cr.ID, Text: cr.Text, Method: cr.Method, Status: run.Pass}
	before, after := c.Before.Only(cr.Gate, cr.Route), c.After.Only(cr.Gate, cr.Route)
	checks := slices.DeleteFunc(slices.Clone(after.Checks), func(k run.Check) bool { return (k.Route != "") != (cr.Method == run.ByBrowser) })
	unmet := slices.IndexFunc(checks, func(k run.Check) bool { return k.Status != run.Pass && !k.Advisory && !k.Flaky })
	switch {
	case len(checks) == 0:
		a.Status, a.Evidence = run.Unverified, "No gate measured it."
	case cr.Gate == "" && (unmet < 0 || c.From != c.To):
		// Which gate is meant is not known, so one that still fails may be another piece's to mend.
		a.Evidence = "No gate got worse."
	case unmet < 0 && checks[0].Status != run.Pass:
		a.Status, a.Advisory, a.Evidence = checks[0].Status, true, checks[0].Sentence()
	case unmet < 0:
		a.Evidence = "The " + cr.Gate + " gate has nothing against it."
	case !c.whole() && run.Better(before, after):
		a.Evidence = "It is nearer than before. " + checks[unmet].Sentence()
	default:
		a.Status, a.Evidence = checks[unmet].Status, checks[unmet].Sentence()
	}
	return a
}

// wanted reports which files a critic that cannot read the tree should be given.
func (c Case) wanted(diff *Diff) func(string) bool {
	return func(path string) bool {
		return diff.Shows(path) || fence.Owns(c.Paths, path) ||
			slices.ContainsFunc(c.Retest, func(f run.Finding) bool { return f.Path == path })
	}
}

// filesRoom is how many bytes of whole files a prompt takes.
const filesRoom = 200_000

// AddFiles puts the wanted text files of commit in the prompt of an agent that has no tools, and names those that do not fit.
func AddFiles(ctx context.Context, prompt *agent.Prompt, repo *git.Repo, commit string, wanted func(path string) bool) error {
	all, err := repo.Files(ctx, commit)
	if err != nil {
		return err
	}
	var files []git.File
	var left []string
	room := int64(filesRoom)
	for _, f := range all {
		switch {
		case f.Mode == git.ModeSubmodule || !wanted(f.Path):
		case f.Size > room:
			left = append(left, f.Path)
		default:
			files, room = append(files, f), room-f.Size
		}
	}
	err = repo.Each(ctx, files, func(f git.File, data []byte) error {
		if utf8.Valid(data) {
			var text strings.Builder
			for i, line := range strings.Split(strings.TrimSuffix(string(data), "\n"), "\n") {
				fmt.Fprintf(&text, "%d %s\n", i+1, line)
			}
			prompt.Add("file", f.Path+"\n"+text.String())
		}
		return nil
	})
	prompt.Add("files_not_shown", Names(left))
	return err
}
