package browser

import (
	"image"
	"image/color"
	"image/draw"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"gauntlet/internal/run"
)

// drawn is a page of two 800×1000 tiles, white but for a black block.
func drawn(t *testing.T, dir string, view run.View, block image.Rectangle) (shots []run.Shot) {
	t.Helper()
	for _, area := range []image.Rectangle{image.Rect(0, 0, 800, 1000), image.Rect(0, 1000, 800, 2000)} {
		img := image.NewRGBA(area)
		draw.Draw(img, area, image.White, image.Point{}, draw.Src)
		draw.Draw(img, block, image.Black, image.Point{}, draw.Src)
		picture, err := saveImage(dir, img)
		if err != nil {
			t.Fatal(err)
		}
		shots = append(shots, run.Shot{View: view, Picture: picture, Area: run.BoxOf(area)})
	}
	return shots
}

func TestCompareShowsTheMostTellingViewsCroppedAndOutlined(t *testing.T) {
	t.Parallel()
	dir, block := t.TempDir(), image.Rect(300, 980, 340, 1020)
	white, marked := drawn(t, dir, run.View{}, image.Rectangle{}), drawn(t, dir, run.View{}, block)
	var before, after run.Measurement
	add := func(m *run.Measurement, view run.View, shots []run.Shot) {
		for _, s := range shots {
			s.View = view
			m.Shots = append(m.Shots, s)
		}
	}
	views := []run.View{{Route: "/same"}, {Route: "/a", Viewport: "1"}, {Route: "/a", Viewport: "2"}, {Route: "/b"}, {Route: "/fixed"}, {Route: "/broken"}}
	add(&after, views[0], white)
	for i, view := range views {
		if add(&before, view, white); i > 0 {
			add(&after, view, marked)
		}
	}
	before.Faults = []run.Fault{{View: views[4], Selector: "a", Box: new(run.BoxOf(block))}}
	after.Faults = []run.Fault{{View: views[5], Selector: "b", Box: new(run.BoxOf(block))}}

	got, err := Compare(dir, before, after, 4)
	if err != nil {
		t.Fatal(err)
	}
	var order []run.View
	for _, c := range got {
		order = append(order, c.View)
	}
	if want := []run.View{views[5], views[4], views[1], views[3]}; !slices.Equal(order, want) {
		t.Fatalf("got %v, want %v", order, want)
	}
	inks := func(p run.Picture) (found []color.RGBA) {
		img, err := load(dir, p)
		if err != nil {
			t.Fatal(err)
		}
		for _, ink := range []color.RGBA{faultInk, fixedInk, changeInk, {A: 255}} {
			for x := range img.Rect.Dx() {
				if img.RGBAAt(x, img.Rect.Dy()/2) == ink && !slices.Contains(found, ink) {
					found = append(found, ink)
				}
			}
		}
		return found
	}
	black := color.RGBA{A: 255}
	for i, want := range [][2][]color.RGBA{{nil, {faultInk, black}}, {{faultInk}, {fixedInk, black}}, {{changeInk}, {changeInk, black}}} {
		c := got[i]
		if !block.In(c.Area.Rect()) || c.Area.Height > 300 || !slices.Equal(inks(c.Before), want[0]) || !slices.Equal(inks(c.After), want[1]) {
			t.Errorf("%s: %v shows %v and then %v, want %v", c.Route, c.Area, inks(c.Before), inks(c.After), want)
		}
	}
	if _, err := Crop(dir, white[0].Picture, run.Box{X: 900, Width: 5, Height: 5}); err == nil {
		t.Error("a box outside the picture was cropped")
	}
}

func TestAFrameStaysOnThePageAndShowsItsSubjectsTop(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		page := image.Rect(0, 0, rapid.IntRange(1, 2000).Draw(t, "width"), rapid.IntRange(1, 5000).Draw(t, "height"))
		x, y := rapid.IntRange(0, page.Dx()-1).Draw(t, "x"), rapid.IntRange(0, page.Dy()-1).Draw(t, "y")
		subject := image.Rect(x, y, rapid.IntRange(x+1, page.Dx()).Draw(t, "right"), rapid.IntRange(y+1, page.Dy()).Draw(t, "bottom"))
		if r := frame(subject, page); !r.In(page) || !image.Rect(x, y, subject.Max.X, y+1).In(r) || r.Dy() > mostCropTall {
			t.Fatalf("got %v", r)
		}
	})
}
