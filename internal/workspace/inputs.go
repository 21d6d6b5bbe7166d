package workspace

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"gauntlet/internal/git"
)

// manifests matches the files that package managers read, in any folder.
const manifests = "**/{" +
	"package.json,package-lock.json,npm-shrinkwrap.json,yarn.lock,pnpm-lock.yaml,pnpm-workspace.yaml,bun.lock,bun.lockb," +
	"deno.json,deno.lock,.npmrc,.yarnrc,.yarnrc.yml,.nvmrc,.node-version,*.prisma,patches/*," +
	"go.mod,go.sum,go.work,go.work.sum,Cargo.toml,Cargo.lock,rust-toolchain,rust-toolchain.toml," +
	"pyproject.toml,setup.py,setup.cfg,*requirements*.txt,requirements/*.txt,constraints*.txt,Pipfile,Pipfile.lock," +
	"poetry.lock,uv.lock,pdm.lock,environment.yml,.python-version," +
	"Gemfile,Gemfile.lock,*.gemspec,composer.json,composer.lock,mix.exs,mix.lock,pubspec.yaml,pubspec.lock," +
	"pom.xml,*.gradle,*.gradle.kts,*.versions.toml,*.csproj,packages.lock.json," +
	".tool-versions,.gitmodules}"

// runners read a file that their command line does not name.
var runners = map[string][]string{
	"make": {"Makefile", "makefile", "GNUmakefile"},
	"just": {"justfile", "Justfile"},
	"task": {"Taskfile.yml", "Taskfile.yaml"},
}

const keyLength = 32

// key names the inputs of set-up. Commits that agree on them share one.
func (p *Project) key(commit listing) string {
	named := p.namedBySetup()
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q %q %q\n", p.cfg.Setup, p.cfg.Dir, p.cfg.Env, p.op.SetupEnv)
	for _, name := range slices.Sorted(maps.Keys(commit.files)) {
		f := commit.files[name]
		if isManifest(name) || named(name) || f.Mode == git.ModeSubmodule {
			fmt.Fprintf(hash, "%q %s %s\n", name, f.Mode, f.Blob)
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil))[:keyLength]
}

func isManifest(name string) bool { return doublestar.MatchUnvalidated(manifests, name) }

// namedBySetup returns a test for the files that the setup command names. It may
// change folder first, so a word counts wherever it fits the end of a path.
func (p *Project) namedBySetup() func(name string) bool {
	var patterns []string
	for _, word := range strings.FieldsFunc(p.cfg.Setup, func(r rune) bool { return strings.ContainsRune(" \t\r\n;&|()<>='\"`", r) }) {
		patterns = append(patterns, runners[word]...)
		patterns = append(patterns, strings.TrimPrefix(path.Join("/", strings.TrimPrefix(word, "/repo/")), "/"))
	}
	return func(name string) bool {
		return strings.Contains(name, " ") && strings.Contains(p.cfg.Setup, path.Base(name)) ||
			slices.ContainsFunc(patterns, func(pattern string) bool { return doublestar.MatchUnvalidated("**/"+pattern, name) })
	}
}
