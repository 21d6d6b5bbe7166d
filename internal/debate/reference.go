package debate

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gauntlet/internal/config"
)

// The limits on references. Together the pictures stay within what one call can carry.
const (
	mostReferences = 8
	referenceBytes = 2 << 20
	referenceWords = 3000
)

// A reference is some text, or else the file of a picture.
type reference struct{ text, picture string }

var (
	address  = regexp.MustCompile(`(?i)^(?:[a-z][a-z0-9+.-]*://|www\.)`)
	nameLike = regexp.MustCompile("[^\\s<>()\\[\\]\"'`]+")
)

// named returns the addresses, and the files of the tree, that goal mentions.
func (s *sitting) named(goal string) (names []string) {
	for _, name := range nameLike.FindAllString(goal, -1) {
		name = strings.TrimRight(name, ".,:;!?")
		info, err := s.tree.Stat(name)
		isFile := err == nil && info.Mode().IsRegular() && strings.ContainsAny(name, "./")
		if (isFile || address.MatchString(name)) && !slices.Contains(names, name) && len(names) < mostReferences {
			names = append(names, name)
		}
	}
	return names
}

// openReference looks for name on disk, if there is a folder to look from, and then in the tree. Its error says why not, briefly.
func (s *sitting) openReference(name, from string) (reference, error) {
	if address.MatchString(name) {
		return reference{}, errors.New("Gauntlet opens no addresses")
	}
	if from != "" {
		file := name
		if !filepath.IsAbs(file) {
			file = filepath.Join(from, name)
		}
		if _, err := os.Stat(file); err == nil {
			return s.readReference(os.DirFS(filepath.Dir(file)), filepath.Base(file))
		}
	}
	return s.readReference(s.tree.FS(), path.Clean(name))
}

func (s *sitting) readReference(files fs.FS, name string) (reference, error) {
	info, err := fs.Stat(files, name)
	switch {
	case err != nil:
		return reference{}, errors.New("there is no such file")
	case !info.Mode().IsRegular():
		return reference{}, errors.New("it is not a file")
	case info.Size() > referenceBytes:
		return reference{}, fmt.Errorf("it is larger than %d MB", referenceBytes>>20)
	}
	data, err := fs.ReadFile(files, name)
	if err != nil {
		return reference{}, errors.New("it cannot be read")
	}
	switch kind, text := http.DetectContentType(data), config.Text(data); {
	case slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, kind):
		file, err := os.CreateTemp(s.scratch, "reference-")
		if err != nil {
			return reference{}, err
		}
		_, err = file.Write(data)
		return reference{picture: file.Name()}, errors.Join(err, file.Close())
	case !strings.HasPrefix(kind, "text/"):
		return reference{}, errors.New("it is neither text nor a picture")
	case strings.HasPrefix(text, "version https://git-lfs."):
		return reference{}, errors.New("it is a Git LFS pointer")
	case strings.TrimSpace(text) == "":
		return reference{}, errors.New("it is empty")
	default:
		return reference{text: cut(text, referenceWords)}, nil
	}
}
