package loop

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"slices"
	"strings"

	"gauntlet/internal/config"
	"gauntlet/internal/fence"
	"gauntlet/internal/git"
	"gauntlet/internal/judge"
	"gauntlet/internal/run"
	"gauntlet/internal/starter"
)

// rules are what a repository says about how it is to be finished.
type rules struct {
	config.Config
	brief config.Written
	fence *fence.Fence
	// files are the paths of the round's head, and sum tells one config from another.
	files []string
	sum   string
}

// readRules reads the config and the brief from one commit, for work on head.
func readRules(ctx context.Context, repo *git.Repo, commit, head string, fork bool) (*rules, error) {
	files, read, err := browse(ctx, repo, commit)
	if err != nil {
		return nil, err
	}
	data, err := read(config.Path)
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case missing && fork:
		return nil, errForks
	case missing:
		return nil, &run.Refusal{
			Why:    "There is no " + config.Path + " on this branch, so Gauntlet does not know how to build it or what finished means.",
			Cure:   "Commit one that names the build and a written brief. `gauntlet init` would write this:",
			Config: starter.Config(files, read),
		}
	case err != nil:
		return nil, err
	}
	r := &rules{sum: fmt.Sprintf("%.4x", sha256.Sum256(data))}
	if r.Config, err = config.Parse(data); err != nil {
		return nil, &run.Refusal{Why: config.Path + " needs mending.", Cure: "Fix it, commit, and ask again.", Log: err.Error()}
	}
	if fork && !r.Forks {
		return nil, errForks
	}
	if r.brief, err = config.LoadBrief(r.Brief, files, read); err != nil {
		return nil, &run.Refusal{Why: "Critics need a written brief to judge against.", Cure: "Put that right, commit, and ask again.", Log: err.Error()}
	}
	if head != commit {
		if files, read, err = browse(ctx, repo, head); err != nil {
			return nil, err
		}
	}
	r.files, r.fence = files, fence.New(r.Config, files, read)
	return r, ctx.Err()
}

var errForks = &run.Refusal{
	Why:  "This pull request comes from a fork, and forks are off.",
	Cure: "To allow them, set `forks: true` in " + config.Path + " on the base branch.",
}

// browse returns the paths of commit and a way to read them.
func browse(ctx context.Context, repo *git.Repo, commit string) ([]string, func(string) ([]byte, error), error) {
	files, err := repo.Files(ctx, commit)
	paths := make([]string, len(files))
	for i, f := range files {
		paths[i] = f.Path
	}
	return paths, func(path string) ([]byte, error) { return repo.Read(ctx, commit, path) }, err
}

// The largest pull request that a round takes on. Generated files do not count.
const (
	maxFiles = 3000
	maxLines = 100_000
)

// survey reads the change that rd is to finish, refuses it if it is too large, and notes what people should know of it.
func (r *rules) survey(ctx context.Context, repo *git.Repo, rd *run.Round) (*judge.Diff, error) {
	diff, err := judge.ReadDiff(ctx, repo, rd.MergeBase.Commit, rd.Head.Commit)
	if errors.Is(err, git.ErrTooLarge) {
		return nil, &run.Refusal{Why: "This change is too large: " + err.Error() + ".", Cure: cureSize}
	} else if err != nil {
		return nil, err
	}
	if files := len(diff.Changes) - len(diff.Generated); files > maxFiles || diff.Lines > maxLines {
		return nil, &run.Refusal{Cure: cureSize, Why: fmt.Sprintf(
			"This change is too large: it has %d files and %d lines that are not generated, and the limits are %d and %d.", files, diff.Lines, maxFiles, maxLines)}
	}
	if n := len(diff.Generated); n > 0 {
		rd.Note(run.NoteUnchecked, fmt.Sprintf("Generated files were left out of the prompts (%d, such as `%s`).", n, diff.Generated[0]))
	}
	if n := len(diff.Overflow); n > 0 {
		rd.Note(run.NoteUnchecked, fmt.Sprintf("The diff was too long for a prompt, so some changed files were only named (%d, such as `%s`).", n, diff.Overflow[0]))
	}
	for _, sentence := range r.brief.Uninspected {
		rd.Note(run.NoteUnchecked, sentence)
	}
	if len(r.brief.References) > judge.MostReferences {
		rd.Note(run.NoteUnchecked, fmt.Sprintf("References after the first %d are uninspected, unless a criterion names one.", judge.MostReferences))
	}
	if attributes, _ := repo.Read(ctx, rd.Head.Commit, ".gitattributes"); bytes.Contains(attributes, []byte("filter=lfs")) {
		rd.Note(run.NoteUnchecked, "Files kept in Git LFS were not fetched, so they are uninspected: builds and screens had their pointers.")
	}
	r.noteChanges(ctx, repo, rd, diff)
	return diff, nil
}

const cureSize = "Split it, or mark what is generated with linguist-generated in .gitattributes."

// noteChanges says so if the change moves its own bar.
func (r *rules) noteChanges(ctx context.Context, repo *git.Repo, rd *run.Round, diff *judge.Diff) {
	// A base with no config, or a broken one, had no rules to change.
	data, _ := repo.Read(ctx, rd.MergeBase.Commit, config.Path)
	old, _ := config.Parse(data)
	var globs, changed []string
	for _, b := range []config.Brief{old.Brief, r.Brief} {
		globs = slices.Concat(globs, b.Brand, b.Standards, b.Bans, b.NonGoals, b.References)
	}
	for _, c := range diff.Changes {
		if c.Path == config.Path || fence.Owns(globs, c.Path) {
			changed = append(changed, "`"+c.Path+"`")
		}
	}
	if len(changed) == 0 {
		return
	}
	if rd.Rules != rd.Head.Commit {
		rd.Note(run.NoteRules, "This change edits its own config or brief ("+judge.Names(changed)+"). The base's were used instead.")
		return
	}
	text := "This change edits the config or brief it is judged by (" + judge.Names(changed) + ")."
	var removed, altered []string
	for _, was := range old.Gates {
		i := slices.IndexFunc(r.Gates, func(g config.Gate) bool { return g.Name == was.Name })
		if i < 0 {
			removed = append(removed, was.Name)
		} else if !reflect.DeepEqual(was, r.Gates[i]) {
			altered = append(altered, was.Name)
		}
	}
	if old.Web != nil && r.Web == nil {
		removed = append(removed, "all the browser's")
	}
	if len(removed) > 0 {
		text += " Gates removed: " + strings.Join(removed, ", ") + "."
	}
	if len(altered) > 0 {
		text += " Gates altered: " + strings.Join(altered, ", ") + "."
	}
	rd.Note(run.NoteRules, text)
}
