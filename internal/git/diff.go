package git

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
)

// A Change is one path that differs between two trees. A rename is two: both ends count.
type Change struct {
	Path             string
	OldMode, NewMode string
	// Lines is how many were added and removed; a binary file has none.
	Lines int
}

// Changes lists the paths that differ between two commits or trees.
func (r *Repo) Changes(ctx context.Context, from, to string) ([]Change, error) {
	out, err := r.Run(ctx, "diff-tree", "-r", "-z", "--raw", "--numstat", "--no-renames", "--ignore-submodules=none", from, to)
	if err != nil {
		return nil, err
	}
	// First two fields for each path from --raw, then one for each from --numstat.
	f := fields(out)
	changes := make([]Change, len(f)/3)
	for i := range changes {
		modes := strings.Fields(f[2*i][1:])
		counts := strings.SplitN(f[2*len(changes)+i], "\t", 3)
		added, _ := strconv.Atoi(counts[0])
		removed, _ := strconv.Atoi(counts[1])
		changes[i] = Change{Path: f[2*i+1], OldMode: modes[0], NewMode: modes[1], Lines: added + removed}
	}
	return changes, nil
}

// ErrTooLarge is a diff of more than MaxRead bytes.
var ErrTooLarge = errors.New("the diff is larger than 64 MB")

// Diff returns the unified diff of two commits or trees as GitHub shows it:
// three lines of context, with renames followed. With paths, only theirs.
func (r *Repo) Diff(ctx context.Context, from, to string, paths ...string) ([]byte, error) {
	return r.diff(ctx, append([]string{"--find-renames", from, to, "--"}, paths...)...)
}

// Patch returns a diff that git apply turns into to, binary files included.
func (r *Repo) Patch(ctx context.Context, from, to string) ([]byte, error) {
	return r.diff(ctx, "--binary", "--full-index", "--no-renames", from, to)
}

func (r *Repo) diff(ctx context.Context, args ...string) ([]byte, error) {
	var out capped
	_, err := r.run(ctx, call{stdout: &out}, append([]string{"diff-tree", "-r", "-p", "--no-ext-diff", "--no-textconv"}, args...)...)
	if out.full {
		return nil, ErrTooLarge
	}
	return out.data.Bytes(), err
}

type capped struct {
	data bytes.Buffer
	full bool
}

func (c *capped) Write(p []byte) (int, error) {
	if c.full = c.data.Len()+len(p) > MaxRead; c.full {
		return 0, ErrTooLarge
	}
	return c.data.Write(p)
}

// mostFolders keeps the attribute files that are looked for within a command line.
const mostFolders = 5000

// Marked returns those of paths that commit's .gitattributes give one of attrs, such as linguist-generated.
func (r *Repo) Marked(ctx context.Context, commit string, paths []string, attrs ...string) (map[string]bool, error) {
	// Only the attribute files above paths matter, and most projects have none.
	marked, above := map[string]bool{}, map[string]bool{".gitattributes": true}
	for _, name := range paths {
		for dir := path.Dir(name); dir != "." && len(above) < mostFolders; dir = path.Dir(dir) {
			above[dir+"/.gitattributes"] = true
		}
	}
	entries, err := r.Run(ctx, slices.AppendSeq([]string{"ls-tree", "-z", commit, "--"}, maps.Keys(above))...)
	if err != nil || entries == "" {
		return marked, err
	}
	tree, err := r.amend(ctx, EmptyTree, entries)
	if err != nil {
		return nil, err
	}
	return marked, r.withIndex(ctx, tree, func(c call) error {
		c.stdin = strings.NewReader(strings.Join(paths, "\x00"))
		out, err := r.run(ctx, c, append([]string{"check-attr", "--cached", "--stdin", "-z"}, attrs...)...)
		for f := fields(out); len(f) >= 3; f = f[3:] {
			if f[2] == "set" || f[2] == "true" {
				marked[f[0]] = true
			}
		}
		return err
	})
}
