package run

// Screens pairs whole screenshots that differ between before and after: the first such tile of each route, up to most.
func Screens(before, after Measurement, most int) []Comparison {
	type place struct {
		View
		top int
	}
	was := map[place]Picture{}
	for _, s := range before.Shots {
		was[place{s.View, s.Area.Y}] = s.Picture
	}
	var screens []Comparison
	shown := map[string]int{}
	for _, s := range after.Shots {
		old := was[place{s.View, s.Area.Y}]
		if old == s.Picture {
			continue
		}
		c := Comparison{View: s.View, Before: old, After: s.Picture, Area: s.Area}
		// Of a route's viewports, the widest reads best in a report.
		if i, ok := shown[s.Route]; ok && s.Area.Width > screens[i].Area.Width {
			screens[i] = c
		} else if !ok && len(screens) < most {
			shown[s.Route], screens = len(screens), append(screens, c)
		}
	}
	return screens
}
