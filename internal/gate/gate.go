// Package gate measures a commit: it builds it in a fresh workspace, then runs
// the command gates and points the browser at the app.
//
// Whatever the commit's code does is a result and never an error. A gate that
// could not be observed, because of a limit, a service or a failed build, is
// unverified, which is never a pass.
package gate

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"gauntlet/internal/browser"
	"gauntlet/internal/config"
	"gauntlet/internal/run"
	"gauntlet/internal/sandbox"
	"gauntlet/internal/toolbox"
	"gauntlet/internal/workspace"
)

// Gates measures commits by one config. It is safe for concurrent use.
type Gates struct {
	host     *sandbox.Host
	cfg      config.Config
	browser  browser.Options
	pictures string

	timeout time.Duration // for the build, and for each command gate
	appWait time.Duration // for the app to listen

	idle    chan *visitor // started, and yet to see a page
	filling sync.Mutex
	leaving sync.WaitGroup
}

// New returns the gates of cfg, which write screenshots to the folder pictures.
// For a project with a UI it finds the browser and installs axe-core, so it belongs in preflight.
func New(ctx context.Context, host *sandbox.Host, cfg config.Config, op config.Operator, tools *toolbox.Box, pictures string) (*Gates, error) {
	g := &Gates{host: host, cfg: cfg, pictures: pictures, timeout: 20 * time.Minute, appWait: 2 * time.Minute}
	if cfg.Web == nil {
		return g, nil
	}
	g.idle = make(chan *visitor, workspace.MostSpare)
	var err error
	if g.browser.Path, err = browser.Find(op.Browser); err != nil {
		return nil, err
	}
	if g.browser.Axe, err = tools.Axe(ctx); err != nil {
		return nil, err
	}
	return g, nil
}

// Options say how much of a commit to measure.
type Options struct {
	// Only, unless nil, names the gates to run besides the build. The browser's
	// gates come together: naming one, or passing run.BrowserGates, runs all nine.
	Only []string
	// Baseline is for the commit that was set up. Its leftovers are listed, and
	// its build cache is kept for later workspaces.
	Baseline bool
	// NoPictures is for a commit whose faults are wanted, and not its looks.
	NoPictures bool
}

func (o Options) wants(gate string) bool { return o.Only == nil || slices.Contains(o.Only, gate) }

// Prepare readies a workspace and a browser for a call of Measure that is expected. They last no longer than ctx.
func (g *Gates) Prepare(ctx context.Context, setup *workspace.Setup) {
	setup.Prepare(ctx)
	g.filling.Lock()
	defer g.filling.Unlock()
	if g.cfg.Web != nil && len(g.idle) < cap(g.idle) {
		g.idle <- g.startVisitor(ctx)
	}
}

// Close returns once every browser has ended.
func (g *Gates) Close() {
	for len(g.idle) > 0 {
		(<-g.idle).dismiss()
	}
	g.leaving.Wait()
}

// Measure measures commit in a fresh workspace made from setup. Its checks are the
// build's, then the command gates' in the config's order, then the browser's.
func (g *Gates) Measure(ctx context.Context, setup *workspace.Setup, commit string, opts Options) (run.Measurement, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	m := measuring{Gates: g, opts: opts}
	for _, gate := range g.cfg.Gates {
		if opts.wants(gate.Name) {
			m.commands = append(m.commands, gate)
		}
	}
	if g.cfg.Web != nil && slices.ContainsFunc(run.BrowserGates, opts.wants) {
		m.visitor = g.visitor(ctx) // it starts while the build runs
		defer m.visitor.dismiss()
	}
	var err error
	if m.workspace, err = setup.New(ctx, commit); err != nil {
		return run.Measurement{}, err
	}
	defer m.workspace.Close()
	result, err := m.measure(ctx)
	if err != nil {
		return run.Measurement{}, fmt.Errorf("measuring %.7s: %w", commit, err)
	}
	return result, nil
}

// measuring is one call of Measure.
type measuring struct {
	*Gates
	opts      Options
	commands  []config.Gate
	workspace *workspace.Workspace
	visitor   *visitor // nil without browser gates
}

func (m measuring) measure(ctx context.Context) (run.Measurement, error) {
	build, err := m.command(ctx, m.workspace, config.Gate{Name: run.GateBuild, Run: m.cfg.Build})
	if err != nil {
		return run.Measurement{}, err
	}
	if build.Status != run.Pass {
		return m.unbuilt(build), nil
	}

	// The browser looks at a copy of the build, so neither side's results depend on the other's.
	var web run.Measurement
	sides, sidesCtx := errgroup.WithContext(ctx)
	if m.visitor != nil {
		look, err := m.prepareSite(ctx)
		if err != nil {
			return run.Measurement{}, err
		}
		sides.Go(func() (err error) { web, err = look(sidesCtx); return err })
	}
	checks := []run.Check{build}
	// Command gates take turns, as in CI: one may read what the last one wrote.
	sides.Go(func() error {
		for _, gate := range m.commands {
			check, err := m.command(sidesCtx, m.workspace, gate)
			if err != nil {
				return err
			}
			checks = append(checks, check)
		}
		return nil
	})
	if err := sides.Wait(); err != nil {
		return run.Measurement{}, err
	}
	result := web
	result.Checks = slices.Concat(checks, web.Checks)
	if !m.opts.Baseline {
		return result, nil
	}
	leftovers, err := m.workspace.Leftovers(ctx)
	if err != nil {
		return run.Measurement{}, err
	}
	result.Leftovers = slices.Compact(slices.Sorted(slices.Values(append(leftovers, web.Leftovers...))))
	return result, m.workspace.KeepBuildCache(ctx)
}

func (m measuring) unbuilt(build run.Check) run.Measurement {
	const reason = "the build did not pass"
	checks := []run.Check{build}
	for _, gate := range m.commands {
		checks = append(checks, unverified(gate, reason))
	}
	if m.visitor != nil {
		checks = append(checks, m.unseen(reason)...)
	}
	return run.Measurement{Checks: checks}
}
