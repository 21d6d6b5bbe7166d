package fence

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"gauntlet/internal/config"
)

// Scripts returns those of files that command runs when it is started in dir.
// A file that it merely reads, as in `grep x README.md`, is not among them.
func Scripts(command, dir string, files []string) []string {
	t := newTracer(config.Config{}, files, func(string) ([]byte, error) { return nil, fs.ErrNotExist })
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
	t := newTracer(cfg, files, read)
	trace := func(by, command string) {
		t.by, t.room = by, mostWork
		t.shell(command, t.dir)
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
