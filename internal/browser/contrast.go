package browser

import (
	"context"
	"image"
	"slices"

	"gauntlet/internal/run"
)

// mostContrastLooks bounds the windowfuls of doubtful text that are photographed in one view.
const mostContrastLooks = 30

// A text is one run of words, and the colours that its styles predict.
type text struct {
	// Box is its first line, or nil if no screenshot of the page shows that.
	Box *run.Box
	// Ink is the text's own colour: red, green and blue to 255, and opacity to 1.
	Ink [4]float64
	// Front and Back are the text's colour and its background's, with every layer blended in.
	Front, Back rgb
	// Plain says that no image, shadow or filter in its ancestors upsets the prediction.
	Plain bool
	// Sure says that the prediction stands without a picture.
	Sure  bool
	Needs float64
}

// A reading is the contrast that one text was found to have.
type reading struct {
	Text   int     `json:"text"`
	Ratio  float64 `json:"ratio"`
	Front  rgb     `json:"front"`
	Back   rgb     `json:"back"`
	Varied bool    `json:"varied"`
}

// contrast is the contrast gate. Styles predict each text's colours and the
// view's screenshot confirms them. Text that it does not confirm is
// photographed with and without its letters, and read letter by letter.
type contrast struct {
	texts   []text
	settled []bool
	low     []reading
}

func newContrast(texts []text) *contrast {
	k := &contrast{texts: texts, settled: make([]bool, len(texts))}
	for i, t := range texts {
		if t.Sure {
			k.record(k.predicted(i))
		}
	}
	return k
}

func (k *contrast) record(r reading) {
	k.settled[r.Text] = true
	if r.Ratio < k.texts[r.Text].Needs {
		k.low = append(k.low, r)
	}
}

func (k *contrast) predicted(i int) reading {
	t := k.texts[i]
	return reading{Text: i, Ratio: ratio(t.Front, t.Back), Front: t.Front, Back: t.Back}
}

// awaiting lists the texts that a picture of area might settle.
func (k *contrast) awaiting(area run.Box) []int {
	return slices.DeleteFunc(k.doubts(), func(i int) bool {
		t := k.texts[i]
		return !t.Plain || t.Box == nil || !t.Box.Rect().Overlaps(area.Rect())
	})
}

// confirm settles the texts that one tile shows on the background predicted for them.
func (k *contrast) confirm(png []byte, area run.Box) error {
	awaiting := k.awaiting(area)
	if len(awaiting) == 0 {
		return nil
	}
	tile, err := decode(png)
	if err != nil {
		return err
	}
	tile.Rect = tile.Rect.Add(area.Rect().Min)
	for _, i := range awaiting {
		if k.texts[i].showsAsPredicted(tile) {
			k.record(k.predicted(i))
		}
	}
	return nil
}

// showsAsPredicted reports whether every stretch of the line is mostly its background, and some of it is letters.
func (t text) showsAsPredicted(tile *image.RGBA) bool {
	line := t.Box.Rect().Intersect(tile.Rect)
	stretches := max(1, line.Dx()/max(line.Dy(), 8))
	inked := t.Front.near(t.Back)
	for s := range stretches {
		background, all := 0, 0
		for y := line.Min.Y; y < line.Max.Y; y++ {
			for x := line.Min.X + s*line.Dx()/stretches; x < line.Min.X+(s+1)*line.Dx()/stretches; x++ {
				if all++; pixel(tile.RGBAAt(x, y)).near(t.Back) {
					background++
				}
			}
		}
		if background*3 < all {
			return false
		}
		inked = inked || background < all
	}
	return inked
}

func (k *contrast) doubts() (doubts []int) {
	for i, settled := range k.settled {
		if !settled {
			doubts = append(doubts, i)
		}
	}
	return doubts
}

func (k *contrast) settle(ctx context.Context, c camera) (f finding, err error) {
	for i, t := range k.texts {
		// Sound colours deep in a scroller, or past the last tile, are taken at their word.
		if r := k.predicted(i); t.Plain && !k.settled[i] && r.Ratio >= t.Needs && (t.Box == nil || t.Box.Y >= mostTiles*tileHeight) {
			k.record(r)
		}
	}
	for look := 0; look < mostContrastLooks && len(k.doubts()) > 0; look++ {
		if err := k.look(ctx, c); err != nil {
			return f, err
		}
	}
	unread := 0
	for _, i := range k.doubts() {
		if k.texts[i].Plain {
			k.record(k.predicted(i))
		} else {
			unread++
		}
	}
	if len(k.low)+unread > 0 {
		err = c.ask(ctx, &f, "contrastFaults", append([]reading{}, k.low...), unread)
	}
	return f, err
}

// look scrolls to the first doubtful text, and settles all those that the window then shows.
func (k *contrast) look(ctx context.Context, c camera) error {
	var shown []struct {
		Text    int
		Letters []run.Box
	}
	if err := c.ask(ctx, &shown, "showTexts", k.doubts()); err != nil {
		return err
	}
	var with, without *image.RGBA
	for _, s := range shown {
		k.settled[s.Text] = true
		if len(s.Letters) == 0 {
			continue
		}
		if with == nil {
			var err error
			if with, without, err = c.shootLetters(ctx); err != nil {
				return err
			}
		}
		if r, visible := k.texts[s.Text].read(s.Letters, with, without); visible {
			r.Text = s.Text
			k.record(r)
		}
	}
	return nil
}

// shootLetters photographs the window as it is, and again with no letters.
func (c camera) shootLetters(ctx context.Context) (with, without *image.RGBA, err error) {
	var pictures [2]*image.RGBA
	for i, hideNext := range []bool{true, false} {
		png, err := c.shoot(ctx, nil)
		if err != nil {
			return nil, nil, err
		}
		if pictures[i], err = decode(png); err != nil {
			return nil, nil, err
		}
		if err := c.ask(ctx, nil, "hideLetters", hideNext); err != nil {
			return nil, nil, err
		}
	}
	return pictures[0], pictures[1], nil
}
