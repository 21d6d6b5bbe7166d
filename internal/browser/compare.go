package browser

import (
	"cmp"
	"fmt"
	"image"
	"slices"

	"gauntlet/internal/run"
)

// A change is one view that differs between two measurements.
type change struct {
	run.View
	before, after []run.Shot
	fixed, broken []run.Fault
}

// Compare pictures at most most of the views whose pixels or faults differ.
// Views with new faults come first, then those with fixed ones, and within
// each kind every route is shown once before any is shown twice. New faults are
// outlined in red; fixed ones in red before and green after; any other change in blue.
func Compare(pictures string, before, after run.Measurement, most int) ([]run.Comparison, error) {
	var comparisons []run.Comparison
	for _, c := range changes(before, after) {
		if len(comparisons) >= most {
			break
		}
		comparison, err := c.picture(pictures)
		if err != nil {
			return nil, fmt.Errorf("comparing %s at %s: %w", c.Route, c.Viewport, err)
		}
		if comparison.Area.Height > 0 {
			comparisons = append(comparisons, comparison)
		}
	}
	return comparisons, nil
}

func changes(before, after run.Measurement) []change {
	var all []change
	seen := map[run.View]bool{}
	for _, shot := range slices.Concat(after.Shots, before.Shots) {
		if seen[shot.View] {
			continue
		}
		seen[shot.View] = true
		c := change{
			View: shot.View, before: shotsOf(before, shot.View), after: shotsOf(after, shot.View),
			fixed: faultsOnlyIn(before, after, shot.View), broken: faultsOnlyIn(after, before, shot.View),
		}
		if len(c.fixed)+len(c.broken) > 0 || !slices.Equal(c.before, c.after) {
			all = append(all, c)
		}
	}
	kind := func(c change) int { return slices.Index([]bool{len(c.broken) > 0, len(c.fixed) > 0, true}, true) }
	slices.SortStableFunc(all, func(a, b change) int { return kind(a) - kind(b) })
	turn, shown := map[run.View]int{}, map[string]int{}
	for _, c := range all {
		turn[c.View] = shown[c.Route]
		shown[c.Route]++
	}
	slices.SortStableFunc(all, func(a, b change) int { return cmp.Or(kind(a)-kind(b), turn[a.View]-turn[b.View]) })
	return all
}

func shotsOf(m run.Measurement, view run.View) []run.Shot {
	return slices.DeleteFunc(slices.Clone(m.Shots), func(s run.Shot) bool { return s.View != view })
}

func faultsOnlyIn(m, other run.Measurement, view run.View) (only []run.Fault) {
	known := map[[2]string]bool{}
	for _, f := range other.Faults {
		if f.View == view {
			known[[2]string{f.Gate, f.Selector}] = true
		}
	}
	for _, f := range m.Faults {
		if f.View == view && !known[[2]string{f.Gate, f.Selector}] {
			only = append(only, f)
		}
	}
	return only
}

func (c change) picture(dir string) (run.Comparison, error) {
	page := extent(c.before).Union(extent(c.after))
	was, is := &album{dir: dir, shots: c.before}, &album{dir: dir, shots: c.after}
	changed, err := changedArea(was, is)
	if err != nil {
		return run.Comparison{}, err
	}
	broken, fixed := boxesOf(c.broken, page), boxesOf(c.fixed, page)
	subject := cmp.Or(gather(broken), gather(fixed), changed)
	switch {
	case subject.Empty() && len(c.broken)+len(c.fixed) == 0: // other bytes, the same pixels
		return run.Comparison{}, nil
	case subject.Empty():
		subject = page
	case subject.Union(changed).Dy() <= mostCropTall-2*cropMargin:
		subject = subject.Union(changed)
	}
	area := frame(subject, page)
	// One picture tells one story, and what broke is the story.
	if len(broken) > 0 {
		fixed = nil
	}

	side := func(tiles *album, mark func(*image.RGBA)) (run.Picture, error) {
		if len(tiles.shots) == 0 {
			return "", nil
		}
		img, err := tiles.assemble(area)
		if err != nil {
			return "", err
		}
		if len(broken)+len(fixed) == 0 && changed != page {
			outline(img, changeInk, changed.Inset(-4))
		}
		mark(img)
		return saveImage(dir, img)
	}
	result := run.Comparison{View: c.View, Area: run.BoxOf(area)}
	if result.Before, err = side(was, func(img *image.RGBA) { outline(img, faultInk, fixed...) }); err != nil {
		return result, err
	}
	result.After, err = side(is, func(img *image.RGBA) {
		// A fixed element may have moved or grown, so it is the change around it that is marked.
		if len(fixed) > 0 {
			outline(img, fixedInk, cmp.Or(changed, gather(fixed)).Inset(-2))
		}
		outline(img, faultInk, broken...)
	})
	return result, err
}

// changedArea compares tile with tile.
func changedArea(before, after *album) (changed image.Rectangle, err error) {
	a, b := extent(before.shots), extent(after.shots)
	if a != b {
		changed = a.Union(b)
		changed.Min.Y = min(a.Max.Y, b.Max.Y)
	}
	var inside image.Rectangle
	// Upwards, so that the tiles left open are those that a crop most often shows.
	for i := min(len(before.shots), len(after.shots)) - 1; i >= 0; i-- {
		if before.shots[i].Picture == after.shots[i].Picture {
			continue
		}
		was, err := before.tile(i)
		if err != nil {
			return changed, err
		}
		is, err := after.tile(i)
		if err != nil {
			return changed, err
		}
		inside = inside.Union(difference(was, is, is.Rect).Add(after.shots[i].Area.Rect().Min))
	}
	return cmp.Or(inside, changed), nil
}

func extent(shots []run.Shot) (page image.Rectangle) {
	for _, s := range shots {
		page = page.Union(s.Area.Rect())
	}
	return page
}

func boxesOf(faults []run.Fault, page image.Rectangle) (boxes []image.Rectangle) {
	for _, f := range faults {
		if f.Box != nil && f.Box.Rect().Overlaps(page) {
			boxes = append(boxes, f.Box.Rect().Intersect(page))
		}
	}
	return boxes
}

// gather surrounds the first box and as many others as fit in one crop with it.
func gather(boxes []image.Rectangle) (all image.Rectangle) {
	for _, b := range boxes {
		if all.Empty() || all.Union(b).Dy() <= mostCropTall-2*cropMargin {
			all = all.Union(b)
		}
	}
	return all
}
