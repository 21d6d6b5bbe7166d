package git

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"strconv"
	"strings"
)

// The modes of a tree's entries that are not ordinary files, and of one that is.
const (
	ModeFile      = "100644"
	ModeSymlink   = "120000"
	ModeSubmodule = "160000"
	ModeAbsent    = "000000"
)

// A File is one entry of a tree.
type File struct {
	Path, Mode, Blob string
	Size             int64
}

// Resolve returns the object that name stands for, such as a commit's tree for "COMMIT^{tree}".
func (r *Repo) Resolve(ctx context.Context, name string) (string, error) {
	return r.Run(ctx, "rev-parse", "--verify", "--end-of-options", name)
}

// Tree returns the tree of commit, which is given by its hash.
func (r *Repo) Tree(ctx context.Context, commit string) (string, error) {
	if tree, ok := r.trees.Load(commit); ok {
		return tree.(string), nil
	}
	tree, err := r.Resolve(ctx, commit+"^{tree}")
	if err == nil {
		r.trees.Store(commit, tree)
	}
	return tree, err
}

// MergeBase returns the newest commit that a and b share, or "" if they share none.
func (r *Repo) MergeBase(ctx context.Context, a, b string) (string, error) {
	base, err := r.Run(ctx, "merge-base", a, b)
	if exited(err, 1) {
		return "", nil
	}
	return base, err
}

// Files lists every file of a commit or tree, sorted by path.
func (r *Repo) Files(ctx context.Context, tree string) ([]File, error) {
	out, err := r.Run(ctx, "ls-tree", "-r", "-l", "-z", "--full-tree", tree)
	if err != nil {
		return nil, err
	}
	entries := fields(out)
	files := make([]File, len(entries))
	for i, entry := range entries {
		about, path, _ := strings.Cut(entry, "\t")
		f := strings.Fields(about)
		size, _ := strconv.ParseInt(f[3], 10, 64) // A submodule has none.
		files[i] = File{Path: path, Mode: f[0], Blob: f[2], Size: size}
	}
	return files, nil
}

// MaxRead is the largest file that Read returns.
const MaxRead = 64 << 20

// Read returns the file at path in a commit or tree. If there is none, the error is fs.ErrNotExist.
func (r *Repo) Read(ctx context.Context, tree, path string) ([]byte, error) {
	if strings.ContainsRune(path, 0) || !fs.ValidPath(path) {
		return nil, fmt.Errorf("reading %q: %w", path, fs.ErrNotExist)
	}
	out, err := r.Run(ctx, "ls-tree", "-l", "-z", "--full-tree", tree, "--", path)
	if err != nil {
		return nil, err
	}
	f := strings.Fields(out)
	if len(f) < 4 || f[1] != "blob" || path == "." {
		return nil, fmt.Errorf("reading %s: %w", path, fs.ErrNotExist)
	}
	if size, _ := strconv.Atoi(f[3]); size > MaxRead {
		return nil, fmt.Errorf("reading %s: it is larger than %d MB", path, MaxRead>>20)
	}
	var data bytes.Buffer
	_, err = r.run(ctx, call{stdout: &data}, "cat-file", "blob", f[2])
	return data.Bytes(), err
}

// Each hands the content of every file to use in turn, through one git process.
func (r *Repo) Each(ctx context.Context, files []File, use func(File, []byte) error) error {
	if len(files) == 0 {
		return nil
	}
	var names strings.Builder
	for _, f := range files {
		names.WriteString(f.Blob + "\n")
	}
	pr, pw := io.Pipe()
	defer pr.Close()
	go func() {
		_, err := r.run(ctx, call{stdin: strings.NewReader(names.String()), stdout: pw}, "cat-file", "--batch=%(objectsize)")
		pw.CloseWithError(err)
	}()
	out := bufio.NewReader(pr)
	for _, f := range files {
		var size int
		if _, err := fmt.Fscanln(out, &size); err != nil {
			return fmt.Errorf("reading %s: %w", f.Path, err)
		}
		data := make([]byte, size+1) // A newline follows each.
		if _, err := io.ReadFull(out, data); err != nil {
			return fmt.Errorf("reading %s: %w", f.Path, err)
		}
		if err := use(f, data[:size]); err != nil {
			return err
		}
	}
	return nil
}
