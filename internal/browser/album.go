package browser

import (
	"image"
	"image/color"
	"image/draw"

	"gauntlet/internal/run"
)

// pastTheEnd fills the part of a crop that the shorter page does not reach.
var pastTheEnd = color.RGBA{0xE6, 0xE8, 0xEB, 0xFF}

// An album is the tiles of one view. They are slow to decode and large once decoded, so one is kept open.
type album struct {
	dir   string
	shots []run.Shot
	open  *image.RGBA
	at    int
}

func (a *album) tile(i int) (_ *image.RGBA, err error) {
	if a.open == nil || a.at != i {
		a.at = i
		a.open, err = load(a.dir, a.shots[i].Picture)
	}
	return a.open, err
}

// assemble draws an area of the page from the tiles that show it.
func (a *album) assemble(area image.Rectangle) (*image.RGBA, error) {
	img := image.NewRGBA(area)
	draw.Draw(img, area, image.NewUniform(pastTheEnd), image.Point{}, draw.Src)
	for i, s := range a.shots {
		if !s.Area.Rect().Overlaps(area) {
			continue
		}
		tile, err := a.tile(i)
		if err != nil {
			return nil, err
		}
		draw.Draw(img, s.Area.Rect(), tile, image.Point{}, draw.Src)
	}
	return img, nil
}
