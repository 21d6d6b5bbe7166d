package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const (
	initPath = "/sandbox/init"
	userID   = "1000"
)

// systemDirs hold the system's programs. Most are links into /usr.
var systemDirs = []string{"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64"}

// systemFiles is the part of the machine's configuration that programs need and that holds no secret.
var systemFiles = []string{
	"/etc/alternatives", "/etc/ld.so.cache", "/etc/os-release", "/etc/protocols", "/etc/services", "/etc/mime.types",
	"/etc/ssl/certs", "/etc/ssl/cert.pem", "/etc/ssl/openssl.cnf", "/etc/ca-certificates", "/etc/pki/tls/certs", "/etc/pki/ca-trust",
	"/etc/fonts", "/var/cache/fontconfig", "/etc/chromium.d", "/etc/java-*", "/etc/maven/m2.conf", "/etc/maven/logging", "/etc/php",
}

// madeUpFiles stand in for the machine's own in /etc.
var madeUpFiles = map[string]string{
	"passwd":        "root:x:0:0::/:/bin/false\nsandbox:x:" + userID + ":" + userID + "::" + HomeDir + ":/bin/sh\nnobody:x:65534:65534::/:/bin/false\n",
	"group":         "root:x:0:\nsandbox:x:" + userID + ":\nnogroup:x:65534:\n",
	"hosts":         "127.0.0.1 localhost sandbox\n",
	"nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n",
}

// A view is what every sandbox sees of the machine.
type view struct {
	system []string // bubblewrap's arguments for the system's own files
	etc    string   // the folder that holds madeUpFiles
	tools  toolchains
	mounts []Mount // Gauntlet's own files, and the operator's
}

// A bind is a mount whose source may be out of an unprivileged user's reach.
type bind struct {
	Mount
	writable bool
	own      bool // Gauntlet made the source, and may change its owner
}

func newView(dir string, opts Options) (view, error) {
	self, err := os.Executable()
	if err != nil {
		return view{}, fmt.Errorf("finding Gauntlet's own binary: %w", err)
	}
	v := view{system: systemArgs(), mounts: []Mount{{self, initPath}}}
	if v.etc, err = NewDir(dir, "etc-"); err != nil {
		return v, err
	}
	for name, text := range madeUpFiles {
		file := filepath.Join(v.etc, name)
		if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
			return v, err
		}
		v.mounts = append(v.mounts, Mount{file, "/etc/" + name})
	}
	for _, path := range slices.DeleteFunc(slices.Clone(opts.Mounts), func(path string) bool { return path == "" }) {
		if _, err := os.Stat(path); err != nil {
			return v, fmt.Errorf("checking GAUNTLET_MOUNTS: %w", err)
		}
		v.mounts = append(v.mounts, Mount{From: path})
	}
	here, _ := os.Getwd()
	v.tools = findToolchains(os.Getenv, append([]string{dir, opts.Dir, checkoutOf(here)}, opts.Hide...))
	return v, nil
}

func systemArgs() (args []string) {
	for _, dir := range systemDirs {
		if target, err := os.Readlink(dir); err == nil {
			args = append(args, "--symlink", target, dir)
		} else {
			args = append(args, "--ro-bind-try", dir, dir)
		}
	}
	for _, pattern := range systemFiles {
		for _, file := range glob(pattern) {
			args = append(args, "--ro-bind-try", file, file)
		}
	}
	return args
}

// binds lists a sandbox's mounts in the order they are made. The toolchains come right after /tmp.
func (v view) binds(spec Spec, tmp string) ([]bind, error) {
	binds := []bind{{Mount{tmp, "/tmp"}, true, true}}
	for _, dir := range v.tools.mounts {
		binds = append(binds, bind{Mount: Mount{dir, dir}})
	}
	for i, m := range slices.Concat(v.mounts, spec.Mounts) {
		if m.To == "" {
			m.To = m.From
		}
		// Untrusted code could turn a mount point in its own folders into a link.
		if !filepath.IsAbs(m.To) || within(m.To, RepoDir) || within(m.To, HomeDir) {
			return nil, fmt.Errorf("cannot mount at %s: the path must be absolute, and outside %s and %s", m.To, RepoDir, HomeDir)
		}
		binds = append(binds, bind{Mount: m, own: i >= len(v.mounts) && isPrivate(m.From)})
	}
	return append(binds, bind{Mount{spec.Repo, RepoDir}, !spec.ReadOnly, true}, bind{Mount{spec.Home, HomeDir}, true, true}), nil
}

func isPrivate(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode()&0o004 == 0
}

// args returns bubblewrap's command line.
func (v view) args(binds []bind) []string {
	args := slices.Concat([]string{
		"--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL", "--as-pid-1",
		"--uid", userID, "--gid", userID, "--hostname", "sandbox",
		"--proc", "/proc", "--dev", "/dev", "--size", strconv.Itoa(1 << 30), "--tmpfs", "/dev/shm",
	}, v.system)
	mount := func(binds []bind) {
		for _, b := range binds {
			flag := "--ro-bind"
			if b.writable {
				flag = "--bind"
			}
			args = append(args, flag, b.From, b.To)
		}
	}
	// What is hidden in a toolchain is covered before the mounts that were asked for by name.
	toolchains := 1 + len(v.tools.mounts)
	mount(binds[:toolchains])
	for _, file := range v.tools.hiddenFiles {
		args = append(args, "--dev-bind", os.DevNull, file)
	}
	for _, dir := range v.tools.hiddenDirs {
		args = append(args, "--tmpfs", dir)
	}
	mount(binds[toolchains:])
	for link, target := range v.tools.links {
		if !slices.ContainsFunc(binds[1:], func(b bind) bool { return within(link, b.To) || within(b.To, link) }) {
			args = append(args, "--symlink", target, link)
		}
	}
	for _, dir := range append([]string{"/", "/dev"}, v.tools.hiddenDirs...) {
		args = append(args, "--remount-ro", dir)
	}
	return append(args, "--chdir", "/", initPath, initArg)
}

// within reports whether path is dir or below it.
func within(path, dir string) bool {
	return strings.HasPrefix(filepath.Clean(path)+"/", strings.TrimSuffix(dir, "/")+"/")
}

func withinAny(path string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return within(path, dir) })
}

func glob(pattern string) []string {
	matches, _ := filepath.Glob(pattern) // only a malformed pattern is an error
	return matches
}
