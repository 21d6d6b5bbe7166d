package judge

import (
	"path/filepath"
	"slices"

	"gauntlet/internal/browser"
	"gauntlet/internal/config"
	"gauntlet/internal/run"
)

// A visual critic is shown at most this many screens and references.
const (
	mostShots      = 16
	MostReferences = 4
)

// exhibits chooses what the visual critic sees. Criteria and open findings need
// their screens whole; where pixels merely changed, the changed part is enough.
func (p *Panel) exhibits(c Case) ([]run.Shot, error) {
	criteria, retest := c.by(run.ByScreenshot)
	if len(criteria)+len(retest) == 0 {
		return p.crops(c)
	}
	views, routes := map[run.View]bool{}, map[string]bool{}
	for _, changed := range c.Changed {
		views[changed.View] = true
	}
	for _, f := range retest {
		views[f.View] = true
	}
	everywhere := false
	for _, cr := range criteria {
		routes[cr.Route] = true
		everywhere = everywhere || len(c.After.Only("", cr.Route).Shots) == 0 || cr.Route == "" && (c.whole() || len(c.Changed) == 0)
	}
	wanted := func(s run.Shot) bool { return views[s.View] || routes[s.Route] }
	shots := slices.DeleteFunc(slices.Clone(c.After.Shots), func(s run.Shot) bool { return !everywhere && !wanted(s) })

	// With too many to show: what was asked for and what changed, then the tops of pages, then the first viewport.
	before := map[run.Picture]bool{}
	for _, s := range c.Before.Shots {
		before[s.Picture] = true
	}
	var viewports []string
	for _, s := range shots {
		if !slices.Contains(viewports, s.Viewport) {
			viewports = append(viewports, s.Viewport)
		}
	}
	rank := func(s run.Shot) []int {
		return []int{unless(wanted(s)), unless(!before[s.Picture]), s.Area.Y, slices.Index(viewports, s.Viewport)}
	}
	slices.SortStableFunc(shots, func(a, b run.Shot) int { return slices.Compare(rank(a), rank(b)) })
	return shots[:min(len(shots), mostShots)], nil
}

// unless sorts what is true first.
func unless(b bool) int {
	if b {
		return 0
	}
	return 1
}

// crops returns the changed parts of the screens, without the outlines that people are shown.
func (p *Panel) crops(c Case) ([]run.Shot, error) {
	var crops []run.Shot
	for _, changed := range c.Changed {
		for _, s := range c.After.Shots {
			part := s.Area.Rect().Intersect(changed.Area.Rect())
			if s.View != changed.View || part.Empty() || len(crops) == mostShots {
				continue
			}
			picture, err := browser.Cut(p.Pictures, s.Picture, run.BoxOf(part.Sub(s.Area.Rect().Min)))
			if err != nil {
				return nil, err
			}
			crops = append(crops, run.Shot{View: s.View, Picture: picture, Area: run.BoxOf(part)})
		}
	}
	return crops, nil
}

// file writes a reference among the screenshots, under a name that tells nothing.
func (p *Panel) file(ref config.Reference) (string, error) {
	name, err := browser.Save(p.Pictures, ref.Image, ref.Ext)
	return filepath.Join(p.Pictures, string(name)), err
}
