// Package judge puts work before critics, and keeps them honest.
//
// What a critic is shown is built here from a Case, which has no field for a
// builder's note, a commit message or a conversation: critics are blind by
// construction. What a critic says is only a claim until code has found its
// evidence, and the verdict is derived from the claims that survive.
package judge

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"gauntlet/internal/agent"
	"gauntlet/internal/config"
	"gauntlet/internal/git"
	"gauntlet/internal/run"
)

// A Panel is the critics and judges of one round.
type Panel struct {
	Repo  *git.Repo
	Brief config.Written
	// Pictures is the folder of screenshots.
	Pictures string
	// Browses says that the source critic can read the tree itself; if not, files go in its prompt.
	Browses bool

	// Critic and Judge each ask one fresh agent. A Failure leaves the verdict unverified; any other error ends the judging.
	Critic func(context.Context, Question, func(agent.Critique) error) (agent.Critique, error)
	Judge  func(context.Context, Question, func(agent.Preference) error) (agent.Preference, error)
}

// A Question is one call to an agent.
type Question struct {
	// Key is the same whenever this is asked of the same work.
	Key  string
	Task agent.Task
	// Commit is the tree that the agent may read, and empty for one that sees no code.
	Commit string
}

// A Failure is an agent that gave no usable answer, and says why.
type Failure string

func (f Failure) Error() string { return string(f) }

// A Case is everything that critics may know about some work.
type Case struct {
	Key   string
	Round int
	// Piece, Title and Paths are empty when the whole is judged.
	Piece, Title string
	Paths        []string
	Bar          string
	Criteria     []run.Criterion
	// Retest are the open findings to look at again.
	Retest    []run.Finding
	Dismissed []run.Dismissal

	// From and To are the commits whose difference is the work, and Before and After their measurements.
	From, To      string
	Before, After run.Measurement
	// Diff is that difference, if the caller has read it already.
	Diff *Diff
	// Changed are the views whose pixels differ, the most telling first.
	Changed []run.Comparison
}

func (c Case) whole() bool { return c.Piece == "" }

// by returns the criteria and findings that method can observe.
func (c Case) by(method run.Method) (criteria []run.Criterion, retest []run.Finding) {
	criteria = slices.DeleteFunc(slices.Clone(c.Criteria), func(cr run.Criterion) bool { return cr.Method != method })
	retest = slices.DeleteFunc(slices.Clone(c.Retest), func(f run.Finding) bool { return f.Method() != method })
	return criteria, retest
}

// Hear returns the source critic's verdict on c and, where there is something to see, the visual critic's.
func (p *Panel) Hear(ctx context.Context, c Case) ([]run.Verdict, error) {
	verdicts := make([]run.Verdict, 1, 2)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		verdicts[0], err = p.Source(ctx, c)
		return err
	})
	var seen run.Verdict
	criteria, retest := c.by(run.ByScreenshot)
	look := len(criteria)+len(retest)+len(c.Changed) > 0
	if look {
		group.Go(func() (err error) {
			seen, err = p.Visual(ctx, c)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	if look {
		verdicts = append(verdicts, seen)
	}
	return verdicts, nil
}

func (p *Panel) task(role run.Role, c Case, prompt *agent.Prompt) agent.Task {
	return agent.Task{
		Role: role, Round: c.Round, Piece: c.Piece,
		Instructions: agent.Instructions(role), Context: agent.Brief(p.Brief), Prompt: prompt.String(),
	}
}

// charge starts a critic's prompt with what it is to decide.
func charge(c Case, method run.Method) *agent.Prompt {
	criteria, retest := c.by(method)
	var prompt agent.Prompt
	prompt.Add("bar", c.Bar)
	prompt.Add("piece", c.Title)
	prompt.List("criteria", agent.DescribeCriteria(criteria))
	var open, dismissed []string
	for _, f := range retest {
		open = append(open, agent.Describe(f))
	}
	for _, d := range c.Dismissed {
		dismissed = append(dismissed, run.Normalise(d.Text))
	}
	prompt.List("open_findings", open)
	prompt.List("dismissed_findings", dismissed)
	return &prompt
}

// ask puts q to a critic. If the critic fails to answer, the critique says so and is unverified.
func (p *Panel) ask(ctx context.Context, q Question) (_ agent.Critique, answered bool, _ error) {
	reminded := false
	critique, err := p.Critic(ctx, q, func(c agent.Critique) error {
		// Only a pass is sent back for what it left out: asking again after a fail could turn it into a pass.
		for _, want := range q.Task.Criteria {
			assessed := slices.ContainsFunc(c.Criteria, func(a agent.Assessment) bool { return a.ID == want.ID })
			if !assessed && c.Verdict == run.Pass && len(c.Findings) == 0 && !reminded {
				reminded = true
				return fmt.Errorf("%s has no status: give every listed id one", want.ID)
			}
		}
		return nil
	})
	if failure := Failure(""); errors.As(err, &failure) {
		return agent.Critique{Verdict: run.Unverified, Gap: "The critic gave no verdict: " + string(failure)}, false, nil
	}
	return critique, err == nil, err
}
