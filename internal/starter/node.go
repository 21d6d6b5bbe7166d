package starter

import (
	"cmp"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"gauntlet/internal/config"
)

// A manifest is a package.json.
type manifest struct {
	Scripts, Dependencies, DevDependencies map[string]string
	PackageManager                         string
	Workspaces                             any
}

func readManifest(t tree) (m manifest) {
	_ = json.Unmarshal([]byte(t.text("package.json")), &m) // What cannot be read is not recognised.
	return m
}

func (m manifest) uses(name string) bool { return m.Dependencies[name]+m.DevDependencies[name] != "" }

// script returns the first of names that is a script fit to be a gate.
func (m manifest) script(names ...string) string {
	i := slices.IndexFunc(names, func(name string) bool { return m.Scripts[name] != "" && !unfit.MatchString(m.Scripts[name]) })
	if i < 0 {
		return ""
	}
	return names[i]
}

// unfit scripts always fail, never end, or need a browser of their own.
var unfit = regexp.MustCompile(`no test specified|--watch(All)?(\s|$)|playwright test|cypress (run|open)`)

// A manager is npm, pnpm or yarn.
type manager struct {
	name, install, exec string
	// provide puts it on a runner that has only Node.js.
	provide string
}

func findManager(t tree, m manifest) manager {
	name, version, _ := strings.Cut(m.PackageManager, "@")
	version = regexp.MustCompile(`^[0-9.]*`).FindString(version)
	switch {
	case name == "pnpm" || name == "" && t.has("pnpm-lock.yaml"):
		writer := map[string]string{"5": "7", "6": "8"}[t.find(`lockfileVersion: '?(\d+)`, "pnpm-lock.yaml")]
		return manager{"pnpm", "pnpm install" + when(t.has("pnpm-lock.yaml"), " --frozen-lockfile"), "pnpm exec", "npm install --global pnpm@" + cmp.Or(version, writer, "10")}
	case name == "yarn" && !strings.HasPrefix(version, "1.") || t.has(".yarnrc.yml"):
		return manager{"yarn", "yarn install" + when(t.has("yarn.lock"), " --immutable"), "yarn", "npm install --global --force corepack"}
	case name == "yarn" || name == "" && t.has("yarn.lock"):
		return manager{"yarn", "yarn install" + when(t.has("yarn.lock"), " --frozen-lockfile"), "yarn", "npm install --global yarn@1"}
	case t.has("package-lock.json") || t.has("npm-shrinkwrap.json"):
		return manager{"npm", "npm ci", "npx", ""}
	}
	return manager{"npm", when(len(m.Dependencies)+len(m.DevDependencies) > 0 || m.Workspaces != nil, "npm install --no-package-lock"), "npx", ""}
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func (p *Project) node(t tree) {
	if !t.has("package.json") {
		return
	}
	m := readManifest(t)
	pm := findManager(t, m)
	p.Kinds = append(p.Kinds, pm.name)
	if pm.install != "" {
		then(&p.Setup, pm.install)
	}
	if m.Scripts["build"] != "" {
		then(&p.Build, pm.name+" run build")
	}
	for _, g := range []config.Gate{
		{Name: "tests", Run: m.script("test", "test:ci", "test:unit")},
		{Name: "types", Run: m.script("typecheck", "type-check", "check-types")},
		{Name: "lint", Run: m.script("lint"), Advisory: true},
	} {
		if g.Run != "" {
			g.Run = pm.name + when(g.Run != "test", " run") + " " + g.Run
			p.gate(g)
		}
	}
	version := cmp.Or(t.find(`(?m)^\s*v?(\d+(?:\.\d+){0,2})\s*$`, ".nvmrc", ".node-version"), "24")
	p.steps = append(p.steps, step{Uses: "actions/setup-node@v6", With: map[string]string{"node-version": version}})
	if pm.provide != "" {
		p.steps = append(p.steps, step{Run: pm.provide})
	}
	p.nodeSite(t, m, pm)
	if p.Web == nil && m.Scripts["build"] != "" && (m.Workspaces != nil || t.has("pnpm-workspace.yaml")) {
		p.workspaceSite(t, pm)
	}
}

// workspaceSite looks for the app among the first few packages of a monorepo.
func (p *Project) workspaceSite(t tree, pm manager) {
	apps := t.matching(`^(apps/)?[\w-]+/package\.json$|^packages/(web|app|site)/package\.json$`)
	for _, name := range apps[:min(len(apps), 20)] {
		app := t
		app.dir = t.path(path.Dir(name))
		if p.nodeSite(app, readManifest(app), pm); p.Web != nil {
			if p.Web.Start != "" {
				p.Web.Start = "cd " + path.Dir(name) + " && " + p.Web.Start
			}
			return
		}
	}
}
