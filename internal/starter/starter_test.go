package starter

import (
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v4"
	"pgregory.net/rapid"

	"gauntlet/internal/config"
)

type files map[string]string

func (f files) paths() []string                  { return slices.Sorted(maps.Keys(f)) }
func (f files) read(path string) ([]byte, error) { return []byte(f[path]), nil }

const (
	viteApp = `{"scripts": {"build": "vite build"}, "devDependencies": {"vite": "8"}}`
	nextApp = `{"scripts": {"build": "next build"}, "dependencies": {"next": "16"}}`
	pyCache = "env: {PYTHONPYCACHEPREFIX: /tmp/pycache}\n"
	compile = ` -m compileall -q -x '/(\.|node_modules)' .` + "\n"
)

var projects = map[string]struct {
	files files
	want  string // apart from the brief
}{
	"Vite with npm": {
		files{"package-lock.json": "", "index.html": "", "package.json": "\ufeff" +
			`{"scripts": {"build": "vite build", "test": "vitest", "lint": "eslint .", "typecheck": "tsc"}, "devDependencies": {"vite": "8"}}`},
		"setup: npm ci\nbuild: npm run build\ngates: {tests: npm test, types: npm run typecheck, lint: {run: npm run lint, advisory: true}}\nweb: {static: dist}",
	},
	"Vite with pnpm, in a folder": {
		files{"web/pnpm-lock.yaml": "", "web/index.html": "", "web/package.json": viteApp, "web/vite.config.ts": "// base: '/x/'\nbuild: {outDir: '../public'}"},
		"dir: web\nsetup: pnpm install --frozen-lockfile\nbuild: pnpm run build\nweb: {static: public}",
	},
	"Vite under a base path, with new yarn": {
		files{"yarn.lock": "", ".yarnrc.yml": "", "index.html": "", "package.json": viteApp, "vite.config.js": `export default {base: "/shop/"}`},
		"setup: yarn install --immutable\nbuild: yarn run build\nweb: {start: yarn vite preview --host 127.0.0.1 --port 4173, port: 4173, routes: /shop/}",
	},
	"a Vite library": {files{"package.json": viteApp}, "setup: npm install --no-package-lock\nbuild: npm run build"},
	"Next.js with old yarn": {
		files{"yarn.lock": "", "package.json": nextApp, "app/layout.tsx": `import {Geist} from "next/font/google"`},
		"env: {NEXT_TELEMETRY_DISABLED: 1}\nsetup: yarn install --frozen-lockfile\nbuild: yarn run build\n" +
			"web: {start: yarn next start --port 3000, port: 3000}\nnetwork: [fonts.googleapis.com, fonts.gstatic.com]",
	},
	"Next.js exported, in a workspace": {
		files{
			"package.json": `{"packageManager": "pnpm@9.1.0", "scripts": {"build": "pnpm -r build"}}`, "pnpm-workspace.yaml": "",
			"apps/api/package.json": "{}", "apps/web/package.json": nextApp, "apps/web/next.config.mjs": "{output: 'export'}",
		},
		"env: {NEXT_TELEMETRY_DISABLED: 1}\nsetup: pnpm install\nbuild: pnpm run build\nweb: {static: apps/web/out}",
	},
	"a server with no tests yet": {
		files{"public/index.html": "", "package.json": `{"scripts": {"start": "node .", "test": "echo \"Error: no test specified\" && exit 1"}}`},
		"build: true",
	},
	"a site with its own build": {
		files{"src/index.html": "", ".gitignore": "node_modules\r\n/dist/\r\n", "package.json": `{"scripts": {"build": "node b.js", "test": "jest --watch", "test:ci": "jest"}}`},
		"build: npm run build\ngates: {tests: 'npm run test:ci'}\nweb: {static: dist}",
	},
	"plain pages": {files{"index.html": "", "about.html": "", "404.html": "", "tools/a.py": ""}, "build: true\nweb: {static: ., routes: [/, /about.html]}"},
	"Go beside npm": {
		files{"go.mod": "module a\n\ngo 1.26.1\n", "docs/index.html": "", "package.json": `{"scripts": {"test": "node --test"}}`},
		"setup: go mod download\nbuild: go build ./...\ngates: {tests: go test ./..., vet: {run: go vet ./..., advisory: true}, npm-tests: npm test}",
	},
	"Python with pip": {
		files{"pyproject.toml": "[project]\n[project.optional-dependencies]\ndev = ['pytest']", "requirements.txt": "", "tests/test_a.py": ""},
		pyCache + "setup: python3 -m venv .venv && .venv/bin/pip install -r requirements.txt -e '.[dev]' pytest\n" +
			"build: .venv/bin/python" + compile + "gates: {tests: .venv/bin/python -m pytest}",
	},
	"Python with uv": {
		files{"pyproject.toml": "", "uv.lock": `name = "pytest"`, "a_test.py": ""},
		pyCache + "setup: uv sync --frozen --all-extras\nbuild: uv run --no-sync python" + compile + "gates: {tests: uv run --no-sync python -m pytest}",
	},
	"Python alone": {
		files{"a.py": "", "tests/test_a.py": "import unittest"},
		pyCache + "build: python3" + compile + "gates: {tests: python3 -m unittest discover -s tests}",
	},
	"make": {files{"Makefile": "all: a\ncheck: a\n"}, "build: make all\ngates: {tests: make check}"},
}

