package stage

import (
	"crypto/sha256"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"github.com/gofrs/flock"

	"gauntlet/internal/testbed"
	"gauntlet/internal/testbed/hub"
)

// New starts a stage that ends with the test. If the test fails, it shows the App's log.
func New(t testing.TB, o Options) *Stage {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("rounds need Linux")
	}
	if !hub.Validating() {
		t.Log("GitHub's REST description is absent, so traffic is not validated against it")
	}
	s, err := Start(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		log := s.Log()
		if err := s.Close(); err != nil {
			t.Error(err)
		}
		if t.Failed() {
			t.Logf("gauntlet serve said:\n%s", log)
		}
	})
	return s
}

// moduleDir is found from this file, since a test may be in any directory.
func moduleDir() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(file, "..", "..", "..", "..")
}

// Build compiles the gauntlet program once for this process, and returns its
// path. Test packages share the file, so only the first pays for linking.
var Build = sync.OnceValues(func() (string, error) {
	cache, err := testbed.CacheDir()
	if err != nil {
		return "", err
	}
	binary := filepath.Join(cache, fmt.Sprintf("gauntlet-%.4x", sha256.Sum256([]byte(moduleDir()))))
	lock := flock.New(binary + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	build := exec.Command("go", "build", "-buildvcs=false", "-o", binary, ".")
	build.Dir = moduleDir()
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building gauntlet: %w\n%s", err, out)
	}
	return binary, nil
})
