package fence

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"gauntlet/internal/config"
)

// CleanGlob returns a piece's glob in its plain form, or says why it cannot be one.
func CleanGlob(glob string) (string, error) {
	return config.CleanGlob(strings.TrimPrefix(strings.TrimSpace(glob), repoMount+"/"))
}

// Owns reports whether one of globs names path or a folder above it.
func Owns(globs []string, path string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return config.Matches(glob, path) })
}

// Overlap returns a path that both sets of globs own: one of files if it can, or else one that
// a builder might add. It can miss patterns that cross without either covering the other.
func Overlap(a, b, files []string) (example string, ok bool) {
	var samples []string
	for _, glob := range slices.Concat(a, b) {
		samples = append(samples, sample(glob))
	}
	// A name is tried in the other side's folders too, which finds src/** against **/*.css.
	for _, x := range a {
		for _, y := range b {
			samples = append(samples, within(x, y), within(y, x))
		}
	}
	for _, file := range slices.Concat(files, samples) {
		if Owns(a, file) && Owns(b, file) {
			return file, true
		}
	}
	return "", false
}

var (
	choice    = regexp.MustCompile(`\{([^,{}]*)[^{}]*\}`)
	wildcards = regexp.MustCompile(`\*+|\?`)
)

// sample returns a path that glob is likely to match.
func sample(glob string) string {
	return wildcards.ReplaceAllString(choice.ReplaceAllString(strings.ReplaceAll(glob, "**/", ""), "$1"), "x")
}

// within returns a sample of inner's last part, inside the folder that outer owns whole.
func within(outer, inner string) string {
	folder, rest := doublestar.SplitPattern(outer)
	if !strings.ContainsAny(outer, "*?{.") { // With no dot, it is likely a folder.
		folder, rest = outer, "**"
	}
	if !strings.HasPrefix(rest, "**") {
		return sample(outer)
	}
	return path.Join(folder, sample(path.Base(inner)))
}
