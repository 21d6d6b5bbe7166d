package sandbox

import (
	"cmp"
	"maps"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
)

// credentialFiles are where package managers keep tokens inside an installation.
var credentialFiles = []string{
	"etc/npmrc", ".npmrc", "pip.conf", ".condarc", "condarc", "conf/settings.xml", "credentials", "credentials.toml",
}

// unmountable are the places that a sandbox fills itself.
var unmountable = []string{RepoDir, HomeDir, "/proc", "/dev", "/etc"}

// toolchains is what a sandbox must see for the programs on PATH to work.
type toolchains struct {
	mounts      []string
	env         map[string]string
	links       map[string]string // on the way from PATH to mounts
	hiddenDirs  []string          // inside mounts or the system's folders
	hiddenFiles []string
}

// A finder works out toolchains. It errs towards showing less: the operator can add a mount.
type finder struct {
	// shared folders hold far more than tools, so they and their parents are never mounted.
	shared []string
	hidden []string
	found  []string
	links  map[string]string
}

func findToolchains(getenv func(string) string, hide []string) toolchains {
	home := resolve(getenv("HOME"))
	f := finder{links: map[string]string{}, shared: sharedDirs(home)}
	for _, dir := range append([]string{home}, hide...) {
		dir = resolve(dir)
		// A home's toolchains are wanted and the rest of it is not mounted, unless it is somewhere like /usr/src/app.
		inSight := withinAny(dir, systemDirs) && strings.Count(dir, "/") > 2
		if inSight || dir != "" && !f.isShared(dir) && !slices.Contains(systemDirs, dir) {
			f.hidden = append(f.hidden, dir)
		}
	}

	var path []string
	for _, dir := range append(filepath.SplitList(getenv("PATH")), "/usr/local/bin", "/usr/bin", "/bin") {
		if !filepath.IsAbs(dir) {
			continue
		}
		if dir = resolve(dir); !slices.Contains(path, dir) && f.add(f.installation(dir)) {
			path = append(path, dir)
			f.followLinks(dir)
		}
	}
	env := map[string]string{"PATH": strings.Join(path, ":")}
	// These are found through a variable, or through a home that the sandbox does not have.
	for name, usual := range map[string]string{"RUSTUP_HOME": home + "/.rustup", "JAVA_HOME": "", "DOTNET_ROOT": ""} {
		if dir := resolve(cmp.Or(getenv(name), usual)); f.add(dir) {
			env[name] = dir
		}
	}

	maps.DeleteFunc(f.links, func(link, _ string) bool {
		return withinAny(link, systemDirs) || withinAny(link, unmountable) || withinAny(link, f.hidden) || f.isShared(link)
	})
	t := toolchains{env: env, links: f.links, mounts: outermost(f.found)}
	for _, dir := range outermost(f.hidden) {
		if withinAny(dir, t.mounts) || withinAny(dir, systemDirs) {
			t.hiddenDirs = append(t.hiddenDirs, dir)
		}
	}
	for _, dir := range append([]string{"/usr", "/usr/local"}, t.mounts...) {
		for _, name := range credentialFiles {
			file := filepath.Join(dir, name)
			if info, err := os.Lstat(file); err == nil && info.Mode().IsRegular() && resolve(file) == file {
				t.hiddenFiles = append(t.hiddenFiles, file)
			}
		}
	}
	return t
}

// sharedDirs counts every home on the machine: under sudo, or with a scratch HOME, PATH leads into another.
func sharedDirs(home string) []string {
	dirs := []string{"/tmp", "/var/lib", "/etc", "/run", "/opt", "/home", RepoDir, HomeDir}
	homes := append(glob("/home/*"), "/root", home)
	if account, err := user.Current(); err == nil {
		homes = append(homes, account.HomeDir)
	}
	for _, home := range homes {
		home = cmp.Or(resolve(home), home)
		dirs = append(dirs, home+"/.local/share", home+"/.config", home+"/.cache")
	}
	return dirs
}

// installation returns the folder that the programs in dir need: the prefix
// around a bin folder, the root of a version manager, or else dir alone.
func (f *finder) installation(dir string) string {
	prefix := filepath.Dir(dir)
	has := func(name string) bool { return exists(filepath.Join(prefix, name)) }
	switch name := filepath.Base(dir); {
	case f.isShared(prefix) || withinAny(dir, f.hidden):
		return dir
	case name == "shims" || name == "bin" && has("Cellar"):
		return prefix
	case name == "bin" && (has("lib") || has("libexec")) && !has(".git"):
		return prefix
	}
	return dir
}

// followLinks adds what the links in dir lead to, such as the tools of pipx.
func (f *finder) followLinks(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.Type() != os.ModeSymlink {
			continue
		}
		program := resolve(filepath.Join(dir, entry.Name()))
		if info, err := os.Stat(program); err != nil || info.IsDir() || info.Mode()&0o111 == 0 {
			continue
		}
		if prefix := f.installation(filepath.Dir(program)); prefix != filepath.Dir(program) {
			program = prefix
		}
		if f.add(program) {
			f.noteLinks(filepath.Join(dir, entry.Name()))
		}
	}
}

// noteLinks records the links that path goes through, such as /opt/node for /opt/node-22. It must resolve.
func (f *finder) noteLinks(path string) {
	for ; path != "/"; path = filepath.Dir(path) {
		target, err := os.Readlink(path)
		if err != nil {
			continue
		}
		link := filepath.Join(resolve(filepath.Dir(path)), filepath.Base(path))
		if _, seen := f.links[link]; seen {
			continue
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(link), target)
		}
		f.links[link] = target
		f.noteLinks(target)
	}
}

// add reports whether path will be visible.
func (f *finder) add(path string) bool {
	switch {
	case path == "" || withinAny(path, f.hidden):
		return false
	case withinAny(path, systemDirs):
		return true
	case f.isShared(path) || withinAny(path, unmountable):
		return false
	}
	f.found = append(f.found, path)
	return true
}

func (f *finder) isShared(dir string) bool {
	return slices.ContainsFunc(f.shared, func(shared string) bool { return within(shared, dir) })
}

// checkoutOf returns the git working tree that holds dir, or "".
func checkoutOf(dir string) string {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if exists(filepath.Join(dir, ".git")) {
			return dir
		}
	}
	return ""
}

// outermost drops every path that another one holds.
func outermost(paths []string) (kept []string) {
	for _, path := range slices.Sorted(slices.Values(paths)) {
		if !withinAny(path, kept) {
			kept = append(kept, path)
		}
	}
	return kept
}

// resolve returns the absolute path without links, or "" if nothing is there.
func resolve(path string) string {
	if path == "" {
		return ""
	}
	path, _ = filepath.Abs(path)
	path, _ = filepath.EvalSymlinks(path)
	return path
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
