package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"slices"
	"strings"

	"gauntlet/internal/run"
)

var (
	//go:embed measure.html
	measureHTML string
	//go:embed measure.css
	measureCSS string
)

// A RouteResult is what the browser gates found on one route, over all viewports.
type RouteResult struct {
	Route string
	// Cells has one entry for each of [run.BrowserGates].
	Cells []Cell
	// Faults are in the order of the gates.
	Faults []Fault
	// Remarks say why gates are unverified, and what else is worth knowing.
	Remarks []string
}

// A Cell is one gate's worst status on a route, and how many elements fail it.
type Cell struct {
	Gate   string
	Status run.Status
	Faults int
}

// ByRoute arranges a measurement of browser gates for reading.
func ByRoute(m run.Measurement) []RouteResult {
	var results []RouteResult
	checks, faults := map[string][]run.Check{}, map[string][]run.Fault{}
	for _, c := range m.Checks {
		if checks[c.Route] == nil {
			results = append(results, RouteResult{Route: c.Route})
		}
		checks[c.Route] = append(checks[c.Route], c)
	}
	for _, f := range m.Faults {
		faults[f.Route] = append(faults[f.Route], f)
	}
	for i := range results {
		r := &results[i]
		folded := Faults(faults[r.Route])
		for _, gate := range run.BrowserGates {
			own := slices.DeleteFunc(slices.Clone(folded), func(f Fault) bool { return f.Gate != gate })
			cell := Cell{Gate: gate, Status: run.Pass, Faults: len(own)}
			for _, c := range checks[r.Route] {
				if c.Gate == gate && c.Status != run.Pass && cell.Status != run.Fail {
					cell.Status = c.Status
				}
				if c.Gate == gate && c.Reason != "" {
					r.Remarks = appendNew(r.Remarks, remark(c))
				}
			}
			r.Cells, r.Faults = append(r.Cells, cell), append(r.Faults, own...)
		}
	}
	return results
}

func remark(c run.Check) string {
	if c.Status == run.Unverified {
		return sentence("Unverified: " + c.Reason)
	}
	return sentence(capital(c.Reason))
}

// Measured sums a measurement up in a line, and as one status.
func Measured(m run.Measurement) (string, run.Status) {
	views, unverified := map[run.View]bool{}, 0
	for _, c := range m.Checks {
		views[c.View] = true
		if c.Status == run.Unverified {
			unverified++
		}
	}
	in := " in " + count(len(views), "view")
	switch faults := len(Faults(m.Faults)); {
	case faults > 0 && unverified > 0:
		return count(faults, "fault") + in + ", and " + count(unverified, "check") + " unverified", run.Fail
	case faults > 0:
		return count(faults, "fault") + in, run.Fail
	case unverified > 0:
		return "No faults" + in + ", but " + count(unverified, "check") + " unverified", run.Unverified
	}
	return "Every gate passes" + in, run.Pass
}

// A figure is one view's screenshot, with its faults ringed.
type figure struct {
	Viewport      string
	Width, Height int
	Shots         []run.Shot
	Rings         []ring
}

// A ring's place is in percent of the page, so it scales with the picture.
type ring struct {
	Number                   int
	Text                     string
	Left, Top, Width, Height float64
}

// MeasurePage is the HTML report of `gauntlet measure`. It finds its screenshots in the folder pictures, beside it.
func MeasurePage(site string, m run.Measurement, pictures string) string {
	type section struct {
		RouteResult
		Figures []figure
	}
	var sections []section
	for _, r := range ByRoute(m) {
		sections = append(sections, section{r, figures(r, m)})
	}
	headline, status := Measured(m)
	funcs := template.FuncMap{"clean": Clean, "join": strings.Join, "next": func(i int) int { return i + 1 }, "percent": func(v float64) string { return fmt.Sprintf("%.3f%%", v) }}
	var page strings.Builder
	must(template.Must(template.New("").Funcs(funcs).Parse(measureHTML)).Execute(&page, map[string]any{
		"Site": site, "Headline": headline, "Status": status, "Gates": run.BrowserGates, "Routes": sections,
		"Pictures": pictures, "CSS": template.CSS(pageCSS + measureCSS),
	}))
	return page.String()
}

func figures(r RouteResult, m run.Measurement) []figure {
	var all []figure
	for _, s := range m.Shots {
		if s.Route != r.Route {
			continue
		}
		if s.Area.Y == 0 || all == nil {
			all = append(all, figure{Viewport: s.Viewport, Width: s.Area.Width})
		}
		last := &all[len(all)-1]
		last.Shots, last.Height = append(last.Shots, s), last.Height+s.Area.Height
	}
	numbers := map[string]int{}
	for i, f := range r.Faults {
		numbers[f.ID()] = i + 1
	}
	for i := range all {
		fig := &all[i]
		across := func(px int) float64 { return 100 * float64(max(0, min(px, fig.Width))) / float64(fig.Width) }
		down := func(px int) float64 { return 100 * float64(max(0, min(px, fig.Height))) / float64(fig.Height) }
		for _, f := range m.Faults {
			if b := f.Box; b != nil && f.View == (run.View{Route: r.Route, Viewport: fig.Viewport}) {
				left, top := across(b.X), down(b.Y)
				if width, height := across(b.X+b.Width)-left, down(b.Y+b.Height)-top; width > 0 && height > 0 {
					fig.Rings = append(fig.Rings, ring{numbers[f.ID()], f.Text, left, top, width, height})
				}
			}
		}
	}
	return all
}
