package browser

import (
	"bytes"
	"context"

	"github.com/go-rod/rod/lib/proto"
)

// mostFocusTrials bounds the kinds of control that are photographed with and without focus in one view.
const mostFocusTrials = 40

// focus is the focus gate. The page passes controls whose styles plainly show
// focus. One of each other kind is focused for real: if no pixel changes, that kind fails.
//
// A browser that has seen the mouse, and an app that listens for keys, may hide
// focus until a key is pressed; pressTab is for them.
func (c camera) focus(ctx context.Context, pressTab bool) (f finding, err error) {
	if pressTab {
		if err := c.session(ctx).do(proto.InputDispatchKeyEvent{Type: "rawKeyDown", Key: "Tab", Code: "Tab", WindowsVirtualKeyCode: 9}); err != nil {
			return f, err
		}
	}
	var kinds int
	if err := c.ask(ctx, &kinds, "doubtFocus"); err != nil || kinds == 0 {
		return f, err
	}
	shown := make([]bool, min(kinds, mostFocusTrials))
	for kind := range shown {
		var pictures [2][]byte
		for i, focused := range []bool{false, true} {
			if err := c.ask(ctx, nil, "poseFocus", kind, focused); err != nil {
				return f, err
			}
			if pictures[i], err = c.shoot(ctx, nil); err != nil {
				return f, err
			}
		}
		shown[kind] = !bytes.Equal(pictures[0], pictures[1])
	}
	err = c.ask(ctx, &f, "focusFaults", shown)
	return f, err
}
