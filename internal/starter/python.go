package starter

import (
	"cmp"
	"path"
	"strings"

	"gauntlet/internal/config"
)

func (p *Project) python(t tree) {
	requirements := t.matching(`^((dev|test)[-_])?requirements([-_](dev|test))?\.txt$`)
	declared := t.has("pyproject.toml") || t.has("setup.py") || len(requirements) > 0
	if !declared && (t.has("package.json") || t.has("go.mod") || t.has("index.html") || len(t.matching(`^([^/]+/)?[^/]+\.py$`)) == 0) {
		return
	}
	p.Kinds = append(p.Kinds, "Python")
	p.Env["PYTHONPYCACHEPREFIX"] = "/tmp/pycache" // Or every run would leave files in the tree.
	version := cmp.Or(t.find(`^\s*(3\.\d+)`, ".python-version"), "3.13")
	p.steps = append(p.steps, step{Uses: "actions/setup-python@v6", With: map[string]string{"python-version": version}})

	tests := testModule(t, requirements)
	python := p.install(t, requirements, tests == "-m pytest")
	then(&p.Build, python+` -m compileall -q -x '/(\.|node_modules)' .`)
	if tests != "" {
		p.gate(config.Gate{Name: "tests", Run: python + " " + tests})
	}
}

// testModule returns what to give python to run the tests, if there are any.
func testModule(t tree, requirements []string) string {
	tests := t.matching(`(^|/)(test_[^/]*|[^/]*_test|tests)\.py$`)
	pytest := t.has("pytest.ini") || len(t.matching(`(^|/)conftest\.py$`)) > 0 ||
		strings.Contains(t.text(append(requirements, "pyproject.toml", "setup.py", "setup.cfg")...), "pytest")
	switch {
	case len(tests) == 0:
		return ""
	case !pytest && t.has("manage.py"):
		return "manage.py test"
	case !pytest && strings.HasPrefix(path.Base(tests[0]), "test") && strings.Contains(t.text(tests[0]), "unittest"):
		folder := path.Dir(tests[0])
		return "-m unittest discover" + when((folder == "tests" || folder == "test") && !t.has(folder+"/__init__.py"), " -s "+folder)
	}
	return "-m pytest"
}

// install adds the set-up, and returns the command that runs Python with what it installed.
func (p *Project) install(t tree, requirements []string, pytest bool) (python string) {
	switch {
	case t.has("uv.lock"):
		p.steps = append(p.steps, step{Run: "pip install uv"})
		then(&p.Setup, "uv sync --frozen --all-extras"+when(pytest && t.find(`name = "(pytest)"`, "uv.lock") == "", " && uv pip install pytest"))
		return "uv run --no-sync python"
	case t.has("poetry.lock"):
		p.steps = append(p.steps, step{Run: "pip install poetry"})
		then(&p.Setup, "poetry install --all-extras"+when(pytest && t.find(`name = "(pytest)"`, "poetry.lock") == "", " && poetry run pip install pytest"))
		return "poetry run python"
	}
	var wanted string
	for _, name := range requirements {
		wanted += " -r " + name
	}
	if t.has("setup.py") || t.find(`(?m)^\[(project|build-system)\]`, "pyproject.toml") != "" {
		if extra := t.find(`(?ms)^\[project\.optional-dependencies\].*?^(tests?|dev) *=`, "pyproject.toml"); extra != "" {
			wanted += " -e '.[" + extra + "]'"
		} else {
			wanted += " -e ."
		}
	}
	if wanted += when(pytest, " pytest"); wanted == "" {
		return "python3"
	}
	then(&p.Setup, "python3 -m venv .venv && .venv/bin/pip install"+wanted)
	return ".venv/bin/python"
}
