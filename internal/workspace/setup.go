package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"strings"
	"time"

	"gauntlet/internal/config"
	"gauntlet/internal/git"
	"gauntlet/internal/sandbox"
)

const setupTimeout = 30 * time.Minute

// A Setup is the result of the setup command, from which workspaces are made.
type Setup struct {
	project *Project
	commit  string
	files   listing
	dir     folder // in the cache
	product product
	spare   chan func() *Workspace
}

// A product is what set-up did to the working tree.
type product struct {
	// Made lists the outermost files and folders that it added.
	Made []string
	// Rewrote maps each tracked file that it changed to the blob it started from.
	Rewrote map[string]string
	// Size is the bytes that the set-up takes in the cache.
	Size int64
}

// A SetupError is a setup command that did not succeed.
type SetupError struct {
	Command string
	Reason  string
	Log     string // the end of its output
}

func (e *SetupError) Error() string { return fmt.Sprintf("setup (%s) failed: %s", e.Command, e.Reason) }

// At returns the set-up for commit, running the setup command unless the cache
// has its result for the same inputs. That is the only step with internet
// access, so commit must be a person's and never a builder's.
func (p *Project) At(ctx context.Context, commit string) (*Setup, error) {
	result, err := p.setups.Do(commit, func() (setUpResult, error) {
		s := &Setup{project: p, commit: commit, spare: make(chan func() *Workspace, MostSpare)}
		err := s.load(ctx)
		if errors.As(err, new(*SetupError)) {
			return setUpResult{failure: err}, nil
		}
		return setUpResult{setup: s}, err
	})
	if err := cmp.Or(err, result.failure); err != nil {
		return nil, fmt.Errorf("setting up %.7s: %w", commit, err)
	}
	return result.setup, nil
}

// A setUpResult is remembered for as long as its project is open. So is the command's failure, which can take half an hour to repeat.
type setUpResult struct {
	setup   *Setup
	failure error
}

func (s *Setup) load(ctx context.Context) error {
	p := s.project
	files, err := listCommit(ctx, p.repo, s.commit)
	if err != nil {
		return err
	}
	s.files = files
	key, err := p.key(ctx, s.commit, files)
	if err != nil {
		return err
	}
	s.dir, s.product, err = p.cached(ctx, key, func(f folder) (product, error) { return p.setUp(ctx, f, s.commit, files) })
	return err
}

// setUp runs the command in f, and leaves there only what it made.
func (p *Project) setUp(ctx context.Context, f folder, commit string, files listing) (product, error) {
	made := product{Rewrote: map[string]string{}}
	if err := os.Mkdir(f.home(), 0o700); err != nil {
		return made, err
	}
	if p.cfg.Setup == "" {
		return made, os.Mkdir(f.repo(), 0o700)
	}
	if err := p.repo.Checkout(ctx, commit, f.repo()); err != nil {
		return made, err
	}
	if err := f.release(ctx); err != nil {
		return made, err
	}
	if err := p.runSetup(ctx, f); err != nil {
		return made, err
	}
	changed, err := p.changed(ctx, f, commit)
	if err != nil {
		return made, err
	}
	for _, name := range changed {
		if files.has(name) {
			made.Rewrote[name] = files.files[name].Blob
		}
	}
	root, err := os.OpenRoot(f.repo())
	if err != nil {
		return made, err
	}
	defer root.Close()
	err = errors.Join(os.Remove(f.index()), root.RemoveAll(".git"), made.keep(root, ".", files))
	sandbox.Tidy(f.home()) // so that rm -r can clear the cache: Go's modules are read-only
	made.Size = sandbox.Size(string(f))
	return made, err
}

func (p *Project) runSetup(ctx context.Context, f folder) error {
	var log sandbox.Tail
	spec := p.spec(f)
	spec.Argv, spec.Stdout, spec.Stderr = sandbox.Shell(p.cfg.Setup), &log, &log
	spec.Network, spec.Timeout = sandbox.Network{Public: true}, setupTimeout
	var secrets []string
	for name, value := range p.op.SetupValues {
		spec.Env[name] = value
		if config.Maskable(value) {
			secrets = append(secrets, value, "$"+name)
		}
	}
	result, err := p.host.Run(ctx, spec)
	if err != nil || result.OK() {
		return err
	}
	if len(result.Blocked) > 0 {
		result.Reason += fmt.Sprintf("; %s has a private address, which the operator can allow in GAUNTLET_ALLOW_PRIVATE", result.Blocked[0])
	}
	hide := strings.NewReplacer(secrets...)
	return &SetupError{Command: p.cfg.Setup, Reason: hide.Replace(result.Reason), Log: hide.Replace(log.String())}
}

// keep notes what set-up added below dir, and deletes the commit's own files.
func (made *product) keep(root *os.Root, dir string, commit listing) error {
	entries, err := list(root, dir)
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		file, tracked := commit.files[name]
		switch {
		case commit.dirs[name] && entry.IsDir():
			err = errors.Join(err, made.keep(root, name, commit))
			_ = root.Remove(name) // only if nothing is left in it
		case file.Mode == git.ModeSubmodule && entry.IsDir():
			// Its repository went with .git, and git would stumble on the link to it.
			err = errors.Join(err, root.RemoveAll(name+"/.git"))
		case !tracked:
			made.Made = append(made.Made, name)
		case made.Rewrote[name] == "":
			err = errors.Join(err, root.RemoveAll(name))
		}
	}
	return err
}
