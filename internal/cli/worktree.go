package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"gauntlet/internal/config"
	"gauntlet/internal/git"
	"gauntlet/internal/starter"
)

// A worktree is a checkout's files as they are on disk, committed or not.
type worktree struct {
	*os.Root
	// files leaves out what git ignores, which no round would see.
	files []string
}

func (c checkout) worktree(ctx context.Context) (worktree, error) {
	listed, err := c.git(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--deduplicate")
	if err != nil {
		return worktree{}, err
	}
	root, err := os.OpenRoot(c.top)
	return worktree{root, slices.Collect(strings.FieldsFuncSeq(listed, func(r rune) bool { return r == 0 }))}, err
}

func (w worktree) read(name string) ([]byte, error) {
	if info, err := w.Stat(name); err == nil && (!info.Mode().IsRegular() || info.Size() > git.MaxRead) {
		return nil, fmt.Errorf("%s is not a file of at most %d MB", name, git.MaxRead>>20)
	}
	return w.ReadFile(name)
}

// create writes a new file. If anything has that name already, even a broken link, the error is fs.ErrExist.
func (w worktree) create(name, text string) error {
	if _, err := w.Lstat(name); err == nil {
		return fs.ErrExist
	}
	if err := w.MkdirAll(path.Dir(name), 0o755); err != nil {
		return fmt.Errorf("%s cannot be made a folder; move what is in the way", path.Dir(name))
	}
	f, err := w.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	if _, err = f.WriteString(text); err != nil {
		_ = w.Remove(name) // Or the next try would keep half a file.
	}
	return errors.Join(err, f.Close())
}

// spelt returns name, or its twin that ends in .yaml if only that is there.
func (w worktree) spelt(name string) string {
	if twin := strings.TrimSuffix(name, ".yml") + ".yaml"; !slices.Contains(w.files, name) && slices.Contains(w.files, twin) {
		return twin
	}
	return name
}

func (w worktree) config() (config.Config, error) {
	data, err := w.read(config.Path)
	switch other := w.spelt(config.Path); {
	case other != config.Path:
		err = fmt.Errorf("%s is not read; rename it to %s", other, config.Path)
	case errors.Is(err, fs.ErrNotExist):
		err = fmt.Errorf("there is no %s; run `gauntlet init` to write one", config.Path)
	}
	if err != nil {
		return config.Config{}, err
	}
	return config.Parse(data)
}

// lacksAction reports whether the workflow still waits to be told where the Action is.
func (w worktree) lacksAction() bool {
	workflow, _ := w.read(w.spelt(starter.WorkflowPath))
	return strings.Contains(config.Text(workflow), "uses: "+starter.NoAction+"@")
}
