package loop_test

import (
	"path/filepath"
	"testing"
	"time"

	"gauntlet/internal/git"
)

func TestSetupCanFetchASubmodule(t *testing.T) {
	t.Parallel()
	library := must(git.Init(t.Context(), filepath.Join(t.TempDir(), "library")))
	pinned := must(library.Write(t.Context(), git.Draft{Files: map[string][]byte{"words.txt": []byte("hello\n")}}))[0]
	must(library.Run(t.Context(), "update-ref", "HEAD", pinned))

	w := newWorld(t, "setup: git -c protocol.file.allow=always submodule update --init\ngates: {tests: grep -qf lib/words.txt en.txt}", files{
		".gitmodules": "[submodule \"lib\"]\npath = lib\nurl = " + library.Dir + "\n", ".gitattributes": "*.png filter=lfs\n",
	}, nil)
	w.git("read-tree", "feature")
	w.git("update-index", "--add", "--cacheinfo", git.ModeSubmodule+","+pinned+",lib")
	w.git("update-ref", "refs/heads/feature", must(w.origin.Commit(t.Context(), w.git("write-tree"), w.git("rev-parse", "feature"), "Add a submodule", time.Now())))
	w.loop.Operator.Mounts = []string{library.Dir}

	w.do("start", "won: en=landed")
	if got := w.git("rev-parse", "feature:lib"); got != pinned {
		t.Errorf("the submodule is now at %s", got)
	}
	w.wantReport("Git LFS")
}
