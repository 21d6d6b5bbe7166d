package browser

import (
	"context"
	"fmt"
	"net/http"

	"github.com/go-rod/rod/lib/proto"

	"gauntlet/internal/run"
)

// inspect fills in one view's sheet. The order matters: the page is
// photographed and its geometry read before anything is scrolled or focused.
func (c camera) inspect(ctx context.Context, v *visit, sheet *sheet) error {
	arrived, err := c.arrive(ctx, v)
	if err != nil {
		return err
	}
	var page struct {
		Height      int
		WatchesKeys bool
		// Ticks says that a slow interval is waiting.
		Ticks bool
	}
	if err := c.ask(ctx, &page, "hold"); err != nil {
		return err
	}
	happened, _ := c.traffic.sofar()
	sheet.record(run.GateErrors, c.errorsIn(happened))

	var survey struct {
		Gates map[string]finding
		Texts []text
		// NeedsAxe says that it is not plain whether some control has a name.
		NeedsAxe bool
	}
	if err := c.ask(ctx, &survey, "survey", c.site.Web.TargetSize); err != nil {
		return err
	}
	if arrived.wrong != "" {
		survey.Texts = nil
	}
	contrast := newContrast(survey.Texts)
	if sheet.shots, err = c.photograph(ctx, v, page.Height, contrast); err != nil {
		return err
	}
	if arrived.wrong != "" {
		// Passing the other gates on some other screen would prove nothing.
		return arrived.wrong
	}
	if page.Height > mostTiles*max(tileHeight, v.viewport.Height) {
		arrived.Note = fmt.Sprintf("the page is %d px tall; only its first %d tiles are pictured", page.Height, mostTiles)
	}
	sheet.record(run.GateRoute, arrived.finding)
	for gate, f := range survey.Gates {
		sheet.record(gate, f)
	}

	for _, gate := range []struct {
		name    string
		measure func() (finding, error)
	}{
		{run.GateNames, func() (finding, error) { return c.names(ctx, survey.NeedsAxe) }},
		{run.GateContrast, func() (finding, error) { return contrast.settle(ctx, c) }},
		{run.GateFocus, func() (finding, error) {
			return c.focus(ctx, page.WatchesKeys || len(v.route.Steps)+len(c.site.Web.Login) > 0)
		}},
	} {
		f, err := gate.measure()
		if err != nil {
			return err
		}
		sheet.record(gate.name, f)
	}
	// An interval may also leave the page, and then what was seen before it stands.
	var later finding
	if page.Ticks && c.ask(ctx, &later, "laterMotionFaults") == nil {
		sheet.record(run.GateReducedMotion, later)
	}
	return nil
}

// photograph takes the tiles that are to be kept, and those that the contrast gate asks to see.
func (c camera) photograph(ctx context.Context, v *visit, height int, contrast *contrast) (shots []run.Shot, _ error) {
	for _, area := range tiles(v.viewport, height) {
		if c.site.Pictures == "" && len(contrast.awaiting(area)) == 0 {
			continue
		}
		clip := &area
		if height <= v.viewport.Height {
			clip = nil
		}
		png, err := c.shoot(ctx, clip)
		if err != nil {
			return shots, err
		}
		if c.site.Pictures != "" {
			name, err := Save(c.site.Pictures, png, ".png")
			if err != nil {
				return shots, err
			}
			shots = append(shots, run.Shot{View: v.View, Picture: name, Area: area})
		}
		if err := contrast.confirm(png, area); err != nil {
			return shots, err
		}
	}
	return shots, nil
}

// An arrival is the route gate's result.
type arrival struct {
	finding
	// wrong says why the screen is not the one that was asked for.
	wrong wrongTurn
}

// arrive opens a route, takes its steps and scrolls through it.
func (c camera) arrive(ctx context.Context, v *visit) (arrival, error) {
	route, expect := v.route, v.route.Expect
	if len(route.Steps) > 0 {
		expect = ""
	}
	s, err := c.open(ctx, route.Path, expect)
	h, _ := c.traffic.sofar()
	if len(h.dialogs) > 0 {
		return arrival{}, fmt.Errorf("the page opened a dialog (%q), which no screenshot can show", h.dialogs[0])
	}
	if err != nil {
		return arrival{}, err
	}
	a := c.site.judgeLanding(route, s, h.status, v.nowhere)
	if a.wrong == "" && len(route.Steps) > 0 {
		if s, err = c.perform(ctx, route.Steps, route.Expect); err != nil {
			return a, err
		}
		if h, _ = c.traffic.sofar(); h.status >= http.StatusBadRequest {
			a.wrong = "The steps led to an error. " + badStatus(h.status)
		}
		// The pointer leaves, so that nothing is pictured hovered.
		if err := c.session(ctx).do(proto.InputDispatchMouseEvent{Type: "mouseMoved", X: -1, Y: -1}); err != nil {
			return a, err
		}
	}
	switch {
	case a.wrong != "":
		return a, nil
	case !s.Expected:
		a.wrong = wrongTurn(fmt.Sprintf("The page does not show the expected text %q.", route.Expect))
		return a, nil
	case s.Blank:
		a.finding = wrongTurn("The page is blank: it shows no text, picture or control.").finding()
	}
	if h, _ = c.traffic.sofar(); h.standing != "" {
		a.Note = "measured while " + shorten(c.site.local(h.standing)) + " was still open"
	}
	var stirred bool
	if err := c.ask(ctx, &stirred, "scrollThrough", mostTiles*tileHeight); err != nil {
		return a, err
	}
	if stirred || len(route.Steps) > 0 {
		_, err = c.settle(ctx, "")
	}
	return a, err
}

// names is the names gate. axe-core is slow to load, and so is loaded only for a page with something to ask it.
func (c camera) names(ctx context.Context, needsAxe bool) (f finding, err error) {
	if needsAxe {
		if _, err := c.evaluate(ctx, c.browser.axe); err != nil {
			return f, err
		}
	}
	err = c.ask(ctx, &f, "nameFaults")
	return f, err
}
