// Package toolbox installs the programs that Gauntlet borrows from npm:
// axe-core and the vendors' coding agents.
//
// Each has a lock file compiled into the binary, so a release of Gauntlet
// always runs the same bytes. A tool is installed the first time it is needed,
// with its install scripts off, into a folder named after that lock file. The
// folder appears whole or not at all, and never changes afterwards.
package toolbox

import (
	"context"
	"fmt"
	"log/slog"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// A Box is the tools folder of one cache. Any number of processes may share it.
type Box struct {
	// Say is told what is about to be installed. It logs unless it is replaced.
	Say func(message string)

	dir string
}

// Open returns the box in cacheDir. Nothing is written until a tool is needed.
func Open(cacheDir string) *Box {
	return &Box{dir: filepath.Join(cacheDir, "tools"), Say: func(message string) { slog.Info(message) }}
}

// A Program is an installed tool.
type Program struct {
	// Dir holds everything that the program needs, and Entry is its main file within Dir.
	Dir, Entry string
}

// Path returns where the program's main file is on this machine.
func (p Program) Path() string { return filepath.Join(p.Dir, p.Entry) }

// Axe returns the path of axe-core's script.
func (b *Box) Axe(ctx context.Context) (string, error) {
	axe, err := b.get(ctx, "axe", "axe-core/axe.min.js")
	return axe.Path(), err
}

// Claude returns Claude Code's native binary.
func (b *Box) Claude(ctx context.Context) (Program, error) {
	return b.get(ctx, "claude", "@anthropic-ai/claude-code-linux-"+npmArch[runtime.GOARCH]+"/claude")
}

// Codex returns Codex's native binary.
func (b *Box) Codex(ctx context.Context) (Program, error) {
	return b.get(ctx, "codex", fmt.Sprintf("@openai/codex-linux-%s/vendor/%s-unknown-linux-musl/bin/codex",
		npmArch[runtime.GOARCH], rustArch[runtime.GOARCH]))
}

// Pi returns pi's script, to be run by the node on PATH, which it checks is new enough.
func (b *Box) Pi(ctx context.Context) (Program, error) {
	if err := CheckNode(ctx); err != nil {
		return Program{}, err
	}
	return b.get(ctx, "pi", "@earendil-works/pi-coding-agent/dist/bundle/cli.js")
}

var (
	npmArch  = map[string]string{"amd64": "x64", "arm64": "arm64"}
	rustArch = map[string]string{"amd64": "x86_64", "arm64": "aarch64"}
)

// CheckNode reports whether the node on PATH can run pi.
func CheckNode(ctx context.Context) error {
	const cure = "pi needs Node.js 22.19 or later: put one first on PATH (in a workflow, with actions/setup-node)"
	node := exec.CommandContext(ctx, "node", "--version")
	node.Env = npmEnv()
	out, err := node.Output()
	if err != nil {
		return fmt.Errorf("%s: %w", cure, err)
	}
	var major, minor int
	_, _ = fmt.Sscanf(string(out), "v%d.%d", &major, &minor) // anything else is too old
	if major < 22 || major == 22 && minor < 19 {
		return fmt.Errorf("%s; this one is %s", cure, strings.TrimSpace(string(out)))
	}
	return nil
}
