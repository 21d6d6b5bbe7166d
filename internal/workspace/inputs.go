package workspace

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"gauntlet/internal/fence"
	"gauntlet/internal/git"
)

// alsoRead matches files that package managers read although they are not manifests.
var alsoRead = []string{"patches/*", "requirements/*.txt", "*.prisma", ".gitmodules"}

// runners read a file that their command line does not name.
var runners = map[string][]string{
	"make": {"Makefile", "makefile", "GNUmakefile"},
	"just": {"justfile", "Justfile"},
	"task": {"Taskfile.yml", "Taskfile.yaml"},
}

// runtimes are the programs that installed packages can be compiled for, or point at.
var runtimes = []string{"node", "bun", "deno", "python3", "ruby", "php", "java", "dotnet", "go", "rustc", "cc"}

// toolchains tells this machine's runtimes from others by path and size, since asking each its version is slow.
func toolchains() (found []string) {
	for _, name := range runtimes {
		program, _ := exec.LookPath(name)
		program, _ = filepath.EvalSymlinks(program)
		if info, err := os.Stat(program); err == nil && !info.IsDir() {
			found = append(found, fmt.Sprint(program, " ", info.Size()))
		}
	}
	return found
}

const keyLength = 32

// key names the inputs of set-up. Commits that agree on them share one.
func (p *Project) key(ctx context.Context, commit string, files listing) (string, error) {
	names := slices.Sorted(maps.Keys(files.files))
	inputs := fence.SetupInputs(p.cfg, names, func(name string) ([]byte, error) { return p.repo.Read(ctx, commit, name) })
	named := p.namedBySetup()
	for _, name := range names {
		if named(name) || files.files[name].Mode == git.ModeSubmodule {
			inputs = append(inputs, name)
		}
	}
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q %q %q %q\n", p.cfg.Setup, p.cfg.Dir, p.cfg.Env, p.op.SetupEnv, toolchains())
	for _, name := range inputs {
		fmt.Fprintf(hash, "%q %s %s\n", name, files.files[name].Mode, files.files[name].Blob)
	}
	return fmt.Sprintf("%x", hash.Sum(nil))[:keyLength], context.Cause(ctx)
}

// namedBySetup returns a test for the files that the setup command names. It may
// change folder first, so a word counts wherever it fits the end of a path.
func (p *Project) namedBySetup() func(name string) bool {
	patterns := slices.Clone(alsoRead)
	for _, word := range strings.FieldsFunc(p.cfg.Setup, func(r rune) bool { return strings.ContainsRune(" \t\r\n;&|()<>='\"`", r) }) {
		patterns = append(patterns, runners[word]...)
		patterns = append(patterns, strings.TrimPrefix(path.Join("/", strings.TrimPrefix(word, "/repo/")), "/"))
	}
	return func(name string) bool {
		return strings.Contains(name, " ") && strings.Contains(p.cfg.Setup, path.Base(name)) ||
			slices.ContainsFunc(patterns, func(pattern string) bool { return doublestar.MatchUnvalidated("**/"+pattern, name) })
	}
}
