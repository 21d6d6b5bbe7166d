package fence

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"gauntlet/internal/config"
)

// repoMount is where every sandbox has the repository.
const repoMount = "/repo"

// Scripts returns those of files that command runs when it is started in dir.
// A file that it merely reads, as in `grep x README.md`, is not among them.
func Scripts(command, dir string, files []string) []string {
	t := newTracer(files, nil, func(string) ([]byte, error) { return nil, fs.ErrNotExist })
	t.shell(command, path.Clean(dir))
	return among(files, t.found)
}

// among returns those of files that are scripts.
func among(files []string, scripts map[string]string) (present []string) {
	globs := slices.DeleteFunc(slices.Collect(maps.Keys(scripts)), func(s string) bool { return !strings.Contains(s, "*") })
	for _, file := range files {
		if _, ok := scripts[file]; ok || Owns(globs, file) {
			present = append(present, file)
		}
	}
	return present
}

// configured maps each script that cfg runs, existing or not, to what runs it.
// The server of web.start is the product, even when a gate starts it in the background to test it.
func configured(cfg config.Config, files []string, read func(string) ([]byte, error)) map[string]string {
	t := newTracer(files, cfg.Env, read)
	trace := func(by, command string) {
		t.by = by
		t.shell(command, path.Clean(cfg.Dir))
	}
	if cfg.Web != nil {
		trace("web.start", cfg.Web.Start)
		t.server, t.found = t.found, map[string]string{}
		clear(t.seen)
	}
	for _, g := range cfg.Gates {
		trace("the gate "+g.Name, g.Run)
	}
	trace("build", cfg.Build)
	trace("setup", cfg.Setup)
	for _, s := range cfg.Services {
		trace("a service", s.Start)
	}
	for _, role := range slices.Sorted(maps.Keys(cfg.Agents)) {
		trace("an agent", cfg.Agents[role].Command)
		t.shell(cfg.Agents[role].Command, ".") // An agent starts at the root, whatever dir says.
	}
	return t.found
}

// A tracer follows shell commands, without running them, to the scripts they would run.
type tracer struct {
	files    []string
	exists   map[string]bool
	read     func(string) ([]byte, error)
	vars     map[string]string
	packages map[string]map[string]string // the scripts of each folder's package.json, once read
	folders  []string                     // every folder with a package.json
	seen     map[visit]bool               // so that cycles end

	by            string
	background    bool
	found, server map[string]string
}

type visit struct {
	command, dir string
	background   bool
}

func newTracer(files []string, env map[string]string, read func(string) ([]byte, error)) *tracer {
	t := &tracer{
		files: files, read: read, exists: make(map[string]bool, len(files)), vars: map[string]string{},
		packages: map[string]map[string]string{}, seen: map[visit]bool{}, found: map[string]string{},
	}
	maps.Copy(t.vars, env)
	for _, file := range files {
		if t.exists[file] = true; path.Base(file) == "package.json" && !Generated(file) {
			t.folders = append(t.folders, path.Dir(file))
		}
	}
	return t
}

// resolve returns name as a path from the repository root, or an absolute one if it lies outside.
func resolve(dir, name string) string {
	if !path.IsAbs(name) {
		if !path.IsAbs(dir) {
			dir = path.Join(repoMount, dir)
		}
		name = path.Join(dir, name)
	}
	if inside, ok := strings.CutPrefix(path.Clean(name)+"/", repoMount+"/"); ok {
		return path.Clean(inside)
	}
	return name
}

// script notes that name is run. If it is not there, the first of its endings that is takes its place.
func (t *tracer) script(name, dir string, endings ...string) {
	file := resolve(dir, name)
	if i := slices.IndexFunc(endings, func(e string) bool { return t.exists[path.Clean(file+e)] }); i >= 0 && !t.exists[file] {
		file = path.Clean(file + endings[i])
	}
	if t.background && t.server[file] != "" {
		return
	}
	if _, known := t.found[file]; !known && name != "" && file != "." && !path.IsAbs(file) {
		t.found[file] = t.by
	}
}
