package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// layers lists the packages from the top down. Each may import only those after it.
var layers = strings.Fields(`
	gauntlet app action cli event publish calibrate loop debate judge agent gate workspace
	browser workbench report meter toolbox starter fence run config sandbox github git memo wait`)

// owners names the one package that may import each of these libraries.
var owners = map[string]string{
	"github.com/go-rod/rod":                   "browser",
	"github.com/google/go-github":             "github",
	"github.com/bradleyfalzon/ghinstallation": "github",
	"github.com/riverqueue/river":             "app",
}

// inputOutput is what the rules of a run must do without.
var inputOutput = []string{"os", "os/exec", "net", "net/http", "database/sql", "log/slog", "math/rand/v2", "crypto/rand"}

func TestImportsPointDown(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", "-f", `{{.ImportPath}} {{join .Imports " "}}`, ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	short := func(path string) (string, bool) {
		rest, ours := strings.CutPrefix(path, "gauntlet/")
		return strings.TrimPrefix(rest, "internal/"), ours || path == "gauntlet"
	}
	var linked []string
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		name, ours := short(paths[0])
		if !ours {
			continue
		}
		linked = append(linked, name)
		for _, path := range paths[1:] {
			if other, ours := short(path); ours && slices.Index(layers, other) <= slices.Index(layers, name) {
				t.Errorf("%s imports %s, which is not below it", name, other)
			}
			for library, owner := range owners {
				if strings.HasPrefix(path, library) && name != owner {
					t.Errorf("%s imports %s, which only %s may", name, path, owner)
				}
			}
			if (name == "run" || name == "fence") && slices.Contains(inputOutput, path) {
				t.Errorf("%s holds rules alone, and imports %s", name, path)
			}
		}
	}
	// This also keeps the testbed out of the binary.
	slices.Sort(linked)
	if want := slices.Sorted(slices.Values(layers)); !slices.Equal(linked, want) {
		t.Errorf("the binary links %v, want %v", linked, want)
	}
}
