package config

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

// The stated limits of a brief. Every agent reads all of it, so its size is paid for many times a round.
const (
	maxBriefFiles = 200
	maxBriefText  = 200 << 10
	maxPictures   = 20
)

// The kinds of section, from the highest rank to the lowest.
const (
	KindBrand     = "brand"
	KindStandards = "standards"
	KindBan       = "ban"
	KindNonGoal   = "non_goal"
	kindReference = "reference"
)

var kinds = []string{KindBrand, KindStandards, KindBan, KindNonGoal}

// Written is a brief as it stands at one commit.
type Written struct {
	Sections   []Section // in order of rank
	References []Reference
	// Uninspected has a plain sentence for each thing listed that no agent will see.
	Uninspected []string
	// Paths are all the files that the brief names, whether or not they could be used.
	Paths []string
}

// A Section is one text file of the brief.
type Section struct{ Kind, Path, Text string }

// LoadBrief reads the files that b lists, given every path of a tree and a way to read one.
// It is an error if none has anything in it, or if together they are past the limits.
func LoadBrief(b Brief, files []string, read func(path string) ([]byte, error)) (Written, error) {
	var w Written
	listed := w.list(b, files)
	if len(listed) > maxBriefFiles {
		return Written{}, fmt.Errorf("the brief lists more than %d files; in %s, name only those that say what finished means", maxBriefFiles, Path)
	}
	size := 0
	for _, f := range listed {
		if slices.Contains(w.Paths, f.Path) {
			continue // A link led here already.
		}
		w.Paths = append(w.Paths, f.Path)
		data, err := read(f.Path)
		if target, ok := linked(f.Path, data, files); ok {
			if slices.Contains(w.Paths, target) {
				continue
			}
			f.Path, w.Paths = target, append(w.Paths, target)
			data, err = read(target)
		}
		if err != nil {
			w.skip(f.Path, "could not be read")
			continue
		}
		if size += w.add(f, data); size > maxBriefText {
			return Written{}, fmt.Errorf("the brief passes %d KB of text at %s; in %s, list fewer or shorter files", maxBriefText>>10, f.Path, Path)
		}
		if len(w.References) > maxPictures {
			return Written{}, fmt.Errorf("the brief has more than %d pictures; in %s, list only those that matter most", maxPictures, Path)
		}
	}
	if len(w.Sections)+len(w.References) == 0 {
		return Written{}, w.nothing()
	}
	slices.SortStableFunc(w.Sections, func(a, b Section) int { return slices.Index(kinds, a.Kind) - slices.Index(kinds, b.Kind) })
	return w, nil
}

// list returns each file of the brief once, with no text yet. Naming a file outranks a folder or
// glob that happens to hold it, so docs/bans.md stays a ban when docs/ is listed as standards.
func (w *Written) list(b Brief, files []string) (listed []Section) {
	groups := []struct {
		kind  string
		globs []string
	}{{KindBrand, b.Brand}, {KindStandards, b.Standards}, {KindBan, b.Bans}, {KindNonGoal, b.NonGoals}, {kindReference, b.References}}
	at, exact := map[string]int{}, map[string]bool{}
	for _, group := range groups {
		for _, glob := range group.globs {
			if isURL(glob) {
				w.skip(glob, "is a URL, and only files in the repository are read")
				continue
			}
			matched := false
			for _, file := range files {
				if !Matches(glob, file) {
					continue
				}
				matched = true
				if i, seen := at[file]; !seen {
					at[file], listed = len(listed), append(listed, Section{Kind: group.kind, Path: file})
				} else if file == glob && !exact[file] {
					listed[i].Kind = group.kind
				}
				exact[file] = exact[file] || file == glob
			}
			if !matched {
				w.skip(glob, "matches no file"+otherCase(glob, files))
			}
		}
	}
	return listed
}

func otherCase(glob string, files []string) string {
	if i := slices.IndexFunc(files, func(f string) bool { return strings.EqualFold(f, glob) }); i >= 0 {
		return ", though there is " + files[i]
	}
	return ""
}

// linked returns the file that a symlink leads to. Git gives a link's target as its content.
func linked(link string, data []byte, files []string) (target string, ok bool) {
	if len(data) == 0 || len(data) > 1024 {
		return "", false
	}
	target = path.Join(path.Dir(link), string(data))
	return target, target != link && slices.Contains(files, target)
}

// add files data as a section, a reference or neither, and returns how much text it kept.
func (w *Written) add(f Section, data []byte) int {
	picture := isPicture(f.Path, data)
	switch {
	case strings.HasPrefix(string(data[:min(len(data), 64)]), "version https://git-lfs"):
		w.skip(f.Path, "is a Git LFS pointer, not the file itself")
	case picture && (f.Kind == KindBan || f.Kind == KindNonGoal):
		w.skip(f.Path, "is a picture, and bans and non-goals must be written")
	case picture:
		if ref, why := reference(f.Path, data); why != "" {
			w.skip(f.Path, why)
		} else {
			w.References = append(w.References, ref)
		}
	default:
		return w.addText(f, Text(data))
	}
	return 0
}

func (w *Written) addText(f Section, text string) int {
	switch {
	case strings.ContainsRune(text, 0) || strings.HasPrefix(text, "%PDF-"):
		w.skip(f.Path, "is neither plain text nor a picture")
	case !saysSomething(text):
		w.skip(f.Path, "has nothing in it besides headings and comments")
	default:
		if f.Kind == kindReference {
			f.Kind = KindStandards
		}
		f.Text = strings.TrimSpace(text)
		w.Sections = append(w.Sections, f)
	}
	return len(f.Text)
}

var (
	comments = regexp.MustCompile(`(?s)<!--.*?-->|/\*.*?\*/`)
	// outline is headings of both Markdown styles, line comments, empty checkboxes and a bare TODO.
	outline = regexp.MustCompile(`(?mi)^[ \t]*(#+([ \t].*)?|//.*|[-*+] \[.\]|[-*+ ]*(todo|tbd)\W?|[^-*+\n].*\n[ \t]*(===+|---+))[ \t]*$`)
	word    = regexp.MustCompile(`[\pL\pN]`)
)

func saysSomething(text string) bool {
	return len(text) > maxBriefText && word.MatchString(text) || word.MatchString(outline.ReplaceAllString(comments.ReplaceAllString(text, ""), ""))
}

func (w *Written) skip(name, why string) { w.Uninspected = append(w.Uninspected, name+" "+why+".") }

func (w *Written) nothing() error {
	if len(w.Uninspected) == 0 {
		return fmt.Errorf(`there is no brief; write down what finished means, and list that file in %s, as in "brief: {standards: docs/standards.md}"`, Path)
	}
	return fmt.Errorf("there is no brief: %s Write down what finished means, in a file that %s lists under brief",
		strings.Join(w.Uninspected[:min(len(w.Uninspected), maxProblems)], " "), Path)
}
