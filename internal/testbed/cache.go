// Package testbed holds what tests, benchmarks and the demo share. Its packages stand in for
// GitHub and the model, and none of them is linked into the binary.
package testbed

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// CacheDir returns the folder that tests, benchmarks and the demo share, so
// that each tool is installed once on a machine. It is never the product's own cache.
func CacheDir() (string, error) {
	base, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("finding a folder for the tests' cache: %w", err)
	}
	dir := filepath.Join(base, "gauntlet-testbed")
	return dir, os.MkdirAll(dir, 0o755)
}

// Cache is [CacheDir] for a test.
func Cache(t testing.TB) string {
	t.Helper()
	dir, err := CacheDir()
	if err != nil {
		t.Fatal(err)
	}
	return dir
}
