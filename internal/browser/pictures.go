package browser

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"os"
	"path/filepath"

	"gauntlet/internal/run"
)

// Save writes a picture under the hash of its bytes and ext, such as ".png". Others
// may be saving or reading the same picture, so it appears whole or not at all.
func Save(dir string, data []byte, ext string) (run.Picture, error) {
	sum := sha256.Sum256(data)
	name := fmt.Sprintf("%x%s", sum[:10], ext)
	f, err := os.CreateTemp(dir, ".saving-")
	if err == nil {
		defer os.Remove(f.Name())
		_, err = f.Write(data)
		if err = errors.Join(err, f.Chmod(0o644), f.Close()); err == nil {
			err = os.Rename(f.Name(), filepath.Join(dir, name))
		}
	}
	if err != nil {
		return "", fmt.Errorf("saving a picture: %w", err)
	}
	return run.Picture(name), nil
}

func saveImage(dir string, img image.Image) (run.Picture, error) {
	var data bytes.Buffer
	if err := png.Encode(&data, img); err != nil {
		return "", fmt.Errorf("saving a picture: %w", err)
	}
	return Save(dir, data.Bytes(), ".png")
}

func load(dir string, name run.Picture) (*image.RGBA, error) {
	data, err := os.ReadFile(filepath.Join(dir, filepath.Base(string(name))))
	if err != nil {
		return nil, fmt.Errorf("reading a picture: %w", err)
	}
	return decode(data)
}

func decode(data []byte) (*image.RGBA, error) {
	img, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("decoding a picture: %w", err)
	}
	switch img := img.(type) {
	case *image.RGBA:
		return img, nil
	case *image.NRGBA: // screenshots are opaque, so the two layouts are one
		return (*image.RGBA)(img), nil
	}
	rgba := image.NewRGBA(img.Bounds())
	draw.Draw(rgba, rgba.Rect, img, image.Point{}, draw.Src)
	return rgba, nil
}

// difference is the smallest rectangle in within outside which a and b are the same.
func difference(a, b *image.RGBA, within image.Rectangle) (changed image.Rectangle) {
	within = within.Intersect(a.Rect).Intersect(b.Rect)
	for y := within.Min.Y; y < within.Max.Y; y++ {
		left, right := within.Min.X, within.Max.X
		if bytes.Equal(a.Pix[a.PixOffset(left, y):][:4*within.Dx()], b.Pix[b.PixOffset(left, y):][:4*within.Dx()]) {
			continue
		}
		for a.RGBAAt(left, y) == b.RGBAAt(left, y) {
			left++
		}
		for a.RGBAAt(right-1, y) == b.RGBAAt(right-1, y) {
			right--
		}
		changed = changed.Union(image.Rect(left, y, right, y+1))
	}
	return changed
}
