package config

import (
	"bytes"
	"fmt"
	"image"
	_ "image/gif" // With the next three, the formats that every model reads.
	_ "image/jpeg"
	_ "image/png"
	"path"
	"slices"
	"strings"

	_ "golang.org/x/image/webp"
)

const (
	maxPictureBytes = 10 << 20
	maxMegapixels   = 40
)

// A Reference is a picture of the brief, known to decode.
type Reference struct {
	Path  string
	Image []byte
	// Ext goes by the content, whatever the file is called: .png, .jpg, .gif or .webp.
	Ext           string
	Width, Height int
}

var pictureExts = []string{".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg", ".avif", ".heic", ".bmp", ".tif", ".tiff", ".ico"}

func isPicture(file string, data []byte) bool {
	_, _, err := image.DecodeConfig(bytes.NewReader(data))
	return err == nil || slices.Contains(pictureExts, strings.ToLower(path.Ext(file)))
}

// reference returns the picture in data, or why it cannot be shown to a critic.
func reference(file string, data []byte) (ref Reference, why string) {
	size, format, err := image.DecodeConfig(bytes.NewReader(data))
	switch {
	case err != nil || size.Width == 0 || size.Height == 0:
		return ref, "is not a PNG, JPEG, GIF or WebP picture"
	case len(data) > maxPictureBytes || size.Width > maxMegapixels*1_000_000/size.Height:
		return ref, fmt.Sprintf("is larger than %d MB or %d megapixels", maxPictureBytes>>20, maxMegapixels)
	}
	if _, _, err := image.Decode(bytes.NewReader(data)); err != nil {
		return ref, "is a damaged picture"
	}
	return Reference{file, data, "." + strings.Replace(format, "jpeg", "jpg", 1), size.Width, size.Height}, ""
}
