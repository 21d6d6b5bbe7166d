// Package soup is the smallest project that a run can finish, for tests of the doors.
//
// Its agents are one shell script, so a round takes seconds. The first round lands
// one commit and waits; the second lands another and wins.
package soup

import (
	_ "embed"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gauntlet/internal/testbed/hub"
)

//go:embed agent.sh
var agent string

// File is the file that builders change, and Finished is what it holds when the run is won.
const (
	File     = "soup.md"
	Finished = "Leek soup\nSalt\nSalt\n"
)

// A Kitchen opens pull requests, and can hold up their builders.
type Kitchen struct {
	t   testing.TB
	dir string
}

// New returns a kitchen whose builders are free to work.
func New(t testing.TB) *Kitchen { return &Kitchen{t, t.TempDir()} }

// Env is the operator's setting that lets builders see whether they are held.
func (k *Kitchen) Env() string { return "GAUNTLET_MOUNTS=" + k.dir }

// Open makes a repository, with more files on top of the project's, and opens a pull request in it.
func (k *Kitchen) Open(h *hub.Hub, repo string, more hub.Files) *hub.Pull {
	files := hub.Files{
		".github/gauntlet.yml": fmt.Sprintf("build: sh build.sh\nbrief: {brand: [brand.md]}\nagents: {default: {harness: command, command: sh agent.sh %q}}\n", k.dir),
		"brand.md":             "Soup is well salted.\n",
		"build.sh":             "test -s soup.md\n",
		"agent.sh":             agent,
	}
	maps.Copy(files, more)
	return h.NewRepo(repo, files).OpenPull(hub.Proposal{Title: "Add soup", Files: hub.Files{File: "Leek soup\n"}})
}

// Hold keeps builders waiting, and so their rounds running, until release is called.
func (k *Kitchen) Hold() (release func()) {
	if err := os.WriteFile(k.hold(), nil, 0o644); err != nil {
		k.t.Fatal(err)
	}
	return func() { _ = os.Remove(k.hold()) }
}

// Holding reports whether a builder's process is waiting.
func (k *Kitchen) Holding() bool { return processesNaming(k.hold()) > 0 }

func (k *Kitchen) hold() string { return filepath.Join(k.dir, "hold") }

// Cooks counts the agents' processes that are alive on this machine.
func (k *Kitchen) Cooks() int { return processesNaming(k.dir) }

func processesNaming(path string) (n int) {
	commands, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, file := range commands {
		// The process may have ended.
		if command, _ := os.ReadFile(file); strings.Contains(string(command), path) {
			n++
		}
	}
	return n
}
