package agent

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
)

// mostPictureBytes keeps one call's pictures, once encoded, within the vendors' limit on a request.
const mostPictureBytes = 20 << 20

// A picture is an Image as the agent sees it.
type picture struct {
	ID       string `json:"id"`
	Path     string `json:"path"`
	Route    string `json:"route"`
	Viewport string `json:"viewport"`

	kind string // media type
	data []byte
}

// addPictures copies the task's images under names that tell no more than their IDs.
func (c *call) addPictures() error {
	c.pictures = []picture{}
	var total int64
	for _, image := range c.Images {
		info, err := os.Stat(image.File)
		if err != nil {
			return fmt.Errorf("reading picture %s: %w", image.ID, err)
		}
		if total += info.Size(); total > mostPictureBytes {
			return fmt.Errorf("the %s %w: its pictures come to more than %d MiB; use smaller references", c.Role, ErrFailed, mostPictureBytes>>20)
		}
		p := picture{ID: image.ID, Route: image.Route, Viewport: image.Viewport}
		if p.data, err = os.ReadFile(image.File); err != nil {
			return fmt.Errorf("reading picture %s: %w", image.ID, err)
		}
		p.kind = http.DetectContentType(p.data)
		format := strings.TrimPrefix(p.kind, "image/")
		if !slices.Contains([]string{"png", "jpeg", "gif", "webp"}, format) {
			return fmt.Errorf("the %s %w: picture %s is not a PNG, JPEG, GIF or WebP file", c.Role, ErrFailed, image.ID)
		}
		if p.Path, err = c.put(url.PathEscape(image.ID)+"."+format, p.data); err != nil {
			return err
		}
		c.pictures = append(c.pictures, p)
	}
	return nil
}

// caption is the line that comes before the picture.
func (p picture) caption() string {
	return strings.Join(strings.Fields(fmt.Sprintf("Picture %s: %s %s", p.ID, p.Route, p.Viewport)), " ")
}
