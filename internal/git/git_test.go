package git_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gauntlet/internal/git"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newRepo(t *testing.T) *git.Repo {
	t.Helper()
	return must(git.Init(t.Context(), filepath.Join(t.TempDir(), "git")))
}

// commit writes files on parent. An empty text removes its file.
func commit(t *testing.T, r *git.Repo, parent string, texts map[string]string) string {
	t.Helper()
	files := map[string][]byte{}
	for path, text := range texts {
		if files[path] = []byte(text); text == "" {
			files[path] = nil
		}
	}
	return must(r.Write(t.Context(), git.Draft{Parent: parent, Files: files, Message: "change"}))[0]
}

func TestAnyNameGitAllows(t *testing.T) {
	t.Parallel()
	r, ctx := newRepo(t), t.Context()
	for _, name := range []string{"-rf", "a b/é \"q\".txt", "tab\there", "new\nline", ":(top)*", "app/[id]/page.tsx", `back\slash`} {
		c := commit(t, r, "", map[string]string{name: "one\n", "other": "x"})
		if got := string(must(r.Read(ctx, c, name))); got != "one\n" {
			t.Errorf("Read(%q) = %q", name, got)
		}
		next := commit(t, r, c, map[string]string{name: "one\ntwo\n"})
		want := []git.Change{{Path: name, OldMode: git.ModeFile, NewMode: git.ModeFile, Lines: 1}}
		if diff := cmp.Diff(want, must(r.Changes(ctx, c, next))); diff != "" {
			t.Error(diff)
		}
		moved := commit(t, r, c, map[string]string{"other": "y"})
		if got := string(must(r.Read(ctx, must(r.Replay(ctx, moved, c, next)), name))); got != "one\ntwo\n" {
			t.Errorf("%q replayed as %q", name, got)
		}
	}
	c := commit(t, r, "", map[string]string{"dir/file": "x"})
	for _, name := range []string{"missing", "dir", "dir/", ".", "../x", "/dir/file", "*"} {
		if _, err := r.Read(ctx, c, name); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("Read(%q): %v, want that it does not exist", name, err)
		}
	}
}

func TestReplayMergesOrConflicts(t *testing.T) {
	t.Parallel()
	r, ctx := newRepo(t), t.Context()
	base := commit(t, r, "", map[string]string{"f": "1\r\n2\r\n3\r\n4\r\n5", "bin": "\x00\x01"})
	work := commit(t, r, base, map[string]string{"f": "one\r\n2\r\n3\r\n4\r\n5", "bin": "\x00\x02", "new": "ours"})
	tree := must(r.Replay(ctx, commit(t, r, base, map[string]string{"f": "1\r\n2\r\n3\r\nfour\r\n5"}), base, work))
	if got := string(must(r.Read(ctx, tree, "f"))) + string(must(r.Read(ctx, tree, "bin"))); got != "one\r\n2\r\n3\r\nfour\r\n5\x00\x02" {
		t.Errorf("merged as %q", got)
	}
	for _, theirs := range []map[string]string{{"f": "uno\r\n2\r\n3\r\n4\r\n5"}, {"f": ""}, {"new": "theirs"}, {"bin": "\x00\x03"}, {"new/inside": "x"}} {
		if _, err := r.Replay(ctx, commit(t, r, base, theirs), base, work); !errors.Is(err, git.ErrConflict) {
			t.Errorf("on %q: %v, want a conflict", theirs, err)
		}
	}
}

func TestSnapshotTrustsNothingInTheFolder(t *testing.T) {
	t.Parallel()
	r, ctx, dir := newRepo(t), t.Context(), filepath.Join(t.TempDir(), "work")
	c := commit(t, r, "", map[string]string{".gitignore": "*.log\n", "kept": "1", "edited": "1", "gone": "1", "was-file": "1"})
	if err := r.Checkout(ctx, c, dir); err != nil {
		t.Fatal(err)
	}
	index := filepath.Join(t.TempDir(), "index")
	if err := os.Rename(dir+"/.git/index", index); err != nil {
		t.Fatal(err)
	}
	ran := filepath.Join(t.TempDir(), "ran")
	must((&git.Repo{Dir: dir}).Run(ctx, "init", "--quiet", "nested"))
	err := errors.Join(os.Remove(dir+"/gone"), os.Remove(dir+"/was-file"), os.Mkdir(dir+"/was-file", 0o755), os.Symlink("/etc", dir+"/link"))
	for path, text := range map[string]string{
		"edited": "2", "new": "1", "build.log": "1", "skipped": "1", "was-file/now": "1", "nested/x": "1",
		".gitattributes": "* filter=x\n", ".git/config": "[filter \"x\"]\nclean = touch " + ran + "\n",
	} {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, path), []byte(text), 0o644))
	}
	if err != nil {
		t.Fatal(err)
	}
	tree := must(r.Snapshot(ctx, dir, c, index, func(path string) bool { return path == "skipped" }))
	var got []string
	for _, change := range must(r.Changes(ctx, c, tree)) {
		got = append(got, change.Path+" "+change.NewMode)
	}
	want := ".gitattributes 100644, edited 100644, gone 000000, link 120000, nested 160000, new 100644, was-file 000000, was-file/now 100644"
	if strings.Join(got, ", ") != want {
		t.Errorf("changes are %v, want %s", got, want)
	}
	if _, err := os.Stat(ran); err == nil {
		t.Error("the folder's own git config was obeyed")
	}
}

func TestPushIsAllOrNothing(t *testing.T) {
	t.Parallel()
	r, origin, ctx := newRepo(t), newRepo(t), t.Context()
	remote := git.Remote{URL: origin.Dir}
	first := commit(t, r, "", map[string]string{"f": "1"})
	second := must(r.Commit(ctx, first+"^{tree}", first, "again", time.Unix(0, 0)))
	if err := r.Push(ctx, remote, git.Update{Ref: "refs/heads/a", New: first}); err != nil {
		t.Fatal(err)
	}
	err := r.Push(ctx, remote, git.Update{Ref: "refs/heads/a", Old: first, New: second}, git.Update{Ref: "refs/heads/b", Old: first, New: second})
	if !errors.As(err, new(*git.Rejection)) {
		t.Errorf("a stale lease gave %v, want a rejection", err)
	}
	refs := must(r.List(ctx, remote, "refs/heads/*"))
	if diff := cmp.Diff(map[string]string{"refs/heads/a": first}, refs); diff != "" {
		t.Error(diff)
	}
	other := newRepo(t)
	if err := other.Fetch(ctx, remote, refs); err != nil || string(must(other.Read(ctx, first, "f"))) != "1" {
		t.Errorf("fetching: %v", err)
	}
}
