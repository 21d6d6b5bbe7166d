//go:build linux

package workspace

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gauntlet/internal/config"
)

// contents describes everything below dir but .git.
func contents(t *testing.T, dir string) map[string]string {
	found := map[string]string{}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		} else if entry.Name() == ".git" {
			return fs.SkipDir
		}
		text, _ := os.Readlink(path)
		if entry.Type().IsRegular() {
			text = string(must(os.ReadFile(path))(t))
		}
		found[strings.TrimPrefix(path, dir)] = must(entry.Info())(t).Mode().String() + " " + text
		return nil
	})
	return must(found, err)(t)
}

func TestATreeMadeFromAnotherIsTheSameAsAFreshOne(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	const setup = "mkdir deps; echo 1 | tee deps/lib a/made; echo 2 >gen"
	head := b.commit("", "a/b/c", "1\n", "a/d", "1\n", "e", "1\n", "gen", "1\n", "same", "1\n")
	for name, change := range map[string]string{
		"nothing":           "true",
		"an edit":           "echo 2 >>e; echo 3 >gen",
		"a mode":            "chmod +x e",
		"a folder emptied":  "rm a/b/c",
		"a file for folder": "rm -r a/b e; echo 2 >a/b; mkdir e; echo 2 >e/f",
		"a link for folder": "rm -r a; ln -s /tmp a",
		"line endings":      "echo '* text eol=crlf' >.gitattributes",
	} {
		t.Run(name, func(t *testing.T) {
			p := b.open(config.Config{Setup: setup})
			s := must(p.At(t.Context(), head))(t)
			w := b.workspace(s, head)
			b.shell(w, change)
			work := must(b.repo.Commit(t.Context(), must(w.Snapshot(t.Context()))(t), head, "Work", time.Unix(0, 0)))(t)

			fresh := b.workspace(s, work)
			s.Prepare(t.Context())
			spare := b.workspace(s, work)
			if diff := cmp.Diff(contents(t, fresh.dir.repo()), contents(t, spare.dir.repo())); diff != "" || len(s.spare) > 0 {
				t.Errorf("the spare workspace differs, or was not used:\n%s", diff)
			}
			if got := b.shell(spare, "git rev-parse HEAD; echo 2 >same"); got != work {
				t.Errorf("the spare workspace is at %s", got)
			}
			b.wantChanges(spare, nil, "same")

			original := must(p.ReadOnly(t.Context(), head, head))(t)
			before := contents(t, original)
			linked := must(p.ReadOnly(t.Context(), work, head))(t)
			if diff := cmp.Diff(contents(t, must(b.open(config.Config{}).ReadOnly(t.Context(), work, work))(t)), contents(t, linked)); diff != "" {
				t.Errorf("the linked tree differs:\n%s", diff)
			}
			if diff := cmp.Diff(before, contents(t, original)); diff != "" {
				t.Errorf("the tree it was linked to has changed:\n%s", diff)
			}
		})
	}
}

func TestSnapshotSeesAnEditThatKeepsSizeAndTime(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	head := b.commit("", "app.js", "1\n")
	w := b.workspace(b.setUp("", head), head)
	b.shell(w, "cp -p app.js /tmp/was; echo 2 >app.js; touch -r /tmp/was app.js; sleep 1")
	b.wantChanges(w, nil, "app.js")
}

func TestAFileCommittedWithTheWrongLineEndingsIsNobodysChange(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	head := b.commit("", ".gitattributes", "*.bat text eol=crlf\n", "run.bat", "one\r\n", "mixed.bat", "one\r\ntwo\n", "app.js", "1")
	s := b.setUp("", head)
	w := b.workspace(s, head)
	b.shell(w, "touch *.bat; echo 2 >app.js")
	b.wantChanges(w, nil, "app.js")
	b.shell(w, "echo two >>run.bat; chmod +x mixed.bat")
	b.wantChanges(w, nil, "app.js", "mixed.bat", "run.bat")

	s.Prepare(t.Context())
	if got := b.shell(b.workspace(s, b.commit(head, "run.bat", "new\n")), "cat run.bat"); got != "new" {
		t.Errorf("a spare workspace has %q", got)
	}
}
