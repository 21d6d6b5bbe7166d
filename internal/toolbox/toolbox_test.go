package toolbox

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

func TestEveryPackageIsPinnedByHashAndNamesNoRegistry(t *testing.T) {
	for _, name := range []string{"axe", "claude", "codex", "pi"} {
		var lock struct {
			Packages map[string]struct{ Version, Integrity, Resolved string }
		}
		text, _ := packages.ReadFile("packages/" + name + "/package-lock.json")
		if err := json.Unmarshal(text, &lock); err != nil {
			t.Fatal(err)
		}
		pkg, version, _ := strings.Cut(pinned(name), " ")
		if got := lock.Packages["node_modules/"+pkg].Version; got == "" || got != version {
			t.Errorf("%s: package.json wants %q and the lock file has %q", name, version, got)
		}
		delete(lock.Packages, "")
		for path, p := range lock.Packages {
			if !strings.HasPrefix(p.Integrity, "sha512-") || p.Resolved != "" {
				t.Errorf("%s: %s has integrity %q and address %q", name, path, p.Integrity, p.Resolved)
			}
		}
	}
}

func TestRivalsInstallOnceAndEveryoneCanReadTheResult(t *testing.T) {
	cache := t.TempDir()
	var installs atomic.Int32
	var rivals sync.WaitGroup
	for range 4 {
		rivals.Go(func() {
			box := Open(cache)
			box.Say = func(string) { installs.Add(1) }
			path, err := box.Axe(t.Context())
			if script, _ := os.ReadFile(path); err != nil || !strings.HasPrefix(string(script), "/*! axe v") {
				t.Errorf("got %.20q, %v", script, err)
			}
		})
	}
	rivals.Wait()
	if installs.Load() != 1 {
		t.Errorf("installed %d times", installs.Load())
	}
	entries, _ := os.ReadDir(cache + "/tools")
	if len(entries) != 2 {
		t.Fatalf("want axe-core and its lock alone, got %v", entries)
	}
	_ = filepath.Walk(filepath.Join(cache, "tools", entries[0].Name()), func(path string, info fs.FileInfo, _ error) error {
		if info.Mode()&0o004 == 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return nil
	})
}

// onPath puts a shell script on PATH under name, ahead of the real program.
func onPath(t *testing.T, name, script string) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
}

func TestAnInstallThatDiesHalfWayIsNotUsed(t *testing.T) {
	box, path := Open(t.TempDir()), os.Getenv("PATH")
	onPath(t, "npm", "mkdir -p node_modules/axe-core; echo half >node_modules/axe-core/axe.min.js; kill -9 $$")
	if _, err := box.Axe(t.Context()); err == nil {
		t.Fatal("a killed install succeeded")
	}
	t.Setenv("PATH", path)
	axe, err := box.Axe(t.Context())
	if script, _ := os.ReadFile(axe); err != nil || len(script) < 100_000 {
		t.Errorf("got %d bytes, %v", len(script), err)
	}
}

func TestNpmGetsTheWayToTheRegistryAndNoKey(t *testing.T) {
	onPath(t, "npm", `echo "$* proxy=$HTTPS_PROXY registry=$npm_config_registry keys=$ANTHROPIC_API_KEY$GITHUB_TOKEN."; exit 1`)
	for name, value := range map[string]string{"HTTPS_PROXY": "p", "npm_config_registry": "r", "ANTHROPIC_API_KEY": "k", "GITHUB_TOKEN": "t"} {
		t.Setenv(name, value)
	}
	_, err := Open(t.TempDir()).Claude(t.Context())
	for _, want := range []string{"installing @anthropic-ai/claude-code 2.", "--ignore-scripts", "proxy=p registry=r keys=."} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("want %q in: %v", want, err)
		}
	}
}

func TestErrorsNameTheCure(t *testing.T) {
	box := Open(t.TempDir())
	wantError := func(err error, want string) {
		t.Helper()
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("want %q in: %v", want, err)
		}
	}
	onPath(t, "npm", "exit 0")
	_, err := box.Codex(t.Context())
	wantError(err, "npm did not fetch")
	onPath(t, "node", "echo v22.9.0")
	_, err = box.Pi(t.Context())
	wantError(err, "needs Node.js 22.19 or later")
	t.Setenv("PATH", t.TempDir())
	_, err = box.Axe(t.Context())
	wantError(err, "npm is not on PATH")
}
