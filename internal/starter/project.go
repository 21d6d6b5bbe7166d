package starter

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"gauntlet/internal/config"
)

// A Project is what could be told about a repository from its files.
type Project struct {
	// Kinds names what was recognised, such as pnpm and Vite.
	Kinds        []string
	Dir          string
	Env          map[string]string
	Setup, Build string
	Gates        []config.Gate
	Brief        config.Brief
	// Drafted is set if Brief lists DraftPath for want of anything else.
	Drafted bool
	Web     *config.Web
	Network []string

	steps []step // that put its toolchains on a runner
}

// A step of a workflow uses an action with some inputs, or runs a command.
type step struct {
	Uses, Run string
	With      map[string]string
}

// Recognise works out how to build, test and serve a tree, given its paths and a way to read one.
func Recognise(files []string, read func(path string) ([]byte, error)) *Project {
	t := newTree(files, read)
	p := &Project{Dir: t.dir, Env: map[string]string{}}
	p.golang(t)
	p.python(t)
	p.node(t)
	if p.Build == "" {
		p.makefile(t)
	}
	if len(p.Kinds) == 0 {
		p.staticSite(t)
	}
	if p.Build == "" && len(p.Kinds) > 0 {
		p.Build = "true"
	}
	p.findBrief(t)
	return p
}

// then adds next to a command.
func then(command *string, next string) {
	if *command != "" {
		*command += " && "
	}
	*command += next
}

// gate adds a gate. Where two languages both have one, the second is named after its kind.
func (p *Project) gate(g config.Gate) {
	if slices.ContainsFunc(p.Gates, func(other config.Gate) bool { return other.Name == g.Name }) {
		g.Name = strings.ToLower(p.Kinds[len(p.Kinds)-1]) + "-" + g.Name
	}
	p.Gates = append(p.Gates, g)
}

func (p *Project) golang(t tree) {
	if !t.has("go.mod") {
		return
	}
	p.Kinds = append(p.Kinds, "Go")
	then(&p.Setup, "go mod download")
	then(&p.Build, "go build ./...")
	p.gate(config.Gate{Name: "tests", Run: "go test ./..."})
	p.gate(config.Gate{Name: "vet", Run: "go vet ./...", Advisory: true})
	version := cmp.Or(t.find(`(?m)^toolchain go(\d+\.\d+)`, "go.mod"), t.find(`(?m)^go (\d+\.\d+)`, "go.mod"), "stable")
	p.steps = append(p.steps, step{Uses: "actions/setup-go@v6", With: map[string]string{"go-version": version, "cache": "false"}})
}

func (p *Project) makefile(t tree) {
	if target := t.find(`(?m)^(build|all) *:`, "Makefile"); target != "" {
		p.Kinds, p.Build = append(p.Kinds, "make"), "make "+target
		if target := t.find(`(?m)^(test|check) *:`, "Makefile"); target != "" && len(p.Gates) == 0 {
			p.gate(config.Gate{Name: "tests", Run: "make " + target})
		}
	}
}

// A tree is a repository, seen from the folder that holds its project.
type tree struct {
	// files has the shallowest first, and none that belongs to a dependency or a fixture.
	files  []string
	exists map[string]bool
	read   func(string) ([]byte, error)
	dir    string
}

var (
	manifests = []string{"package.json", "go.mod", "pyproject.toml", "requirements.txt", "setup.py"}
	foreign   = regexp.MustCompile(`(^|/)(node_modules|vendor|third_party|\.?venv|dist|testdata|fixtures|examples?)/`)
)

func newTree(files []string, read func(string) ([]byte, error)) tree {
	t := tree{exists: make(map[string]bool, len(files)), read: read, dir: "."}
	for _, file := range files {
		t.exists[file] = true
		// Some names that git allows cannot be written in a configuration.
		if !foreign.MatchString(file) && !strings.ContainsFunc(file, func(r rune) bool { return !unicode.IsPrint(r) || r == unicode.ReplacementChar }) {
			t.files = append(t.files, file)
		}
	}
	slices.SortFunc(t.files, func(a, b string) int { return cmp.Or(depth(a)-depth(b), cmp.Compare(a, b)) })
	i := slices.IndexFunc(t.files, func(file string) bool {
		return file == "index.html" || slices.Contains(manifests, path.Base(file)) && depth(file) <= 2 && !strings.HasPrefix(file, ".") && !strings.HasPrefix(file, "docs/")
	})
	if i >= 0 {
		t.dir = path.Dir(t.files[i])
	}
	return t
}

func depth(file string) int { return strings.Count(file, "/") }

func (t tree) path(name string) string { return path.Join(t.dir, name) }

func (t tree) has(name string) bool { return t.exists[t.path(name)] }

// text returns the named files, one after another. One that cannot be read tells nothing.
func (t tree) text(names ...string) (all string) {
	for _, name := range names {
		if t.has(name) {
			data, _ := t.read(t.path(name))
			all += config.Text(data) + "\n"
		}
	}
	return all
}

// find returns the first group of pattern's first match in the named files.
func (t tree) find(pattern string, names ...string) string {
	if m := regexp.MustCompile(pattern).FindStringSubmatch(t.text(names...)); m != nil {
		return m[1]
	}
	return ""
}

// matching returns the names in the project's folder and below that pattern matches.
func (t tree) matching(pattern string) (names []string) {
	re := regexp.MustCompile(pattern)
	for _, file := range t.files {
		if name, inside := strings.CutPrefix(file, t.dir+"/"); (inside || t.dir == ".") && re.MatchString(name) {
			names = append(names, name)
		}
	}
	return names
}
