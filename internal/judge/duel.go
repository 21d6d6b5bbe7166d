package judge

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"gauntlet/internal/agent"
	"gauntlet/internal/config"
	"gauntlet/internal/run"
)

// duels holds the blind comparisons that c calls for: a piece against its own
// start, and the whole against each reference that a criterion names.
func (p *Panel) duels(ctx context.Context, c Case) ([]run.Duel, []run.Assessment, error) {
	if !c.whole() {
		before, after, ok := samePlace(c)
		if !ok {
			return nil, nil, nil
		}
		duel, err := p.duel(ctx, c, "before", p.image("", after), p.image("", before))
		return []run.Duel{duel}, nil, err
	}
	var duels []run.Duel
	var settled []run.Assessment
	for _, cr := range c.Criteria {
		i := slices.IndexFunc(p.Brief.References, func(r config.Reference) bool { return r.Path == cr.Reference })
		if i < 0 || cr.Method != run.ByScreenshot {
			continue
		}
		shot, ok := nearest(c.After.Only("", cr.Route).Shots, p.Brief.References[i].Width)
		if !ok {
			continue
		}
		work := p.image("", shot)
		file, err := p.file(p.Brief.References[i])
		if err != nil {
			return nil, nil, err
		}
		duel, err := p.duel(ctx, c, cr.ID, work, agent.Image{File: file, Route: work.Route, Viewport: work.Viewport})
		if err != nil {
			return nil, nil, err
		}
		duel.Reference = cr.Reference
		duels = append(duels, duel)
		settled = append(settled, run.Assessment{ID: cr.ID, Text: cr.Text, Method: cr.Method, Status: duel.Status, Evidence: duel.Why})
	}
	return duels, settled, nil
}

// samePlace finds the most telling pair of tiles that differ and show the same part of the same screen.
func samePlace(c Case) (before, after run.Shot, ok bool) {
	for _, changed := range c.Changed {
		if !c.Before.Shows(changed.View) || !c.After.Shows(changed.View) {
			continue
		}
		for _, a := range c.After.Shots {
			for _, b := range c.Before.Shots {
				if a.View == changed.View && b.View == a.View && b.Area.Y == a.Area.Y && b.Picture != a.Picture {
					return b, a, true
				}
			}
		}
	}
	return before, after, false
}

// nearest returns the top of the screen whose width is most like a reference's.
func nearest(shots []run.Shot, width int) (best run.Shot, ok bool) {
	for _, s := range shots {
		if s.Area.Y == 0 && (!ok || abs(s.Area.Width-width) < abs(best.Area.Width-width)) {
			best, ok = s, true
		}
	}
	return best, ok
}

const noJudge = "A judge gave no answer."

// duel has two fresh judges compare work with its rival, one in each order. Unless they agree it is a tie.
func (p *Panel) duel(ctx context.Context, c Case, name string, work, rival agent.Image) (run.Duel, error) {
	criteria, _ := c.by(run.ByScreenshot)
	var prompt agent.Prompt
	prompt.Add("bar", c.Bar)
	prompt.List("criteria", agent.DescribeCriteria(criteria))

	var said [2]agent.Preference
	group, ctx := errgroup.WithContext(ctx)
	for i, pair := range [][]agent.Image{{work, rival}, {rival, work}} {
		pair[0].ID, pair[1].ID = "a", "b"
		q := Question{Key: fmt.Sprintf("%s/judge/%s/%d", c.Key, name, i), Task: p.task(run.Judge, c, &prompt)}
		q.Task.Criteria, q.Task.Images = agent.Listed(criteria, nil), pair
		group.Go(func() (err error) {
			said[i], err = p.Judge(ctx, q, nil)
			if failure := Failure(""); errors.As(err, &failure) {
				said[i], err = agent.Preference{}, nil
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return run.Duel{}, err
	}
	switch first, second := said[0].Winner, said[1].Winner; {
	case first == "a" && second == "b":
		return run.Duel{Status: run.Pass, Why: clip(said[0].Why, maxText)}, nil
	case first == "b" && second == "a":
		return run.Duel{Status: run.Fail, Why: clip(said[0].Why, maxText)}, nil
	case first == "" || second == "":
		return run.Duel{Status: run.Unverified, Why: noJudge}, nil
	case first == "tie" && second == "tie":
		return run.Duel{Status: run.Unverified, Why: "Neither judge had a preference."}, nil
	}
	return run.Duel{Status: run.Unverified, Why: "The judges disagreed when the order was swapped."}, nil
}
