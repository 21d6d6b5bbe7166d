package browser

import "gauntlet/internal/run"

// Cut returns exactly the part of a picture within b, with nothing drawn on it that could sway a critic.
func Cut(pictures string, picture run.Picture, b run.Box) (run.Picture, error) {
	img, err := load(pictures, picture)
	if err != nil {
		return "", err
	}
	return saveImage(pictures, img.SubImage(rect(b)))
}
