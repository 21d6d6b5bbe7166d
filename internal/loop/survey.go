package loop

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"gauntlet/internal/config"
	"gauntlet/internal/fence"
	"gauntlet/internal/git"
	"gauntlet/internal/judge"
	"gauntlet/internal/run"
)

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
			"This change is too large, generated files aside (files: %d of at most %d; lines: %d of at most %d).", files, maxFiles, diff.Lines, maxLines)}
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
	globs := append(old.Brief.Globs(), r.Brief.Globs()...)
	var changed []string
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
