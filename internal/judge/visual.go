package judge

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"gauntlet/internal/agent"
	"gauntlet/internal/browser"
	"gauntlet/internal/run"
)

// Visual returns the visual critic's verdict on c, with the blind comparisons that go with it.
func (p *Panel) Visual(ctx context.Context, c Case) (run.Verdict, error) {
	shots, err := p.exhibits(c)
	if err != nil {
		return run.Verdict{}, err
	}
	h := hearing{Case: c, role: run.Visual, method: run.ByScreenshot, evidence: pictured{p.Pictures, shots}.check}
	if len(shots) == 0 {
		v := run.Verdict{By: run.Visual, Criteria: h.asked(), Gap: "There was no screen to look at."}
		for i := range v.Criteria {
			v.Criteria[i].Status = run.Unverified
		}
		v.Derive(run.Pass)
		return v, nil
	}

	var critique agent.Critique
	var answered bool
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		critique, answered, err = p.look(ctx, c, shots)
		return err
	})
	group.Go(func() (err error) {
		h.duels, h.settled, err = p.duels(ctx, c)
		return err
	})
	if err := group.Wait(); err != nil {
		return run.Verdict{}, err
	}
	// A criterion that a duel settled is no longer the critic's.
	h.Criteria = slices.DeleteFunc(slices.Clone(c.Criteria), func(cr run.Criterion) bool {
		return slices.ContainsFunc(h.settled, func(a run.Assessment) bool { return a.ID == cr.ID })
	})
	return h.verdict(critique, answered), nil
}

func (p *Panel) look(ctx context.Context, c Case, shots []run.Shot) (agent.Critique, bool, error) {
	var images []agent.Image
	var legend []string
	for i, s := range shots {
		images = append(images, p.image(imageID(i), s))
		legend = append(legend, fmt.Sprintf("%s: %s at %s, %d×%d px from %d px down the page", imageID(i), s.Route, s.Viewport, s.Area.Width, s.Area.Height, s.Area.Y))
	}
	for i, ref := range p.Brief.References[:min(len(p.Brief.References), MostReferences)] {
		file, err := p.file(ref)
		if err != nil {
			return agent.Critique{}, false, err
		}
		id := fmt.Sprintf("reference%d", i+1)
		images, legend = append(images, agent.Image{ID: id, File: file}), append(legend, id+": the brief's "+ref.Path)
	}
	prompt := charge(c, run.ByScreenshot)
	prompt.Add("measurements", agent.Measurements(onScreen(c.After), false))
	prompt.List("pictures", legend)
	q := Question{Key: c.Key + "/visual", Task: p.task(run.Visual, c, prompt)}
	q.Task.Criteria, q.Task.Images = agent.Listed(c.by(run.ByScreenshot)), images
	return p.ask(ctx, q)
}

func imageID(i int) string { return fmt.Sprintf("screen%d", i+1) }

func (p *Panel) image(id string, s run.Shot) agent.Image {
	return agent.Image{ID: id, File: filepath.Join(p.Pictures, string(s.Picture)), Route: s.Route, Viewport: s.Viewport}
}

// onScreen narrows m to what the browser measured.
func onScreen(m run.Measurement) run.Measurement {
	m.Checks = slices.DeleteFunc(slices.Clone(m.Checks), func(c run.Check) bool { return c.Route == "" })
	return m
}

// pictured checks a visual critic's evidence.
type pictured struct {
	dir   string
	shots []run.Shot
}

func (e pictured) check(claim agent.Claim, f *run.Finding) (where, what string, _ error) {
	for i, s := range e.shots {
		if strings.TrimSpace(claim.Image) != imageID(i) {
			continue
		}
		f.View, f.Picture = s.View, s.Picture
		if box, ok := readBox(claim.Box); ok {
			within := box.Rect().Intersect(image.Rect(0, 0, s.Area.Width, s.Area.Height))
			if within.Empty() {
				return "", "", errors.New("its box is outside the picture")
			}
			f.Box = new(run.BoxOf(within.Add(s.Area.Rect().Min)))
			if crop, err := browser.Crop(e.dir, s.Picture, run.BoxOf(within)); err == nil {
				f.Picture = crop
			}
		}
		return s.Route, strings.ToLower(cmp.Or(claim.Quote, claim.Text)), nil
	}
	return "", "", fmt.Errorf("the critic was shown no screen called “%s”", clip(claim.Image, 80))
}

// readBox reads a box given as four numbers or as an object.
func readBox(given any) (run.Box, bool) {
	data, _ := json.Marshal(given) // It came from JSON.
	var n [4]float64
	var o struct{ X, Y, W, H, Width, Height float64 }
	if json.Unmarshal(data, &o) == nil {
		n = [4]float64{o.X, o.Y, max(o.W, o.Width), max(o.H, o.Height)}
	} else if json.Unmarshal(data, &n) != nil {
		return run.Box{}, false
	}
	box := run.Box{X: int(n[0]), Y: int(n[1]), Width: int(n[2]), Height: int(n[3])}
	return box, box.Width > 0 && box.Height > 0
}
