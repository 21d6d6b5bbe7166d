package config

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// cleanPath returns a path or glob in its plain form from the repository root, which is ".".
func cleanPath(p string) (string, error) {
	p = strings.TrimSpace(p)
	clean := path.Clean(p)
	switch {
	case p == "":
		return "", errors.New("the path is empty; give one from the repository root")
	case path.IsAbs(clean) || strings.HasPrefix(clean, "~/") || strings.HasPrefix(clean+"/", "../"):
		return "", fmt.Errorf("%.80q is outside the repository; give a path from its root, with no leading / or ../", p)
	}
	return clean, nil
}

// CleanGlob is cleanPath for a pattern, which must be well formed.
func CleanGlob(glob string) (string, error) {
	clean, err := cleanPath(glob)
	if err == nil && !doublestar.ValidatePattern(clean) {
		return "", fmt.Errorf("%.80q is not a valid glob; close every [ and {, or put \\ before it", glob)
	}
	return clean, err
}

var brackets = strings.NewReplacer("[", `\[`, "]", `\]`)

// Matches reports whether glob names file, or is a folder that holds it. Brackets
// may also stand for themselves, as they do in app/[id]/page.tsx and app/[id]/**.
func Matches(glob, file string) bool {
	if rest, ok := strings.CutPrefix(file, glob); glob == "." || ok && (rest == "" || rest[0] == '/') {
		return true
	}
	if !strings.ContainsAny(glob, `*?[{\`) {
		return false
	}
	if !strings.Contains(path.Base(glob), "*") { // packages/*/docs may be a folder; src/* is only what is directly in src.
		glob += "/**"
	}
	return doublestar.MatchUnvalidated(glob, file) || strings.Contains(glob, "[") && doublestar.MatchUnvalidated(brackets.Replace(glob), file)
}
