package config

import (
	"errors"
	"reflect"
	"slices"
)

// DefaultTargetSize is the smallest side of something to tap, in CSS pixels, as WCAG 2.2 AA has it.
const DefaultTargetSize = 24

// MaxTargetSize is the most that may be asked for instead.
const MaxTargetSize = 200

func web(into **Web) shape {
	w := &Web{Routes: []Route{{Path: "/"}}, Viewports: slices.Clone(DefaultViewports), TargetSize: DefaultTargetSize}
	return object(
		field{"static", folder(&w.Static), "The folder to serve after the build, from the repository root."},
		field{"start", text(&w.Start), "Starts the app's own server, instead of static."},
		field{"port", port(&w.Port), "The port that start listens on."},
		field{"login", list(&w.Login, maxSteps, (*Step).shape), "Steps that sign in before any route is visited."},
		field{"routes", list(&w.Routes, maxRoutes, (*Route).shape), "The screens to measure. The default is /."},
		field{"viewports", list(&w.Viewports, maxViewports, viewport), "Window sizes. The default is 375x812, 768x1024 and 1280x800."},
		field{"target_size", number(&w.TargetSize, 1, MaxTargetSize), "The smallest side of anything to tap, in CSS pixels."},
	).with("oneOf", []schema{{"required": []string{"static"}}, {"required": []string{"start", "port"}}}).then(func() error {
		switch {
		case w.Static != "" && (w.Start != "" || w.Port != 0):
			return errors.New("Gauntlet serves static itself; keep either static, or start and port")
		case w.Static == "" && (w.Start == "" || w.Port == 0):
			return errors.New(`say how to serve the app: "static: dist", or both "start: npm run preview" and "port: 4173"`)
		}
		w.Routes, w.Viewports = distinct(w.Routes), distinct(w.Viewports)
		*into = w
		return nil
	})
}

func distinct[T any](all []T) (kept []T) {
	for _, item := range all {
		if !slices.ContainsFunc(kept, func(k T) bool { return reflect.DeepEqual(k, item) }) {
			kept = append(kept, item)
		}
	}
	return kept
}

func (r *Route) shape() shape {
	return object(
		field{"path", route(&r.Path), "Where the screen is, such as /cart."},
		field{"steps", list(&r.Steps, maxSteps, (*Step).shape), "What to do there before measuring."},
		field{"expect", text(&r.Expect), "Text that proves this is the right screen."},
	).with("required", []string{"path"}).orJust(route(&r.Path)).then(func() error {
		if r.Path == "" {
			return errors.New("a route needs a path, such as {path: /cart, expect: Your cart}")
		}
		return nil
	})
}

func (s *Step) shape() shape {
	return object(
		field{"goto", route(&s.Goto), "A path to open."},
		field{"click", text(&s.Click), "The CSS selector of something to click."},
		field{"fill", text(&s.Fill), "The CSS selector of a field to type in."},
		field{"with", verbatim(&s.With), "What fill types."},
	).filled(`with is blank; text that starts with # needs quotes, and with: "" empties a field`, "with").then(func() error {
		actions := slices.DeleteFunc([]string{s.Goto, s.Click, s.Fill}, func(a string) bool { return a == "" })
		switch {
		case len(actions) != 1:
			return errors.New(`a step needs exactly one of goto, click and fill; a selector that starts with # needs quotes, as in click: "#add"`)
		case s.With != "" && s.Fill == "":
			return errors.New("with belongs to fill; remove it, or use fill")
		}
		return nil
	})
}
