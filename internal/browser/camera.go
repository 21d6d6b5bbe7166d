package browser

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"

	"gauntlet/internal/config"
	"gauntlet/internal/run"
)

// Tall pages are cut into tiles that a model can read without scaling them down much.
const (
	tileHeight = 1600
	mostTiles  = 12
)

// A wrongTurn is a failure to reach a screen that is the app's fault, so it fails the route gate.
type wrongTurn string

func (w wrongTurn) Error() string { return string(w) }

// A screen is what a settled page shows.
type screen struct {
	URL string
	// Content is the page's words and pictures, for telling one screen from another.
	Content string
	// Heading is the first visible heading.
	Heading string
	Blank   bool
	// Busy says that the page calls itself loading.
	Busy     bool
	Password bool
	// Expected says that the text we were waiting for is there.
	Expected bool
	// Restless says why the page never came to rest.
	Restless string
}

// A camera drives one tab around one site.
type camera struct {
	*tab
	site Site
}

func (c camera) resize(ctx context.Context, v config.Viewport) error {
	if c.size == v {
		return nil
	}
	c.size = v
	return c.session(ctx).do(proto.EmulationSetDeviceMetricsOverride{Width: v.Width, Height: v.Height, DeviceScaleFactor: 1})
}

// open loads path afresh and waits for it to settle.
func (c camera) open(ctx context.Context, path, expect string) (screen, error) {
	loading, cancel := context.WithTimeout(ctx, c.site.Patience)
	defer cancel()
	c.traffic.restart()
	s, there := c.session(loading), proto.PageNavigate{URL: c.site.address(path)}
	went, err := there.Call(s)
	// Nothing is loaded if only the fragment changed, or if the last page set off somewhere just as we did.
	if err == nil && (went.LoaderID == "" || went.ErrorText == "net::ERR_ABORTED") {
		if _, err = (proto.PageNavigate{URL: blankPage}).Call(s); err == nil {
			c.traffic.restart()
			went, err = there.Call(s)
		}
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return screen{}, fmt.Errorf("the server did not answer within %s", c.site.Patience)
	case err != nil:
		return screen{}, err
	case went.ErrorText == "net::ERR_HTTP_RESPONSE_CODE_FAILURE":
		h, _ := c.traffic.sofar()
		return screen{}, badStatus(h.status)
	case went.ErrorText != "":
		return screen{}, wrongTurn(fmt.Sprintf("The page did not load (%s).", went.ErrorText))
	}
	return c.settle(ctx, expect)
}

// settle waits until the network and the page are quiet at the same time.
func (c camera) settle(ctx context.Context, expect string) (screen, error) {
	// A page that polls starts a request during every look.
	const mostLooks = 6
	giveUp := time.Now().Add(c.site.Patience)
	// The page keeps the time itself, so this later deadline is met only by one that hangs.
	ctx, cancel := context.WithTimeout(ctx, c.site.Patience*3/2)
	defer cancel()
	for look := 1; ; look++ {
		before, err := c.traffic.idle(ctx)
		var s screen
		if err == nil {
			err = c.enter(ctx)
		}
		if err == nil {
			err = c.ask(ctx, &s, "settle", expect, time.Until(giveUp).Milliseconds())
		}
		after, awaited := c.traffic.sofar()
		_, replaced := errors.AsType[*cdp.Error](err)
		switch {
		case replaced && time.Now().Before(giveUp): // the page went elsewhere while we looked
		case replaced:
			return s, errors.New("the page never settled: it keeps navigating")
		case errors.Is(err, context.DeadlineExceeded) && awaited != "":
			return s, fmt.Errorf("the page hangs, or is still waiting for %s", shorten(c.site.local(awaited)))
		case errors.Is(err, context.DeadlineExceeded):
			return s, errors.New("the page hangs")
		case err != nil:
			return s, err
		case s.Restless != "":
			return s, fmt.Errorf("the page never settled: %s", s.Restless)
		case after.standing != "" && (s.Blank || s.Busy) && time.Now().After(giveUp):
			return s, fmt.Errorf("the page is still waiting for %s", shorten(c.site.local(after.standing)))
		case after.standing != "" && (s.Blank || s.Busy): // a slow answer, not a long poll
		case awaited == "" && (after.started == before.started || look >= mostLooks):
			return s, nil
		}
	}
}

// perform takes steps as a visitor would, with the mouse and the keyboard.
func (c camera) perform(ctx context.Context, steps []config.Step, expect string) (s screen, err error) {
	for i, step := range steps {
		awaited := ""
		if i == len(steps)-1 {
			awaited = expect
		}
		if step.Goto != "" {
			s, err = c.open(ctx, step.Goto, awaited)
		} else if err = c.operate(ctx, step); err == nil {
			s, err = c.settle(ctx, awaited)
		}
		if why, ok := errors.AsType[wrongTurn](err); ok {
			return s, wrongTurn(fmt.Sprintf("Step %d (%s) failed. %s", i+1, stepName(step), why))
		}
		if err != nil {
			return s, err
		}
	}
	return s, nil
}

func (c camera) operate(ctx context.Context, step config.Step) error {
	var at struct {
		X, Y    float64
		Problem string
		Typed   bool // the field takes its value from the keyboard
	}
	patience := c.site.Patience.Milliseconds() / 3
	if step.Fill != "" {
		if err := c.ask(ctx, &at, "fill", step.Fill, step.With, patience); err != nil {
			return err
		}
	} else if err := c.ask(ctx, &at, "aim", step.Click, patience); err != nil {
		return err
	}
	switch {
	case at.Problem != "":
		return wrongTurn(at.Problem)
	case at.Typed:
		return c.session(ctx).do(proto.InputInsertText{Text: step.With})
	case step.Fill != "":
		return nil
	}
	return c.session(ctx).do(
		proto.InputDispatchMouseEvent{Type: "mouseMoved", X: at.X, Y: at.Y},
		proto.InputDispatchMouseEvent{Type: "mousePressed", X: at.X, Y: at.Y, Button: "left", ClickCount: 1},
		proto.InputDispatchMouseEvent{Type: "mouseReleased", X: at.X, Y: at.Y, Button: "left", ClickCount: 1},
	)
}

// stepName leaves out what is typed, which may be a password.
func stepName(s config.Step) string {
	switch {
	case s.Goto != "":
		return "goto " + s.Goto
	case s.Fill != "":
		return "fill " + s.Fill
	}
	return "click " + s.Click
}

// tiles cuts a page into the areas to photograph.
func tiles(v config.Viewport, pageHeight int) []run.Box {
	var areas []run.Box
	step := max(tileHeight, v.Height)
	for y := 0; y < max(pageHeight, v.Height) && len(areas) < mostTiles; y += step {
		areas = append(areas, run.Box{Y: y, Width: v.Width, Height: min(step, max(pageHeight, v.Height)-y)})
	}
	return areas
}

// shoot photographs an area of the page or, given nil, what the window shows.
func (c camera) shoot(ctx context.Context, area *run.Box) ([]byte, error) {
	capture := proto.PageCaptureScreenshot{OptimizeForSpeed: true}
	if area != nil {
		capture.Clip = &proto.PageViewport{Y: float64(area.Y), Width: float64(area.Width), Height: float64(area.Height), Scale: 1}
	}
	shot, err := capture.Call(c.session(ctx))
	if err != nil {
		return nil, fmt.Errorf("taking a screenshot: %w", err)
	}
	return shot.Data, nil
}
