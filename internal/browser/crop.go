package browser

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"

	"gauntlet/internal/run"
)

// A crop shows its subject with this much around it, and is a size that reads well in half a review's width.
const (
	cropMargin     = 40
	leastCropWidth = 420
	leastCropTall  = 200
	mostCropTall   = 900
)

var (
	faultInk  = color.RGBA{0xE5, 0x1A, 0x3C, 0xFF}
	fixedInk  = color.RGBA{0x1A, 0x9F, 0x4B, 0xFF}
	changeInk = color.RGBA{0x1F, 0x6F, 0xEB, 0xFF}
)

// Crop returns the part of a picture around b, which is in that picture's own pixels, with b outlined.
func Crop(pictures string, picture run.Picture, b run.Box) (run.Picture, error) {
	return excerpt(pictures, picture, b, func(img *image.RGBA, subject image.Rectangle) image.Image {
		crop := img.SubImage(frame(subject, img.Rect)).(*image.RGBA)
		outline(crop, faultInk, subject)
		return crop
	})
}

// Cut returns exactly the part of a picture that b covers, unmarked.
func Cut(pictures string, picture run.Picture, b run.Box) (run.Picture, error) {
	return excerpt(pictures, picture, b, (*image.RGBA).SubImage)
}

func excerpt(dir string, picture run.Picture, b run.Box, take func(*image.RGBA, image.Rectangle) image.Image) (run.Picture, error) {
	img, err := load(dir, picture)
	if err != nil {
		return "", err
	}
	subject := b.Rect().Intersect(img.Rect)
	if subject.Empty() {
		return "", fmt.Errorf("cropping %s: the box %v is outside its %d×%d pixels", picture, b.Rect(), img.Rect.Dx(), img.Rect.Dy())
	}
	return saveImage(dir, take(img, subject))
}

// frame chooses the part of page that shows subject in context. Of a tall subject it shows the top.
func frame(subject, page image.Rectangle) image.Rectangle {
	r := subject.Inset(-cropMargin)
	r.Max.Y = min(r.Max.Y, r.Min.Y+mostCropTall)
	span := func(from, to, least, limit int) (int, int) {
		size := min(max(to-from, least), limit)
		from = max(0, min((from+to-size)/2, limit-size))
		return from, from + size
	}
	r.Min.X, r.Max.X = span(r.Min.X, r.Max.X, leastCropWidth, page.Max.X)
	r.Min.Y, r.Max.Y = span(r.Min.Y, r.Max.Y, leastCropTall, page.Max.Y)
	return r
}

// outline rings boxes just outside their edges, with a white rim so that the ring shows on any background.
func outline(img *image.RGBA, ink color.Color, boxes ...image.Rectangle) {
	for _, pen := range []struct {
		ink        color.Color
		out, width int
	}{{color.White, 4, 4}, {ink, 3, 2}} {
		for _, b := range boxes {
			outer := b.Inset(-pen.out).Intersect(img.Rect.Inset(4 - pen.out))
			inner := outer.Inset(pen.width)
			for _, edge := range []image.Rectangle{
				{outer.Min, image.Pt(outer.Max.X, inner.Min.Y)}, {image.Pt(outer.Min.X, inner.Max.Y), outer.Max},
				{outer.Min, image.Pt(inner.Min.X, outer.Max.Y)}, {image.Pt(inner.Max.X, outer.Min.Y), outer.Max},
			} {
				draw.Draw(img, edge, image.NewUniform(pen.ink), image.Point{}, draw.Src)
			}
		}
	}
}
