package browser

import (
	"context"
	_ "embed"
	"errors"

	"github.com/go-rod/rod/lib/proto"

	"gauntlet/internal/config"
)

//go:embed rehearsal.html
var rehearsal string

// mostSpares bounds the tabs that wait for work, and with them an idle browser's memory.
const mostSpares = 3

// A spare is a tab that is being opened ahead of need. It yields nil if that fails.
type spare chan *tab

// openSpares readies tabs one by one, for as long as the browser is idle.
func (b *Browser) openSpares(idle context.Context) {
	for i := 0; i < min(laneCount(), mostSpares) && idle.Err() == nil; i++ {
		next := make(spare, 1)
		b.spares <- next
		t, err := b.newTab(context.WithoutCancel(idle))
		if err == nil && idle.Err() == nil && t.rehearse() != nil {
			t.close()
			t = nil
		}
		next <- t
	}
}

// takeTab returns a tab that has seen no site.
func (b *Browser) takeTab(ctx context.Context) (*tab, error) {
	b.busy()
	select {
	case next := <-b.spares:
		select {
		case t := <-next:
			if t != nil && t.life.Err() == nil {
				return t, nil
			}
		case <-ctx.Done():
		}
	default:
	}
	return b.newTab(ctx)
}

// rehearse measures a page of our own, since a tab's first view pays for loading fonts and compiling
// scripts. It stays at the blank page's address, the only one that hands its process on to a site.
func (t *tab) rehearse() error {
	ctx, cancel := context.WithTimeout(t.life, answerWithin)
	defer cancel()
	c, s := camera{tab: t}, t.session(ctx)
	// Our scripts are added only to documents that are newer than the tab.
	if _, err := (proto.PageNavigate{URL: blankPage}).Call(s); err != nil {
		return err
	}
	if err := errors.Join(c.resize(ctx, config.DefaultViewports[0]), s.do(proto.PageSetDocumentContent{FrameID: t.frame, HTML: rehearsal}), t.enter(ctx)); err != nil {
		return err
	}
	if _, err := t.evaluate(ctx, `settle("", 5000).then(hold).then(() => survey(44)).then(doubtFocus)`); err != nil {
		return err
	}
	_, err := c.shoot(ctx, nil)
	return err
}
