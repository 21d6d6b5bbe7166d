// Package workspace makes a project's working copies.
//
// A [Project] runs the config's setup command once for each set of inputs and
// keeps what it made, a [Setup], on disk. A [Workspace] is a fresh clone of a
// commit with a private copy of that set-up, for one builder or one
// measurement. Once a sandbox has run in it, nothing there is trusted: it is
// read through os.Root or git's plumbing, and its .git is never read at all.
package workspace

import (
	"errors"
	"fmt"
	"maps"
	"sync"

	"github.com/gofrs/flock"

	"gauntlet/internal/config"
	"gauntlet/internal/git"
	"gauntlet/internal/memo"
	"gauntlet/internal/sandbox"
)

// A Project is a repository and its config, for the length of a round.
// It is safe for concurrent use.
type Project struct {
	host    *sandbox.Host
	repo    *git.Repo
	cfg     config.Config
	op      config.Operator
	scratch string
	cache   string

	setups  memo.Map[string, setUpResult] // by commit
	exports memo.Map[string, string]      // by commit, its read-only folder
	// background is the copying of spare workspaces and the deleting of used ones.
	background sync.WaitGroup

	mu    sync.Mutex
	inUse []*flock.Flock // keep set-ups from being evicted
}

// Open returns a project whose working copies live in scratch. Set-ups are kept
// in cache, which any commit's set-up can poison: give each repository a folder
// of its own, and each pull request from a fork.
func Open(host *sandbox.Host, repo *git.Repo, cfg config.Config, op config.Operator, scratch, cache string) (*Project, error) {
	scratch, err := sandbox.NewDir(scratch, "workspaces-")
	if err != nil {
		return nil, fmt.Errorf("making the workspaces' folder: %w", err)
	}
	return &Project{host: host, repo: repo, cfg: cfg, op: op, scratch: scratch, cache: cache}, nil
}

// Close removes every working copy. Their sandboxes must have ended.
func (p *Project) Close() error {
	p.background.Wait()
	err := sandbox.Remove(p.scratch)
	for _, lock := range p.inUse {
		err = errors.Join(err, lock.Close())
	}
	return err
}

// spec is what set-up and every later step have in common.
func (p *Project) spec(f folder) sandbox.Spec {
	env := map[string]string{"CI": "true", "GOCACHE": sandbox.HomeDir + "/" + goCache}
	maps.Copy(env, p.cfg.Env)
	return sandbox.Spec{
		Env: env, Repo: f.repo(), Dir: p.cfg.Dir, Home: f.home(),
		Mounts: []sandbox.Mount{{From: p.repo.Objects(), To: objectsDir}},
	}
}
