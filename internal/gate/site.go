package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gauntlet/internal/browser"
	"gauntlet/internal/run"
	"gauntlet/internal/sandbox"
	"gauntlet/internal/workspace"
)

// prepareSite copies what the browser will look at, and returns the function
// that looks. That must be called, and may run while the workspace is in use.
func (m measuring) prepareSite(ctx context.Context) (look func(context.Context) (run.Measurement, error), err error) {
	if m.cfg.Web.Static != "" {
		return m.prepareStatic(ctx)
	}
	w := m.workspace
	if len(m.commands) > 0 {
		if w, err = w.Fork(ctx); err != nil {
			return nil, err
		}
	}
	return func(ctx context.Context) (web run.Measurement, err error) {
		if w != m.workspace {
			defer w.Close()
		}
		if web, err = m.lookAtApp(ctx, w); err == nil && m.opts.Baseline {
			web.Leftovers, err = w.Leftovers(ctx)
		}
		return web, err
	}, nil
}

func (m measuring) prepareStatic(ctx context.Context) (func(context.Context) (run.Measurement, error), error) {
	root, err := m.workspace.Extract(ctx, m.cfg.Web.Static)
	if errors.Is(err, workspace.ErrNoFolder) {
		reason := fmt.Sprintf("the build made no folder %s, which web.static names from the repository's root", m.cfg.Web.Static)
		return func(context.Context) (run.Measurement, error) { return m.unserved(reason, ""), nil }, nil
	}
	return func(ctx context.Context) (run.Measurement, error) {
		defer root.Close()
		return m.look(ctx, target{files: browser.Static(root)})
	}, err
}

// lookAtApp starts the app in a sandbox of its own, with the services.
func (m measuring) lookAtApp(ctx context.Context, w *workspace.Workspace) (run.Measurement, error) {
	var log sandbox.Tail
	spec := w.Spec()
	// The sandbox stays up after a start command that leaves its server in the background.
	spec.Argv = append(sandbox.Shell(`sh -c "$0" && exec sleep infinity`), m.cfg.Web.Start)
	spec.Stdout, spec.Stderr = &log, &log
	app, err := m.host.Start(ctx, spec)
	if failed, ok := errors.AsType[*sandbox.ServiceError](err); ok {
		return m.unserved(failed.Error(), failed.Log), nil
	}
	if err != nil {
		return run.Measurement{}, fmt.Errorf("starting the app: %w", err)
	}
	defer app.Stop()

	port := m.cfg.Web.Port
	waiting, cancel := context.WithTimeoutCause(ctx, m.appWait, fmt.Errorf("nothing listened on port %d within %v", port, m.appWait))
	defer cancel()
	if err := app.Await(waiting, port); err != nil {
		return m.unserved("the app did not start: "+err.Error(), log.String()), context.Cause(ctx)
	}
	seen, err := m.look(ctx, target{app: app})
	app.Stop()
	// What the server said is often the only clue to a page that it failed to serve.
	if i := slices.IndexFunc(seen.Checks, func(c run.Check) bool {
		return c.Status != run.Pass && (c.Gate == run.GateRoute || c.Gate == run.GateErrors)
	}); i >= 0 {
		ended, _ := app.Wait()
		seen.Checks[i].Log = withBlocked(log.String(), ended)
	}
	return seen, err
}

// unserved is the measurement of an app that is not there: every route fails. The first carries the log.
func (g *Gates) unserved(reason, log string) run.Measurement {
	m := run.Measurement{Checks: g.unseen("the app was not served")}
	for i, check := range m.Checks {
		if check.Gate == run.GateRoute {
			m.Checks[i].Status, m.Checks[i].Reason, m.Checks[i].Log = run.Fail, reason, log
			m.Faults = append(m.Faults, run.Fault{Gate: run.GateRoute, View: check.View, Selector: "html", Text: "Nothing was served: " + reason + "."})
			log = ""
		}
	}
	return m
}

// unseen returns every browser gate in every view as unverified.
func (g *Gates) unseen(reason string) (checks []run.Check) {
	for _, view := range browser.Views(*g.cfg.Web) {
		for _, gate := range run.BrowserGates {
			checks = append(checks, run.Check{Gate: gate, View: view, Status: run.Unverified, Reason: reason})
		}
	}
	return checks
}
