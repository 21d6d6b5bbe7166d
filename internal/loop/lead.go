package loop

import (
	"context"
	"fmt"
	"strings"

	"gauntlet/internal/agent"
	"gauntlet/internal/judge"
	"gauntlet/internal/run"
)

// leadTask hands the lead everything that is known, so that it spends no turn finding it.
func (r *round) leadTask(ctx context.Context) (agent.Task, error) {
	record := r.snapshot()
	rd := record.Round()
	var briefing Briefing
	var err error
	if r.Target.Briefing != nil {
		if briefing, err = r.Target.Briefing(ctx); err != nil {
			return agent.Task{}, fmt.Errorf("reading what writers have said: %w", err)
		}
	}
	if r.diff == nil {
		if r.diff, err = judge.ReadDiff(ctx, r.bench.Repo, rd.MergeBase.Commit, rd.Head.Commit); err != nil {
			return agent.Task{}, err
		}
	}

	var p agent.Prompt
	p.Add("goal", record.Goal)
	p.Add("decisions_already_made", briefing.Decisions)
	p.List("writers_guidance", guidance(&record))
	p.Add("limits", fmt.Sprintf("Round %d of at most %d. At most %d pieces.", rd.Number, record.MaxRounds, r.Pieces))
	p.Add("protected", r.fence.Summary())
	p.Add("routes", strings.Join(r.routes(), ", "))
	p.Add("references", strings.Join(r.references(), ", "))
	p.Add("bar_so_far", record.Bar)
	p.List("criteria_so_far", agent.DescribeCriteria(record.Standing()))
	p.List("last_round", lastRound(&record))
	var open, dismissed []string
	for _, f := range record.Findings {
		replies := briefing.Replies[f.ID]
		if f.State != run.Open && len(replies) == 0 {
			continue
		}
		line := agent.Describe(f)
		if f.State != run.Open {
			line += fmt.Sprintf(" (now %s)", f.State)
		}
		for _, reply := range replies {
			line += "\n  A writer replied: " + run.Normalise(reply)
		}
		open = append(open, line)
	}
	for _, d := range record.Dismissals {
		dismissed = append(dismissed, run.Normalise(d.Text+" "+d.Why))
	}
	p.List("open_findings", open)
	p.List("dismissed_by_writers", dismissed)
	p.Add("measurements", agent.Measurements(record.Counted(rd, rd.Head), true))
	p.Add("inherited_and_optional", agent.Measurements(record.InheritedOf(rd), true))
	p.Add("diff", r.diff.Prompt())
	if !r.crew.Browses(run.Lead) {
		p.Add("all_files", judge.Names(r.rules.files))
		if err := judge.AddFiles(ctx, &p, r.bench.Repo, rd.Head.Commit, r.diff.Shows); err != nil {
			return agent.Task{}, err
		}
	}
	task := r.task(run.Lead, rd.Number, "", &p)
	task.Criteria = agent.Listed(record.Standing(), record.OpenFindings())
	task.Box, err = r.readOnly(ctx, run.Lead, rd.Head.Commit)
	return task, err
}

func (r *round) task(role run.Role, round int, piece string, prompt *agent.Prompt) agent.Task {
	return agent.Task{
		Role: role, Round: round, Piece: piece,
		Instructions: agent.Instructions(role), Context: agent.Brief(r.brief), Prompt: prompt.String(),
	}
}

func guidance(r *run.Run) []string {
	var said []string
	for _, rd := range r.Rounds {
		if rd.Guidance != "" {
			said = append(said, fmt.Sprintf("Before round %d: %s", rd.Number, rd.Guidance))
		}
	}
	return said
}

// lastRound tells the lead what became of the pieces of the round before.
func lastRound(r *run.Run) []string {
	if len(r.Rounds) < 2 {
		return nil
	}
	rd := r.Rounds[len(r.Rounds)-2]
	var lines []string
	for _, p := range rd.Pieces {
		line := fmt.Sprintf("%s (%s; %s): %s. %s", p.ID, p.Title, strings.Join(p.Paths, ", "), p.State, p.Why)
		if p.State != run.Landed && p.Last().Note != "" {
			line += " Its builder said: " + p.Last().Note
		}
		lines = append(lines, run.Normalise(line))
	}
	if gap := rd.LastWhole().Deciding().Gap; gap != "" {
		lines = append(lines, "The whole did not pass: "+run.Normalise(gap))
	}
	return lines
}
