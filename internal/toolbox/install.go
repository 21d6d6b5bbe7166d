package toolbox

import (
	"context"
	"crypto/sha256"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

//go:embed packages/*/package.json packages/*/package-lock.json
var packages embed.FS

const installTimeout = 15 * time.Minute

// get returns the tool called name, and installs it unless that has been done.
func (b *Box) get(ctx context.Context, name, entry string) (Program, error) {
	lockFile, err := packages.ReadFile("packages/" + name + "/package-lock.json")
	if err != nil {
		return Program{}, err
	}
	dir, err := filepath.Abs(filepath.Join(b.dir, fmt.Sprintf("%s-%.6x", name, sha256.Sum256(lockFile))))
	if err != nil {
		return Program{}, err
	}
	p := Program{Dir: dir, Entry: "node_modules/" + entry}
	if p.exists() {
		return p, nil
	}
	if err := b.installOnce(ctx, name, p); err != nil {
		return Program{}, fmt.Errorf("installing %s: %w", pinned(name), err)
	}
	return p, nil
}

func (p Program) exists() bool {
	_, err := os.Stat(p.Path())
	return err == nil
}

// installOnce lets one process install while the others wait for its result.
func (b *Box) installOnce(ctx context.Context, name string, p Program) error {
	ctx, cancel := context.WithTimeout(ctx, installTimeout)
	defer cancel()
	// The kernel frees the lock if its holder dies, and the next holder clears the work folder.
	work := p.Dir + ".partial"
	if err := os.MkdirAll(b.dir, 0o755); err != nil {
		return fmt.Errorf("%w; set GAUNTLET_CACHE_DIR to a folder that you can write to", err)
	}
	lock := flock.New(p.Dir + ".lock")
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	if p.exists() {
		return nil
	}
	b.Say(fmt.Sprintf("Installing %s from npm into %s (first use only)", pinned(name), b.dir))
	if err := errors.Join(os.RemoveAll(p.Dir), os.RemoveAll(work), os.Mkdir(work, 0o700)); err != nil {
		return err
	}
	defer os.RemoveAll(work)

	// The name is new because a dead holder's npm may still be writing to the old one.
	staging, err := os.MkdirTemp(work, "")
	if err != nil {
		return err
	}
	if err := npmInstall(ctx, name, staging, filepath.Join(work, "downloads")); err != nil {
		return err
	}
	// npm skips an optional package that it cannot fetch, and the native binaries are optional packages.
	if !(Program{staging, p.Entry}).exists() {
		return fmt.Errorf("npm did not fetch %s: check the network, and that this is Linux with glibc on x86-64 or arm64", p.Entry)
	}
	if err := shareWithEveryone(staging); err != nil {
		return err
	}
	return os.Rename(staging, p.Dir)
}

func npmInstall(ctx context.Context, name, dir, downloads string) error {
	files, err := fs.Sub(packages, "packages/"+name)
	if err != nil {
		return err
	}
	if err := os.CopyFS(dir, files); err != nil {
		return err
	}
	npm := exec.CommandContext(ctx, "npm", "ci", "--ignore-scripts", "--include=optional", "--engine-strict=false",
		"--no-audit", "--no-fund", "--no-update-notifier", "--loglevel=error", "--prefix", dir, "--cache", downloads)
	npm.Dir, npm.Env, npm.WaitDelay = dir, npmEnv(), time.Second
	switch out, err := npm.CombinedOutput(); {
	case errors.Is(err, exec.ErrNotFound):
		return errors.New("npm is not on PATH: install Node.js (`sudo apt-get install npm`, or your system's equivalent)")
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil:
		return fmt.Errorf("npm ci: %w\n%s", err, strings.TrimSpace(string(out)))
	}
	return nil
}

// npmSetting matches what npm needs to find node, the operator's registry and the way there.
var npmSetting = regexp.MustCompile(`(?i)^(PATH|HOME|TMPDIR|(HTTPS?|ALL|NO)_PROXY|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)|NPM_CONFIG_[^=]+)=`)

func npmEnv() []string {
	return slices.DeleteFunc(os.Environ(), func(setting string) bool { return !npmSetting.MatchString(setting) })
}

// shareWithEveryone undoes a strict umask, since a sandbox may run as another user.
func shareWithEveryone(dir string) error {
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() == fs.ModeSymlink {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if info.Mode()&0o100 != 0 {
			return os.Chmod(path, 0o755)
		}
		return os.Chmod(path, 0o644)
	})
}

// pinned returns the tool's package and version, such as "axe-core 4.14.1".
func pinned(name string) string {
	var manifest struct{ Dependencies map[string]string }
	text, _ := packages.ReadFile("packages/" + name + "/package.json")
	_ = json.Unmarshal(text, &manifest) // a test reads every manifest
	for pkg, version := range manifest.Dependencies {
		return pkg + " " + version
	}
	return name
}
