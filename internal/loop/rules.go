package loop

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"

	"gauntlet/internal/browser"
	"gauntlet/internal/config"
	"gauntlet/internal/fence"
	"gauntlet/internal/git"
	"gauntlet/internal/run"
	"gauntlet/internal/starter"
)

// rules are what a repository says about how it is to be finished.
type rules struct {
	config.Config
	brief config.Written
	fence *fence.Fence
	// files are the paths of the round's head, and sum tells one way of measuring from another.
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
	r := &rules{}
	if r.Config, err = config.Parse(data); err != nil {
		return nil, &run.Refusal{Why: config.Path + " needs mending.", Cure: "Fix it, commit, and ask again.", Log: err.Error()}
	}
	if r.Web != nil {
		data = fmt.Append(data, browser.Edition)
	}
	r.sum = fmt.Sprintf("%.4x", sha256.Sum256(data))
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
