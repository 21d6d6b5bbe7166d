package browser

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"gauntlet/internal/config"
	"gauntlet/internal/run"
)

// Edition goes up whenever a gate learns to see more or less, so that no stored measurement is compared with one made by other rules.
const Edition = 2

// A Site is a running app, and what to look at in it.
type Site struct {
	// URL is the app's origin, such as http://localhost:3000.
	URL string
	// Web gives the login, routes, viewports and target size.
	Web config.Web
	// Pictures is the folder that screenshots are written to. With none, the
	// checks and faults are the same, and there are no shots.
	Pictures string
	// Progress, if set, is told of each view as it is finished, one call at a time.
	Progress func(view run.View, done, total int)
	// Patience is how long a page may take to answer, and then to settle. Zero means 20 seconds.
	Patience time.Duration
}

func (s Site) address(path string) string {
	return strings.TrimSuffix(s.URL, "/") + "/" + strings.TrimPrefix(path, "/")
}

// local drops the app's own origin, whose port may differ from one run to the next.
func (s Site) local(text string) string { return strings.ReplaceAll(text, s.address("/"), "/") }

// A visit is one view to measure, and what came of it.
type visit struct {
	run.View
	route    config.Route
	viewport config.Viewport
	// nowhere is what the app shows for an impossible path, when this route should differ from that.
	nowhere *probe
	result  run.Measurement
}

// Measure runs every browser gate on every view of site, and photographs each.
// Results are in the order of routes, viewports and gates. What a page does is
// never an error; a cancelled ctx, a dead browser or a full disk is.
func (b *Browser) Measure(ctx context.Context, site Site) (run.Measurement, error) {
	site.Patience = cmp.Or(site.Patience, 20*time.Second)
	site.Web.TargetSize = cmp.Or(site.Web.TargetSize, config.DefaultTargetSize)
	if site.Pictures != "" {
		if err := os.MkdirAll(site.Pictures, 0o755); err != nil {
			return run.Measurement{}, fmt.Errorf("making the folder for screenshots: %w", err)
		}
	}
	visits := plan(site.Web)
	var mu sync.Mutex
	done := 0
	finished := func(v *visit) {
		mu.Lock()
		defer mu.Unlock()
		if done++; site.Progress != nil {
			site.Progress(v.View, done, len(visits))
		}
	}

	// Views that share state on the server, through a login or steps, take turns so that results repeat.
	var together, inTurn []*visit
	for _, v := range visits {
		if len(v.route.Steps) == 0 {
			together = append(together, v)
		} else {
			inTurn = append(inTurn, v)
		}
	}
	// A tab that keeps its size is spared laying the last page out again.
	slices.SortStableFunc(together, func(a, b *visit) int { return cmp.Compare(a.Viewport, b.Viewport) })
	others := int(measuring.Add(1)) - 1
	defer measuring.Add(-1)
	// More tabs only fill the time that one spends waiting, which other browsers do as well. Tabs that are open already cost nothing.
	lanes := max(laneCount()-others, len(b.spares), 1)
	if len(site.Web.Login) > 0 {
		lanes = 1
	}
	err := b.tour(ctx, site, together, lanes, finished)
	if err == nil {
		err = b.tour(ctx, site, inTurn, 1, finished)
	}
	if err != nil {
		return run.Measurement{}, fmt.Errorf("measuring %s: %w", site.URL, err)
	}

	m := run.Measurement{Faults: []run.Fault{}}
	for _, v := range visits {
		m.Checks = append(m.Checks, v.result.Checks...)
		m.Faults = append(m.Faults, v.result.Faults...)
		m.Shots = append(m.Shots, v.result.Shots...)
	}
	return m, nil
}

// mostLanes bounds the tabs open at once, and with them memory.
const mostLanes = 6

// measuring counts the browsers that are at work in this process.
var measuring atomic.Int32

func laneCount() int { return min(runtime.GOMAXPROCS(0)+1, mostLanes) }

func (b *Browser) tour(ctx context.Context, site Site, visits []*visit, lanes int, finished func(*visit)) error {
	queue := make(chan *visit, len(visits))
	for _, v := range visits {
		queue <- v
	}
	close(queue)
	g, ctx := errgroup.WithContext(ctx)
	for range min(lanes, len(visits)) {
		g.Go(func() error {
			l := lane{browser: b, site: site}
			defer l.discard()
			for v := range queue {
				if err := l.measure(ctx, v); err != nil {
					return err
				}
				finished(v)
			}
			return nil
		})
	}
	return g.Wait()
}

// Views lists what Measure would look at, in its order.
func Views(web config.Web) (views []run.View) {
	for _, v := range plan(web) {
		views = append(views, v.View)
	}
	return views
}

func plan(web config.Web) []*visit {
	var visits []*visit
	probes := map[[2]string]*probe{}
	for i, name := range routeNames(web.Routes) {
		for _, viewport := range web.Viewports {
			v := &visit{View: run.View{Route: name, Viewport: viewport.String()}, route: web.Routes[i], viewport: viewport}
			if path := impossiblePath(v.route); path != "" {
				key := [2]string{path, v.Viewport}
				probes[key] = cmp.Or(probes[key], &probe{path: path})
				v.nowhere = probes[key]
			}
			visits = append(visits, v)
		}
	}
	return visits
}

// routeNames calls a route by its path, and adds its steps when another route has that path too.
func routeNames(routes []config.Route) []string {
	paths, taken := map[string]int{}, map[string]int{}
	for _, r := range routes {
		paths[r.Path]++
	}
	var names []string
	for _, r := range routes {
		name := r.Path
		if paths[r.Path] > 1 && len(r.Steps) > 0 {
			var steps []string
			for _, s := range r.Steps {
				steps = append(steps, stepName(s))
			}
			name += " (" + strings.Join(steps, ", ") + ")"
		}
		if taken[name]++; taken[name] > 1 {
			name += fmt.Sprintf(" (%d)", taken[name])
		}
		names = append(names, name)
	}
	return names
}
