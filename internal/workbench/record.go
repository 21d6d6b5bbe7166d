package workbench

import (
	"context"
	"fmt"
	"maps"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"

	"gauntlet/internal/config"
	"gauntlet/internal/git"
	"gauntlet/internal/report"
	"gauntlet/internal/run"
)

// A Record is a run as it stood at one moment, with the files kept beside it.
type Record struct {
	run.Run
	// Commit holds the record's files on the remote, and is empty if nothing is stored.
	// A record given as progress may be ahead of it.
	Commit string
	// Repo is Gauntlet's mirror. It has Commit and, in a record given for reporting, the round's commits.
	Repo *git.Repo
	// Held is [Bench.Held] in a record that is given under the lock, and otherwise nil.
	Held func() error
}

// File returns one of the files kept with the record.
func (r Record) File(ctx context.Context, path string) ([]byte, error) {
	return r.Repo.Read(ctx, r.Commit, path)
}

// For returns the bench of the runs on subject.
func (s *Store) For(subject run.Subject) *Bench {
	switch {
	case subject.Fork:
		// A fork's branch is not this repository's branch of the same name. No branch's name has a colon.
		return s.Bench(pullName(subject.PR), fmt.Sprintf("fork:%d", subject.PR))
	case subject.PR != 0:
		return s.Bench(pullName(subject.PR), subject.Branch)
	}
	return s.Bench("branch/"+subject.Slug(), subject.Branch)
}

func pullName(number int) string { return fmt.Sprintf("pr/%d", number) }

// PullRef is the ref that a pull request's runs are kept on. It is absent until the first.
func PullRef(op config.Operator, number int) string { return path.Join(op.RefPrefix, pullName(number)) }

// Run returns the run that was stored when the bench last looked: the zero Run if none was.
func (b *Bench) Run(ctx context.Context) (run.Run, error) {
	data, err := b.Read(ctx, run.RecordFile)
	if data == nil {
		return run.Run{}, err
	}
	return run.Decode(data)
}

// maxShots is the most that a round keeps of whole screenshots, which only save the next round from taking them again.
const maxShots = 32 << 20

// Files returns what storing r takes: the record, its pages, and those of its pictures in dir that are not stored yet.
func (b *Bench) Files(ctx context.Context, r *run.Run, dir string) (map[string][]byte, error) {
	record, err := r.Encode()
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{run.RecordFile: record, run.ProgressFile: []byte(report.Progress(r, report.Links{}))}
	rd := r.Round()
	if rd == nil {
		return files, nil
	}
	var shots []run.Picture
	if rd.Step == run.StepDone {
		for _, review := range r.Reviews(rd) {
			files[review.File()] = []byte(report.Critique(r, review))
		}
		for _, s := range slices.Concat(r.Measurement(rd.Tip()).Shots, r.Measurement(rd.Combined).Shots) {
			shots = append(shots, s.Picture)
		}
	}
	shown := r.Pictures()
	if len(shown)+len(shots) == 0 {
		return files, nil
	}
	stored, err := b.pictures(ctx)
	if err != nil {
		return nil, err
	}
	unstored := func(pictures []run.Picture, room int) map[string][]byte {
		found := map[string][]byte{}
		for _, p := range pictures {
			if _, ok := stored[p.File()]; ok || found[p.File()] != nil {
				continue
			}
			if data, err := os.ReadFile(filepath.Join(dir, string(p))); err == nil {
				if room -= len(data); room < 0 {
					return nil
				}
				found[p.File()] = data
			}
		}
		return found
	}
	maps.Copy(files, unstored(shots, maxShots))
	maps.Copy(files, unstored(shown, math.MaxInt))
	return files, nil
}

// Restore puts pictures in dir, and reports whether it could find them all.
func (b *Bench) Restore(ctx context.Context, dir string, pictures []run.Picture) (bool, error) {
	missing := slices.DeleteFunc(slices.Clone(pictures), func(p run.Picture) bool {
		_, err := os.Stat(filepath.Join(dir, string(p)))
		return err == nil
	})
	if len(missing) == 0 {
		return true, nil
	}
	stored, err := b.pictures(ctx)
	if err != nil {
		return false, err
	}
	var files []git.File
	for _, p := range missing {
		f, ok := stored[p.File()]
		if !ok {
			return false, nil
		}
		files = append(files, f)
	}
	return true, b.Repo.Each(ctx, files, func(f git.File, data []byte) error {
		return os.WriteFile(filepath.Join(dir, filepath.Base(f.Path)), data, 0o644)
	})
}

func (b *Bench) pictures(ctx context.Context) (map[string]git.File, error) {
	stored := map[string]git.File{}
	commit := b.Commit()
	if commit == "" {
		return stored, nil
	}
	files, err := b.Repo.Files(ctx, commit)
	for _, f := range files {
		stored[f.Path] = f
	}
	return stored, err
}
