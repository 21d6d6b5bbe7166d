package config

import (
	"fmt"
	"regexp"
	"strconv"
)

// A Viewport is a window's size in CSS pixels.
type Viewport struct{ Width, Height int }

// DefaultViewports are a phone, a tablet and a laptop.
var DefaultViewports = []Viewport{{375, 812}, {768, 1024}, {1280, 800}}

const minSide, maxSide = 100, 4096

var viewportPattern = regexp.MustCompile(`^\s*([0-9]{1,9})\s*[xX×]\s*([0-9]{1,9})\s*$`)

// ParseViewport reads a size such as 375x812.
func ParseViewport(s string) (Viewport, error) {
	m := viewportPattern.FindStringSubmatch(s)
	if m == nil {
		return Viewport{}, fmt.Errorf("%.60q is not a viewport; write WIDTHxHEIGHT, such as 375x812", s)
	}
	width, _ := strconv.Atoi(m[1]) // Nine digits always fit.
	height, _ := strconv.Atoi(m[2])
	if min(width, height) < minSide || max(width, height) > maxSide {
		return Viewport{}, fmt.Errorf("the viewport %dx%d is out of range; use %d to %d pixels a side", width, height, minSide, maxSide)
	}
	return Viewport{width, height}, nil
}

func (v Viewport) String() string { return fmt.Sprintf("%dx%d", v.Width, v.Height) }
