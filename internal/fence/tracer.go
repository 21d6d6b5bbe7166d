package fence

import (
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"gauntlet/internal/config"
)

// A tracer follows shell commands, without running them, to the scripts they would run.
type tracer struct {
	exists      map[string]bool
	read        func(string) ([]byte, error)
	dir         string
	protect     []string
	hasManifest func() bool

	vars      map[string]string
	texts     map[string]string            // each script and Makefile, once read
	packages  map[string]map[string]string // the scripts of each folder's package.json, once read
	folders   []string                     // every folder with a package.json
	seen      map[visit]bool               // so that cycles end
	following map[string]bool              // the scripts on the way here
	room      int

	// by is the part of the configuration being traced, and caller the script or Makefile that it has led into.
	by, caller    string
	background    bool
	found, server map[string]string
}

type visit struct {
	command, dir, caller string
	background           bool
}

func newTracer(cfg config.Config, files []string, read func(string) ([]byte, error)) *tracer {
	t := &tracer{
		exists: make(map[string]bool, len(files)), read: read, dir: path.Clean(cfg.Dir), protect: lowered(cfg.Protect),
		vars: map[string]string{}, texts: map[string]string{}, packages: map[string]map[string]string{},
		seen: map[visit]bool{}, following: map[string]bool{}, room: mostWork, found: map[string]string{},
	}
	t.hasManifest = sync.OnceValue(func() bool {
		return slices.ContainsFunc(files, func(file string) bool { return manifests.has(strings.ToLower(file)) })
	})
	maps.Copy(t.vars, cfg.Env)
	for _, file := range files {
		if t.exists[file] = true; path.Base(file) == "package.json" && !Generated(file) {
			t.folders = append(t.folders, path.Dir(file))
		}
	}
	return t
}

// The tree may be a stranger's, and an npm script that calls itself one folder further down never
// repeats. So work is counted, roughly in bytes, and tracing ends when there has been too much.
const (
	mostWork = 32 << 20
	wordCost = 64
	readCost = mostWork / 500
	// These bound the parser's stack, which each ( or [ deepens by kilobytes. Linux gives `sh -c` no longer command.
	longestCommand = 128 << 10
	mostBrackets   = 5000
)

// spend counts work, and reports whether there was room for it.
func (t *tracer) spend(work int) bool {
	t.room -= work
	return t.room > 0
}

// repoMount is where every sandbox has the repository.
const repoMount = "/repo"

// mounted returns name, which resolve gave, as a command in the sandbox would see it.
func mounted(name string) string {
	if path.IsAbs(name) {
		return name
	}
	return path.Join(repoMount, name)
}

// resolve returns name as a path from the repository root, or an absolute one if it lies outside.
func resolve(dir, name string) string {
	if !path.IsAbs(name) {
		name = path.Join(mounted(dir), name)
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
	if name != "" && t.note(file) {
		t.follow(file, dir)
	}
}

// note counts file as a script, and reports whether it is one.
func (t *tracer) note(file string) bool {
	if file == "." || path.IsAbs(file) || t.background && t.server[file] != "" || t.caller != "" && !t.isHelper(file) {
		return false
	}
	if _, known := t.found[file]; !known {
		t.found[file] = t.by
	}
	return true
}
