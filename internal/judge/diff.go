package judge

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sourcegraph/go-diff/diff"

	"gauntlet/internal/fence"
	"gauntlet/internal/git"
)

// A prompt takes this much of a diff. The rest is named, for the agent to read in the tree.
const (
	diffLines = 4000
	diffBytes = 160_000
	diffFiles = 300
)

// A Diff is a change as agents are shown it.
type Diff struct {
	Changes []git.Change
	// Generated and Overflow are the changed paths that are only named.
	Generated, Overflow []string
	// Lines counts the changed lines that are not generated.
	Lines int

	text  strings.Builder
	hunks map[string][]*diff.Hunk
}

// ReadDiff reads the change between two commits.
func ReadDiff(ctx context.Context, repo *git.Repo, from, to string) (*Diff, error) {
	changes, err := repo.Changes(ctx, from, to)
	d := &Diff{Changes: changes, hunks: map[string][]*diff.Hunk{}}
	if err != nil || len(changes) == 0 {
		return d, err
	}
	generated, err := generatedOf(ctx, repo, to, changes)
	if err != nil {
		return nil, err
	}
	var shown []string
	room := diffLines
	// Small changes first, so that one huge file does not crowd out twenty.
	for _, c := range slices.SortedStableFunc(slices.Values(changes), func(a, b git.Change) int { return cmp.Compare(a.Lines, b.Lines) }) {
		if generated[c.Path] {
			d.Generated = append(d.Generated, c.Path)
			continue
		}
		d.Lines += c.Lines
		if room -= c.Lines; room < 0 || len(shown) == diffFiles {
			d.Overflow = append(d.Overflow, c.Path)
		} else {
			shown = append(shown, c.Path)
		}
	}
	if len(shown) == 0 {
		return d, nil
	}
	patch, err := repo.Diff(ctx, from, to, shown...)
	if err != nil {
		return nil, err
	}
	return d, d.keep(patch)
}

func generatedOf(ctx context.Context, repo *git.Repo, commit string, changes []git.Change) (map[string]bool, error) {
	paths := make([]string, len(changes))
	for i, c := range changes {
		paths[i] = c.Path
	}
	generated, err := repo.Marked(ctx, commit, paths, "linguist-generated", "linguist-vendored")
	for _, path := range paths {
		generated[path] = generated[path] || fence.Generated(path)
	}
	return generated, err
}

// keep takes the files of patch that fit, without the header lines that tell an agent nothing.
func (d *Diff) keep(patch []byte) error {
	files, err := diff.ParseMultiFileDiff(patch)
	if err != nil {
		return fmt.Errorf("reading the diff: %w", err)
	}
	for _, f := range files {
		name := f.NewName
		if name == "/dev/null" {
			name = f.OrigName
		}
		_, path, _ := strings.Cut(name, "/")
		hunks, err := diff.PrintHunks(f.Hunks)
		if err != nil {
			return fmt.Errorf("reading the diff of %s: %w", path, err)
		}
		if d.text.Len()+len(hunks) > diffBytes {
			d.Overflow = append(d.Overflow, path)
			continue
		}
		d.hunks[path] = f.Hunks
		fmt.Fprintf(&d.text, "--- %s\n+++ %s\n%s", f.OrigName, f.NewName, hunks)
	}
	return nil
}

// Shows reports whether path's changes are in the prompt.
func (d *Diff) Shows(path string) bool {
	_, ok := d.hunks[path]
	return ok
}

// Prompt is the diff, followed by the names of what was left out of it.
func (d *Diff) Prompt() string {
	if len(d.Changes) == 0 {
		return "(No file was changed.)"
	}
	text := d.text.String()
	if len(d.Overflow) > 0 {
		text += "\nAlso changed, and too long to show here: " + Names(d.Overflow) + "\n"
	}
	if len(d.Generated) > 0 {
		text += "\nAlso changed, and apparently generated: " + Names(d.Generated) + "\n"
	}
	return text
}

// Names lists the first hundred of paths, and counts the rest.
func Names(paths []string) string {
	const most = 100
	if len(paths) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(paths[:most], ", "), len(paths)-most)
	}
	return strings.Join(paths, ", ")
}

// hunkReach is how many lines of a hunk are quoted on each side of a finding.
const hunkReach = 6

// Hunk returns the changed lines of path around line, or "" if nothing changed there.
func (d *Diff) Hunk(path string, line int) string {
	for _, h := range d.hunks[path] {
		if line < int(h.NewStartLine) || line > int(h.NewStartLine+h.NewLines) {
			continue
		}
		lines := strings.Split(strings.TrimSuffix(string(h.Body), "\n"), "\n")
		at := 0
		for n := int(h.NewStartLine); at < len(lines)-1 && (n < line || strings.HasPrefix(lines[at], "-")); at++ {
			if !strings.HasPrefix(lines[at], "-") {
				n++
			}
		}
		return strings.Join(lines[max(0, at-hunkReach):min(len(lines), at+hunkReach+1)], "\n")
	}
	return ""
}

// FirstLine returns the first line of path that changed.
func (d *Diff) FirstLine(path string) int {
	hunks := d.hunks[path]
	if len(hunks) == 0 {
		return 1
	}
	line := int(hunks[0].NewStartLine)
	for text := range strings.Lines(string(hunks[0].Body)) {
		if !strings.HasPrefix(text, " ") {
			break
		}
		line++
	}
	return max(line, 1)
}
