package workspace

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"gauntlet/internal/sandbox"
)

// The cache holds a folder for each key. One is whole once it has a product
// file, which is written last, removed first and touched on every use.
const (
	productFile = "product"
	locksDir    = "locks"

	mostSetups = 4
	mostBytes  = 10 << 30
)

// cached returns the folder for key, calling fill if it is not whole.
// Other processes wait for the result, and cannot evict it until Close.
func (p *Project) cached(ctx context.Context, key string, fill func(folder) (product, error)) (folder, product, error) {
	cache, err := filepath.Abs(p.cache)
	if err == nil {
		err = os.MkdirAll(filepath.Join(cache, locksDir), 0o700)
	}
	if err != nil {
		return "", product{}, err
	}
	using, filling := lockOn(cache, key, "use"), lockOn(cache, key, "fill")
	if _, err := using.TryRLockContext(ctx, 50*time.Millisecond); err != nil {
		return "", product{}, err
	}
	p.mu.Lock()
	p.inUse = append(p.inUse, using)
	p.mu.Unlock()
	if _, err := filling.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return "", product{}, err
	}
	defer filling.Close()

	f := folder(filepath.Join(cache, key))
	if made, err := f.product(); err == nil {
		return f, made, os.Chtimes(f.join(productFile), time.Time{}, time.Now())
	}
	if err := errors.Join(f.discard(), os.Mkdir(string(f), 0o700)); err != nil {
		return "", product{}, err
	}
	made, err := fill(f)
	if err == nil {
		err = f.seal(made)
	}
	if err != nil {
		return "", product{}, errors.Join(err, f.discard())
	}
	evict(cache)
	return f, made, nil
}

func lockOn(cache, key, purpose string) *flock.Flock {
	return flock.New(filepath.Join(cache, locksDir, key+"."+purpose))
}

func (f folder) product() (made product, err error) {
	data, err := os.ReadFile(f.join(productFile))
	if err != nil {
		return made, err
	}
	err = gob.NewDecoder(bytes.NewReader(data)).Decode(&made)
	return made, err
}

func (f folder) seal(made product) error {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(made); err != nil {
		return err
	}
	return os.WriteFile(f.join(productFile), data.Bytes(), 0o600)
}

func (f folder) discard() error {
	return errors.Join(os.RemoveAll(f.join(productFile)), sandbox.Remove(string(f)))
}

// evict removes the least recently used set-ups that do not fit, and any that a
// crash left unfinished. One that is in use stays, and so does one that resists.
func evict(cache string) {
	entries, _ := os.ReadDir(cache)
	var keys []string
	used := map[string]time.Time{}
	for _, entry := range entries {
		key := entry.Name()
		if len(key) != keyLength || strings.Trim(key, "0123456789abcdef") != "" {
			continue
		}
		keys = append(keys, key)
		if info, err := os.Stat(filepath.Join(cache, key, productFile)); err == nil {
			used[key] = info.ModTime()
		}
	}
	slices.SortFunc(keys, func(a, b string) int { return used[b].Compare(used[a]) })
	var total int64
	for i, key := range keys {
		f := folder(filepath.Join(cache, key))
		made, err := f.product()
		if total += made.Size + sandbox.Size(f.join(goCache)); err == nil && i < mostSetups && total <= mostBytes {
			continue
		}
		lock := lockOn(cache, key, "use")
		if idle, _ := lock.TryLock(); idle {
			_ = f.discard()
		}
		_ = lock.Close()
	}
}
