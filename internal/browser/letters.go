package browser

import (
	"image"
	"image/color"
	"math"

	"gauntlet/internal/run"
)

// read returns the contrast of the text's worst letter. As in the ACT rule, a
// letter has the highest contrast between it and any pixel in the box just around it.
func (t text) read(letters []run.Box, with, without *image.RGBA) (worst reading, visible bool) {
	for _, letter := range letters {
		glyph := difference(with, without, letter.Rect())
		if glyph.Empty() {
			continue
		}
		var best reading
		darkest, lightest := extremes(without, glyph.Inset(-1))
		fronts := []rgb{t.Front}
		if !darkest.near(t.Back) || !lightest.near(t.Back) || t.Ink[3] == 0 {
			fronts = []rgb{darkest.under(t.Ink), lightest.under(t.Ink)}
		}
		// Smoothing only ever weakens a letter, so a stronger pixel than predicted is a filter's work, and counts.
		var strongest rgb
		for y, most := glyph.Min.Y, 0.0; y < glyph.Max.Y; y++ {
			for x := glyph.Min.X; x < glyph.Max.X; x++ {
				if p, behind := pixel(with.RGBAAt(x, y)), pixel(without.RGBAAt(x, y)); ratio(p, behind) > most {
					strongest, most = p, ratio(p, behind)
				}
			}
		}
		for _, front := range append(fronts, strongest) {
			for _, back := range []rgb{darkest, lightest} {
				if r := ratio(front, back); r > best.Ratio {
					best = reading{Ratio: r, Front: front, Back: back, Varied: !darkest.near(lightest)}
				}
			}
		}
		// With no colour to go by, thin small letters all read too low, and the boldest is nearest the truth.
		byBoldest := t.Ink[3] == 0 && letter.Height < 28
		if !visible || (best.Ratio < worst.Ratio) != byBoldest {
			worst, visible = best, true
		}
	}
	return worst, visible
}

// An rgb is an opaque sRGB colour.
type rgb [3]uint8

func pixel(c color.RGBA) rgb { return rgb{c.R, c.G, c.B} }

// near allows for rounding when layers are blended.
func (c rgb) near(d rgb) bool {
	for i := range c {
		if max(c[i], d[i])-min(c[i], d[i]) > 2 {
			return false
		}
	}
	return true
}

// under is the colour of c with ink painted over it.
func (c rgb) under(ink [4]float64) rgb {
	for i := range c {
		c[i] = uint8(math.Round(ink[i]*ink[3] + float64(c[i])*(1-ink[3])))
	}
	return c
}

var linear = func() (table [256]float64) {
	for i := range table {
		if v := float64(i) / 255; v <= 0.04045 {
			table[i] = v / 12.92
		} else {
			table[i] = math.Pow((v+0.055)/1.055, 2.4)
		}
	}
	return table
}()

func (c rgb) luminance() float64 {
	return 0.2126*linear[c[0]] + 0.7152*linear[c[1]] + 0.0722*linear[c[2]]
}

// ratio is WCAG's contrast ratio, from 1 to 21.
func ratio(a, b rgb) float64 {
	x, y := a.luminance()+0.05, b.luminance()+0.05
	return max(x, y) / min(x, y)
}

func extremes(img *image.RGBA, r image.Rectangle) (darkest, lightest rgb) {
	darkest = rgb{255, 255, 255}
	r = r.Intersect(img.Rect)
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; x++ {
			p := pixel(img.RGBAAt(x, y))
			if p.luminance() < darkest.luminance() {
				darkest = p
			}
			if p.luminance() > lightest.luminance() {
				lightest = p
			}
		}
	}
	return darkest, lightest
}
