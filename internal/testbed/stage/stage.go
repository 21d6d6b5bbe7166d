// Package stage runs the real `gauntlet serve` between a stand-in GitHub and a
// scripted model, for the demo, story tests, chaos trials and benchmarks.
//
//	s := stage.New(t, stage.Options{Script: sample.Script})
//	pr := s.OpenSample(sample.Base())
//	pr.Label(hub.Writer, "gauntlet")
//	record, err := s.AwaitRound(ctx, pr, 1)
//
// The App gets a cleared environment, a scratch home and made-up keys.
package stage

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"gauntlet/internal/testbed"
	"gauntlet/internal/testbed/hub"
	"gauntlet/internal/testbed/model"
	"gauntlet/internal/testbed/sample"
	"gauntlet/internal/toolbox"
)

// Options say what to put on the stage.
type Options struct {
	// Binary is the gauntlet program. If it is "", Build makes one.
	Binary string
	// Script plays the model, to Claude Code. It is nil if every agent is a command.
	Script model.Script
	// Env adds to the App's environment, and overrides it.
	Env []string
	// Say, if set, is told of anything that has to be installed first.
	Say func(string)
}

// A Stage is a hub, a model and the App. Its methods are for one goroutine, Await aside.
type Stage struct {
	Hub   *hub.Hub
	Model *model.Server // nil without a script
	// URL is the App's address, and changes each time it is started.
	URL string
	// Env is the App's environment, for a second App or a command beside it.
	Env    []string
	Binary string

	dir string
	app *process
}

// Start returns once the App is serving. The caller must Close the stage.
func Start(ctx context.Context, o Options) (_ *Stage, err error) {
	cache, err := testbed.CacheDir()
	if err != nil {
		return nil, err
	}
	if err := install(ctx, cache, o); err != nil {
		return nil, err
	}
	s := &Stage{Binary: o.Binary}
	if s.Binary == "" {
		if s.Binary, err = Build(); err != nil {
			return nil, err
		}
	}
	if s.dir, err = os.MkdirTemp("", "gauntlet-stage-"); err != nil {
		return nil, err
	}
	s.Hub = hub.Start(filepath.Join(s.dir, "hub"))
	defer func() {
		if err != nil {
			err = errors.Join(err, s.Close())
		}
	}()
	home := filepath.Join(s.dir, "home")
	if err := os.Mkdir(home, 0o700); err != nil {
		return nil, err
	}
	s.Env = append(s.Hub.AppEnv(s.dir),
		"PATH="+os.Getenv("PATH"), "HOME="+home,
		"GAUNTLET_BROWSER="+os.Getenv("GAUNTLET_BROWSER"),
		"GAUNTLET_CACHE_DIR="+cache, "GAUNTLET_DATA_DIR="+filepath.Join(s.dir, "data"),
	)
	if o.Script != nil {
		s.Model = model.Start(o.Script)
		s.Env = append(s.Env, s.Model.Env()...)
	}
	s.Env = append(s.Env, o.Env...)
	return s, s.StartApp(ctx)
}

// install fetches the npm tools here, since the App's bare environment may not find the way to them.
func install(ctx context.Context, cache string, o Options) error {
	tools := toolbox.Open(cache)
	if o.Say != nil {
		tools.Say = o.Say
	}
	_, err := tools.Axe(ctx)
	if err == nil && o.Script != nil {
		_, err = tools.Claude(ctx)
	}
	return err
}

// Close stops everything and removes the stage's files. It reports any traffic
// that departed from GitHub's REST description.
func (s *Stage) Close() error {
	errs := []error{s.StopApp()}
	if s.Model != nil {
		s.Model.Close()
	}
	s.Hub.Close()
	for _, v := range s.Hub.TakeViolations() {
		errs = append(errs, fmt.Errorf("GitHub would not accept this: %s", v))
	}
	return errors.Join(append(errs, os.RemoveAll(s.dir))...)
}

// OpenSample makes the sample's repository from base, and opens its pull request.
func (s *Stage) OpenSample(base hub.Files) *hub.Pull {
	return s.Hub.NewRepo(sample.Repo, base).OpenPull(hub.Proposal{
		Title: sample.Title, Body: sample.Body, Branch: sample.Branch, Files: sample.Changes(),
	})
}
