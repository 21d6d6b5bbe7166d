// Package fence keeps builders from moving the bar.
//
// A piece owns some paths, and may change nothing else. Some paths nobody may
// change: whatever says what finished means, or measures it. These are rules
// about names and modes, with no I/O of their own. Product code that games a
// test gets past them, and is the critic's to catch.
package fence

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"gauntlet/internal/config"
	"gauntlet/internal/git"
)

// A Fence knows what is protected in one round. It is safe for concurrent use.
//
// Everything in it is in lower case: on a Mac, MAKEFILE would replace Makefile.
type Fence struct {
	protect  []string          // the configuration's own globs, in order
	brief    []string          // globs and files
	scripts  map[string]string // a file, or a glob, and what runs it
	globs    []string          // those keys of scripts that are globs
	existing map[string]string // files protected for what they are now, and why
	summary  string
}

// New returns the fence for a commit, given its configuration, its files and a way to read one.
func New(cfg config.Config, files []string, read func(path string) ([]byte, error)) *Fence {
	brief := cfg.Brief.Globs()
	written, _ := config.LoadBrief(cfg.Brief, files, read) // For where its links lead. A bad brief is preflight's to refuse.
	scripts := configured(cfg, files, read)

	f := &Fence{
		protect:  lowered(cfg.Protect),
		brief:    lowered(slices.Concat(brief, written.Paths)),
		scripts:  map[string]string{},
		existing: map[string]string{},
		summary:  summarise(brief, among(files, scripts), cfg.Protect),
	}
	for script, by := range scripts {
		script = strings.ToLower(script)
		if f.scripts[script] = by; strings.Contains(script, "*") {
			f.globs = append(f.globs, script)
		}
	}
	slices.Sort(f.globs)
	for _, file := range files {
		if IsTest(file) {
			f.existing[strings.ToLower(file)] = "an existing test"
		} else if strings.HasPrefix(path.Base(file), "vite.config.") {
			// It is the product's, unless Vitest is set up there too.
			if text, _ := read(file); vitest.Match(text) {
				f.existing[strings.ToLower(file)] = "test-runner config"
			}
		}
	}
	return f
}

var vitest = regexp.MustCompile(`vitest|\btest\s*:`)

func lowered(all []string) []string {
	lower := make([]string, len(all))
	for i, s := range all {
		lower[i] = strings.ToLower(s)
	}
	return lower
}

// Protects reports whether no builder may add, change or remove path. Why is a phrase, such as "an existing test".
func (f *Fence) Protects(path string) (why string, ok bool) {
	path = strings.ToLower(path)
	if path == config.Path {
		return "Gauntlet's configuration", true
	}
	if added, lifted := listed(f.protect, path); lifted {
		return "", false
	} else if added {
		return "listed under protect", true
	}
	if Owns(f.brief, path) {
		return "part of the brief", true
	}
	if why, ok := byName(path); ok {
		return why, true
	}
	if why, ok := f.existing[path]; ok {
		return why, true
	}
	by, ok := f.scripts[path]
	if i := slices.IndexFunc(f.globs, func(glob string) bool { return config.Matches(glob, path) }); !ok && i >= 0 && !IsTest(path) {
		by, ok = f.scripts[f.globs[i]], true
	}
	if !ok {
		return "", false
	}
	return "a script that " + by + " runs", true
}

// listed says what the entries of protect make of path. As in .gitignore, the last match decides.
func listed(protect []string, path string) (added, lifted bool) {
	for _, entry := range slices.Backward(protect) {
		if glob, lifts := strings.CutPrefix(entry, "!"); config.Matches(glob, path) {
			return !lifts, lifts
		}
	}
	return false, false
}

// A Violation is a change that rejects its piece. Why follows the path in a sentence: "is a new symlink".
type Violation struct{ Path, Why string }

// Check returns what is wrong with the changes of a piece that owns the given globs.
func (f *Fence) Check(owned []string, changes []git.Change) []Violation {
	var violations []Violation
	for _, c := range changes {
		why, protected := f.Protects(c.Path)
		switch {
		case protected:
			why = "is protected (" + why + ")"
		case c.OldMode == git.ModeSubmodule || c.NewMode == git.ModeSubmodule:
			why = "is a submodule"
		case c.NewMode == git.ModeSymlink:
			why = "is a new or retargeted symlink"
		case !Owns(owned, c.Path):
			why = "is outside the piece's paths"
		default:
			continue
		}
		violations = append(violations, Violation{c.Path, why})
	}
	return violations
}

// Summary says in a few lines what is protected, for the lead's and the builders' prompts.
func (f *Fence) Summary() string { return f.summary }

func summarise(brief, scripts, protect []string) string {
	var added, lifted []string
	for _, entry := range protect {
		if glob, lifts := strings.CutPrefix(entry, "!"); lifts {
			lifted = append(lifted, glob)
		} else {
			added = append(added, glob)
		}
	}
	return "- .github/, and agent instruction files such as AGENTS.md and CLAUDE.md\n" +
		"- dependency manifests and lock files, Makefiles, .gitattributes and .gitmodules\n" +
		"- test-runner and linter config, new files included\n" +
		"- existing tests, with their fixtures and snapshots (new test files are welcome)\n" +
		line("the brief", brief) + line("scripts that build or measure the work", scripts) + line("also", added) +
		"- symlinks and submodules\n" + line("exceptions, which may be changed", lifted)
}

func line(label string, paths []string) string {
	const most = 30
	if len(paths) == 0 {
		return ""
	}
	if len(paths) > most {
		paths = append(paths[:most:most], fmt.Sprintf("and %d more", len(paths)-most))
	}
	return "- " + label + ": " + strings.Join(paths, ", ") + "\n"
}
