package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/go-rod/rod/lib/proto"
)

// A lane measures views one after another, in one tab for as long as that tab can be trusted.
type lane struct {
	browser *Browser
	site    Site
	tab     *tab
	// lockedOut is why the login failed. It is not tried again.
	lockedOut error
}

func (l *lane) discard() {
	if l.tab != nil {
		l.tab.close()
		l.tab = nil
	}
}

func (l *lane) measure(ctx context.Context, v *visit) error {
	if v.nowhere != nil {
		v.nowhere.once.Do(func() {
			v.nowhere.err = l.with(ctx, v, func(ctx context.Context, c camera) (err error) {
				v.nowhere.screen, err = c.open(ctx, v.nowhere.path, "")
				return err
			})
		})
	}
	sheet := newSheet(v.View)
	err := l.with(ctx, v, func(ctx context.Context, c camera) error { return c.inspect(ctx, v, sheet) })
	if err != nil {
		if err := cmp.Or(ctx.Err(), l.browser.Ping(ctx)); err != nil {
			return err
		}
		if _, disk := errors.AsType[*fs.PathError](err); disk {
			return err
		}
		sheet.abandon(err)
	}
	if len(v.route.Steps) > 0 {
		l.discard()
	}
	v.result = sheet.measurement()
	return nil
}

// with lends work a tab that is logged in or else has no memory of the site.
func (l *lane) with(ctx context.Context, v *visit, work func(context.Context, camera) error) (err error) {
	if l.lockedOut != nil {
		return l.lockedOut
	}
	fresh := l.tab == nil
	if fresh {
		if l.tab, err = l.browser.takeTab(ctx); err != nil {
			return fmt.Errorf("opening a tab: %w", err)
		}
	}
	c := camera{l.tab, l.site}
	// Each wait has its own deadline. This one is for a page that hangs between them.
	ctx, cancel := context.WithTimeout(ctx, l.site.Patience*time.Duration(6+len(l.site.Web.Login)+len(v.route.Steps)))
	defer cancel()
	defer context.AfterFunc(c.life, cancel)()

	err = c.resize(ctx, v.viewport)
	if err == nil && fresh {
		err = c.login(ctx)
		l.lockedOut = err
	}
	if err == nil {
		err = work(ctx, c)
	}
	// The wrong screen is still a sound page, and a new tab costs a process.
	_, astray := errors.AsType[wrongTurn](err)
	switch {
	case (err == nil || astray && l.lockedOut == nil) && c.forget(ctx) == nil:
		return err
	case c.life.Err() != nil:
		err = context.Cause(c.life)
	case errors.Is(err, context.DeadlineExceeded):
		err = errors.New("the page hangs")
	}
	l.discard()
	return err
}

func (c camera) login(ctx context.Context) error {
	steps := c.site.Web.Login
	if len(steps) > 0 && steps[0].Goto == "" {
		if _, err := c.open(ctx, "/", ""); err != nil {
			return err
		}
	}
	_, err := c.perform(ctx, steps, "")
	if why, ok := errors.AsType[wrongTurn](err); ok {
		return "Could not log in. " + why
	}
	return err
}

// forget makes the next view a first visit, whichever views this tab has shown. A login is kept.
func (c camera) forget(ctx context.Context) error {
	if len(c.site.Web.Login) > 0 {
		return nil
	}
	if err := c.ask(ctx, nil, "leave"); err != nil {
		return err
	}
	return c.session(ctx).do(proto.StorageClearDataForOrigin{
		Origin: c.site.address("/"), StorageTypes: "cookies,local_storage,indexeddb,service_workers,cache_storage",
	})
}
