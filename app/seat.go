package app

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// A seat gives a worker a name that outlives it. Whoever takes the seat next
// knows that its last holder is gone, and that jobs running under the name are not.
type seat struct {
	*flock.Flock
	worker string
}

// takeSeat takes the first free seat in the data folder, which several workers may share.
func takeSeat(dataDir string) (seat, error) {
	for n := 1; ; n++ {
		lock := flock.New(filepath.Join(dataDir, fmt.Sprintf("worker-%d", n)))
		free, err := lock.TryLock()
		if err == nil && !free {
			continue
		}
		var name []byte
		if err == nil {
			name, err = os.ReadFile(lock.Path())
		}
		if err == nil && len(name) == 0 {
			name = []byte(rand.Text()[:12])
			err = os.WriteFile(lock.Path(), name, 0o600)
		}
		if err != nil {
			return seat{}, errors.Join(fmt.Errorf("using the data folder (set GAUNTLET_DATA_DIR to one you can write to): %w", err), lock.Close())
		}
		return seat{lock, string(name)}, nil
	}
}
