package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"gauntlet/internal/agent"
	"gauntlet/internal/browser"
	"gauntlet/internal/config"
	"gauntlet/internal/report"
	"gauntlet/internal/run"
)

// What measure writes in its folder.
const (
	measureReport   = "report.html"
	measurePictures = "pictures"
)

// measureFlags is the command line of measure.
type measureFlags struct {
	routes, viewports []string
	targetSize        int
	out               string
}

func measureCommand(env *Env) *cobra.Command {
	var flags measureFlags
	c := &cobra.Command{
		Use:   "measure FOLDER|FILE|URL",
		Short: "Run the browser gates on your own site; needs no key or config",
		Long: `Measure runs the nine browser gates on each route at each viewport, and writes an HTML
report with screenshots. A folder with an index.html is served as a single-page app.

It exits 0 if every gate passes, 1 if any fails or is unverified, and 2 on an error.`,
		Example: `  gauntlet measure dist --route / --route /cart
  gauntlet measure http://localhost:5173 --viewport 375x812 --target-size 44`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf("measure takes one folder, .html file or URL, and got %d; try: gauntlet measure dist --route /", len(args))
			}
			return nil
		},
		RunE: func(c *cobra.Command, args []string) error { return env.measure(c.Context(), args[0], flags) },
	}
	c.Flags().StringArrayVar(&flags.routes, "route", nil, "a `path` to measure; repeat for more (default: the page given)")
	c.Flags().StringSliceVar(&flags.viewports, "viewport", nil, "a window size as `WxH`; repeat for more (default 375x812, 768x1024, 1280x800)")
	c.Flags().IntVar(&flags.targetSize, "target-size", config.DefaultTargetSize, "the smallest side of anything to tap, in CSS `pixels`")
	c.Flags().StringVar(&flags.out, "out", "", "the `folder` for the report (default "+ownFolder+"/measure)")
	return c
}

// web turns the flags into what to look at. With no route given, that is page.
func (f measureFlags) web(page string) (config.Web, error) {
	web := config.Web{TargetSize: f.targetSize}
	if f.targetSize < 1 || f.targetSize > config.MaxTargetSize {
		return web, fmt.Errorf("--target-size %d is out of range; use 1 to %d, such as 24 or 44", f.targetSize, config.MaxTargetSize)
	}
	for _, typed := range f.routes {
		path, err := config.ParseRoute(typed)
		if err != nil {
			return web, fmt.Errorf("--route: %w", err)
		}
		if !slices.ContainsFunc(web.Routes, func(r config.Route) bool { return r.Path == path }) {
			web.Routes = append(web.Routes, config.Route{Path: path})
		}
	}
	for _, typed := range f.viewports {
		viewport, err := config.ParseViewport(typed)
		if err != nil {
			return web, fmt.Errorf("--viewport: %w", err)
		}
		if !slices.Contains(web.Viewports, viewport) {
			web.Viewports = append(web.Viewports, viewport)
		}
	}
	if web.Routes == nil {
		web.Routes = []config.Route{{Path: page}}
	}
	if web.Viewports == nil {
		web.Viewports = config.DefaultViewports
	}
	return web, nil
}

func (e *Env) measure(ctx context.Context, target string, flags measureFlags) error {
	site, err := e.openSite(ctx, target, len(flags.routes) > 0)
	if err != nil {
		return err
	}
	defer site.close()
	web, err := flags.web(site.page)
	if err != nil {
		return err
	}
	out, err := e.measureFolder(flags.out)
	if err != nil {
		return fmt.Errorf("making the report's folder: %w; choose another with --out", err)
	}
	defer out.Close()
	b, err := e.startBrowser(ctx)
	if err != nil {
		return err
	}
	defer b.Close()

	m, err := b.Measure(ctx, browser.Site{URL: site.origin, Web: web, Pictures: filepath.Join(out.Name(), measurePictures), Progress: e.measureProgress})
	if err != nil {
		return err
	}
	page := filepath.Join(out.Name(), measureReport)
	if err := replace(out, measureReport, []byte(report.MeasurePage(target, m, measurePictures))); err != nil {
		return fmt.Errorf("writing %s: %w", page, err)
	}
	_, status := report.Measured(m)
	result := struct {
		Status run.Status `json:"status"`
		Report string     `json:"report"`
		run.Measurement
	}{status, page, m}
	if err := e.Print(result, e.measureText(m, page)); err != nil || status == run.Pass {
		return err
	}
	return ExitUnmet
}

// measureFolder makes the report's folder. The default one is hidden from git.
func (e *Env) measureFolder(out string) (*os.Root, error) {
	dir, err := filepath.Abs(e.path(out))
	if err != nil {
		return nil, err
	}
	if out == "" {
		return openOwn(dir, "measure")
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	return os.OpenRoot(dir)
}

func (e *Env) startBrowser(ctx context.Context) (*browser.Browser, error) {
	operator, err := config.FromEnv(e.Environ)
	if err != nil {
		return nil, err
	}
	path, err := browser.Find(operator.Browser)
	if err != nil {
		return nil, err
	}
	axe, err := agent.Machine{Operator: operator, Say: e.aside}.Tools().Axe(ctx)
	if err != nil {
		return nil, err
	}
	return browser.Start(ctx, browser.Options{Path: path, Axe: axe})
}
