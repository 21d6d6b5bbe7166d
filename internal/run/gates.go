package run

import (
	"maps"
	"slices"
)

// Measurement returns what was measured of rev: nothing, if it has not been.
func (r *Run) Measurement(rev Rev) Measurement { return r.Measured[rev.Key] }

// Leftovers are the paths that any measured build has made and git does not ignore.
func (r *Run) Leftovers() []string {
	var paths []string
	for _, m := range r.Measured {
		paths = append(paths, m.Leftovers...)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// excused reports whether f does not count against rd: the merge base has it too, or a writer dismissed it.
// A broken route is never excused, because the other gates cannot see past it.
func (r *Run) excused(rd *Round, f Fault) bool {
	id := f.ID()
	_, inherited := slices.BinarySearch(rd.Inherited, id)
	return f.Gate != GateRoute && (inherited || r.IsDismissed(id))
}

// Counted returns the measurement of rev as it counts in rd: without excused
// faults, and with the checks that failed only on those as passes.
func (r *Run) Counted(rd *Round, rev Rev) Measurement {
	m := r.Measurement(rev)
	counts := map[checkKey]bool{} // present if the check has faults, true if one of them counts
	counted := Measurement{Checks: slices.Clone(m.Checks), Shots: m.Shots}
	grown := grownFaults(r.Measurement(rd.Head), m) // inheriting a fault is no licence to deepen it
	for _, f := range m.Faults {
		k, keep := checkKey{f.Gate, f.View}, !r.excused(rd, f) || grown[f.ID()] && !r.IsDismissed(f.ID())
		counts[k] = counts[k] || keep
		if keep {
			counted.Faults = append(counted.Faults, f)
		}
	}
	for i, c := range counted.Checks {
		if count, ok := counts[c.key()]; ok && !count && c.Status == Fail {
			counted.Checks[i].Status = Pass
		}
	}
	return counted
}

// InheritedOf returns the faults of rd's head that its merge base has too, with their checks.
func (r *Run) InheritedOf(rd *Round) Measurement {
	m := r.Measurement(rd.Head)
	faults := filter(m.Faults, func(f Fault) bool { return r.excused(rd, f) && !r.IsDismissed(f.ID()) })
	failing := map[checkKey]bool{}
	for _, f := range faults {
		failing[checkKey{f.Gate, f.View}] = true
	}
	return Measurement{Faults: faults, Checks: filter(m.Checks, func(c Check) bool { return failing[c.key()] })}
}

// Inherit returns the sorted IDs of the faults of head that its merge base has too.
func Inherit(base, head Measurement) []string {
	broken, still, grown := base.brokenViews(), head.faultIDs(), grownFaults(base, head)
	ids := map[string]bool{}
	for _, f := range base.Faults {
		if id := f.ID(); f.Gate != GateRoute && !broken[f.View] && still[id] && !grown[id] {
			ids[id] = true
		}
	}
	return slices.Sorted(maps.Keys(ids))
}

// brokenViews are those that showed some other screen than their route's, so that the other gates tell nothing of it.
func (m Measurement) brokenViews() map[View]bool {
	broken := map[View]bool{}
	for _, c := range m.Checks {
		if c.Gate == GateRoute && c.Status != Pass {
			broken[c.View] = true
		}
	}
	return broken
}

// Shows reports whether v was seen to show its own screen.
func (m Measurement) Shows(v View) bool {
	return slices.ContainsFunc(m.Checks, func(c Check) bool { return c.key() == checkKey{GateRoute, v} && c.Status == Pass })
}

type checkKey struct {
	gate string
	view View
}

func (c Check) key() checkKey { return checkKey{c.Gate, c.View} }

// Limited reports whether c is judged by a number rather than by an exit code.
func (c Check) Limited() bool { return c.Min != nil || c.Max != nil }

// Excess is how far c's number lies outside its limits.
func (c Check) Excess() float64 {
	switch {
	case c.Value == nil:
		return 0
	case c.Max != nil && *c.Value > *c.Max:
		return *c.Value - *c.Max
	case c.Min != nil && *c.Value < *c.Min:
		return *c.Min - *c.Value
	}
	return 0
}

// Unmet returns the checks that stand between m and a win.
func (m Measurement) Unmet() []Check {
	return filter(m.Checks, func(c Check) bool { return c.Status != Pass && !c.Advisory })
}

// Passes reports whether every gate ran and passed.
func (m Measurement) Passes() bool { return len(m.Checks) > 0 && len(m.Unmet()) == 0 }

// Only narrows m to one gate and one route. An empty name leaves that side open.
func (m Measurement) Only(gate, route string) Measurement {
	match := func(g string, v View) bool { return (gate == "" || g == gate) && (route == "" || v.Route == route) }
	return Measurement{
		Checks: filter(m.Checks, func(c Check) bool { return match(c.Gate, c.View) }),
		Faults: filter(m.Faults, func(f Fault) bool { return match(f.Gate, f.View) }),
		Shots:  filter(m.Shots, func(s Shot) bool { return match(gate, s.View) }),
	}
}

// A Regression is one gate that got worse in one view.
type Regression struct {
	Before, After Check
	// Faults are the new ones.
	Faults []Fault
}

// Worse returns the gates that got worse from before to after: a pass became
// anything else, a failing number moved further from its limit or could no
// longer be read, a new fault appeared, or a box that clipped hides more. Counts
// of faults decide nothing, and nobody is blamed for an advisory or a flaky gate.
func Worse(before, after Measurement) []Regression {
	known, grown := before.faultIDs(), grownFaults(before, after)
	fresh := map[checkKey][]Fault{}
	for _, f := range after.Faults {
		if !known[f.ID()] || grown[f.ID()] {
			k := checkKey{f.Gate, f.View}
			fresh[k] = append(fresh[k], f)
		}
	}
	now, broken := after.byKey(), before.brokenViews()
	var worse []Regression
	for _, b := range before.Checks {
		a, ok := now[b.key()]
		if !ok {
			a = Check{Gate: b.Gate, View: b.View, Status: Unverified, Reason: "it did not run"}
		}
		// Whoever mends a route is not to blame for what was waiting behind it.
		if b.Advisory || b.Flaky || a.Flaky || broken[b.View] {
			continue
		}
		slipped := b.Status == Pass && a.Status != Pass
		further := b.Value != nil && b.Status == Fail && (a.Value == nil || a.Excess() > b.Excess())
		// A gate that could not look before has no earlier faults to compare with.
		var faults []Fault
		if b.Status != Unverified {
			faults = fresh[b.key()]
		}
		if slipped || further || len(faults) > 0 {
			worse = append(worse, Regression{b, a, faults})
		}
	}
	return worse
}

// Cured counts the faults and the failing commands of before that after was seen not to have.
func Cured(before, after Measurement) int {
	now, left := after.byKey(), after.faultIDs()
	cured := map[string]bool{}
	for _, f := range before.Faults {
		if a, ok := now[checkKey{f.Gate, f.View}]; ok && a.Status != Unverified && !left[f.ID()] {
			cured[f.ID()] = true
		}
	}
	for _, b := range before.Checks {
		if b.View == (View{}) && b.Status == Fail && now[b.key()].Status == Pass {
			cured[b.Gate] = true
		}
	}
	return len(cured)
}

// Better reports whether after cured something or brought a failing number nearer to its limit.
func Better(before, after Measurement) bool {
	now := after.byKey()
	return Cured(before, after) > 0 || slices.ContainsFunc(before.Checks, func(b Check) bool {
		a := now[b.key()]
		return a.Value != nil && !a.Flaky && a.Excess() < b.Excess()
	})
}

// Rerun returns m with every check that came out differently in again, a second run on the same tree, marked as flaky.
func (m Measurement) Rerun(again Measurement) Measurement {
	second := again.byKey()
	m.Checks = slices.Clone(m.Checks)
	for i, c := range m.Checks {
		if o, ok := second[c.key()]; ok && !c.Flaky && (o.Status == Pass) != (c.Status == Pass) {
			c.Status, c.Flaky, c.Reason, c.Log = Unverified, true, "flaky: it passed and failed on the same commit", c.Log+o.Log
			m.Checks[i] = c
		}
	}
	return m
}

// Flaky names the gates that both passed and failed on m's tree.
func (m Measurement) Flaky() []string {
	var names []string
	for _, c := range m.Checks {
		if c.Flaky && !c.Advisory {
			names = append(names, c.Gate)
		}
	}
	return names
}

func (m Measurement) byKey() map[checkKey]Check {
	checks := make(map[checkKey]Check, len(m.Checks))
	for _, c := range m.Checks {
		checks[c.key()] = c
	}
	return checks
}

// grownFaults returns the IDs of the faults that hide more, in some view, than they did before.
func grownFaults(before, after Measurement) map[string]bool {
	hid, grown := map[[2]string]int{}, map[string]bool{}
	for _, f := range before.Faults {
		hid[[2]string{f.ID(), f.Viewport}] = f.Hidden
	}
	for _, f := range after.Faults {
		if was := hid[[2]string{f.ID(), f.Viewport}]; was > 0 && f.Hidden > was {
			grown[f.ID()] = true
		}
	}
	return grown
}

func (m Measurement) faultIDs() map[string]bool {
	ids := make(map[string]bool, len(m.Faults))
	for _, f := range m.Faults {
		ids[f.ID()] = true
	}
	return ids
}