func TestConfig(t *testing.T) {
	t.Parallel()
	for name, project := range projects {
		written := Config(project.files.paths(), project.files.read)
		got, err := config.Parse([]byte(written))
		want, wantErr := config.Parse([]byte(project.want + "\nbrief: {standards: " + DraftPath + "}"))
		if diff := cmp.Diff(want, got); err != nil || wantErr != nil || diff != "" {
			t.Errorf("%s: %v, %v\n%s\n%s", name, err, wantErr, diff, written)
		}
	}
}

func TestAnUnknownProjectIsNotGivenABuild(t *testing.T) {
	t.Parallel()
	f := files{"main.zig": "", "examples/a/package.json": viteApp}
	if _, err := config.Parse([]byte(Config(f.paths(), f.read))); err == nil || !strings.Contains(err.Error(), "no build command") {
		t.Errorf("got %v", err)
	}
}

func TestTheBriefPointsAtWhatIsThere(t *testing.T) {
	t.Parallel()
	f := files{
		"DESIGN.md": "Calm.", "src/styles/tokens.css": ":root{--a:1}", "CONTRIBUTING.md": "Test it.", "docs/Style-Guide.md": "# Soon", "docs/bans.md": "No pink.",
		"docs/non_goals.md": "No dark mode.", "src/lexer/tokens.ts": "a", "tokens.json": "a", "node_modules/a/CONTRIBUTING.md": "a", DraftPath: Draft(),
		"docs/standards.md": strings.Repeat("a", 150<<10),
	}
	want := config.Brief{
		Brand: []string{"DESIGN.md", "src/styles/tokens.css"}, Standards: []string{"CONTRIBUTING.md"},
		Bans: []string{"docs/bans.md"}, NonGoals: []string{"docs/non_goals.md"},
	}
	if diff := cmp.Diff(want, Recognise(f.paths(), f.read).Brief); diff != "" {
		t.Error(diff)
	}
}

func TestTheDraftIsNoBriefUntilItIsFilledIn(t *testing.T) {
	t.Parallel()
	for added, isBrief := range map[string]bool{"": false, "\n- No dark mode.\n": true} {
		f := files{DraftPath: Draft() + added}
		if _, err := config.LoadBrief(config.Brief{Standards: f.paths()}, f.paths(), f.read); (err == nil) != isBrief {
			t.Errorf("with %q added: %v", added, err)
		}
	}
}

func TestAnyFolderNameIsWrittenAsItIs(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		dir := rapid.OneOf(rapid.StringMatching(`[!-\-0-}é][ -.0-~]{0,6}[!-.0-~]`), rapid.SampledFrom([]string{"null", "No", "1e3"})).Draw(t, "dir")
		f := files{dir + "/go.mod": "", dir + "/brand.md": "Blue."}
		c, err := config.Parse([]byte(Config(f.paths(), f.read)))
		if err == nil {
			_, err = config.LoadBrief(c.Brief, append(f.paths(), DraftPath), func(string) ([]byte, error) { return []byte("Blue."), nil })
		}
		if err != nil || c.Dir != dir {
			t.Fatalf("got %q, %v", c.Dir, err)
		}
	})
}

func TestWorkflowNamesTheAction(t *testing.T) {
	t.Parallel()
	for action, want := range map[string]string{
		"a/b": "a/b@main", " a/b.c@v1.2 ": "a/b.c@v1.2", "https://github.com/a/b.git": "a/b@main", NoAction: NoAction + "@main",
		"a": "", "a/b@": "", "a/b\n  run: c": "", "a/${{ b }}": "",
	} {
		got, err := new(Project).Workflow(action)
		if (err == nil) != (want != "") || err == nil && !strings.Contains(got, "- uses: "+want+"\n") {
			t.Errorf("%q gave %v\n%s", action, err, got)
		}
	}
}

func TestWorkflowsPassActionlint(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("actionlint"); err != nil {
		t.Skip("actionlint is not on PATH")
	}
	for name, project := range projects {
		workflow, _ := Recognise(project.files.paths(), project.files.read).Workflow("my-org/gauntlet")
		lint := exec.CommandContext(t.Context(), "actionlint", "-")
		lint.Stdin = strings.NewReader(workflow)
		if out, err := lint.CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", name, err, out)
		}
	}
}

func TestIssueFormAsksForEveryFieldButTheTitle(t *testing.T) {
	t.Parallel()
	var form struct{ Body []struct{ ID string } }
	if err := yaml.Unmarshal([]byte(IssueForm()), &form); err != nil {
		t.Fatal(err)
	}
	var ids []string
	for _, field := range form.Body[1:] {
		ids = append(ids, field.ID)
	}
	if got := strings.Join(ids, " "); got != "description intent purpose beneficiary capabilities constraints urgency success_test category" {
		t.Errorf("got %s", got)
	}
}
