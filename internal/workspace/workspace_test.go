//go:build linux

package workspace

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gauntlet/internal/config"
	"gauntlet/internal/git"
	"gauntlet/internal/sandbox"
)

func TestMain(m *testing.M) {
	sandbox.Main()
	os.Exit(m.Run())
}

// A bench is a repository, a cache, and a registry that counts its downloads.
type bench struct {
	testing.TB
	host      *sandbox.Host
	repo      *git.Repo
	cache     string
	op        config.Operator
	download  string // a command
	downloads atomic.Int32
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func newBench(t testing.TB) *bench {
	b := &bench{TB: t, cache: t.TempDir(), repo: must(git.Init(t.Context(), t.TempDir()+"/repo"))(t)}
	b.host = must(sandbox.Open(t.Context(), sandbox.Options{Dir: t.TempDir(), Private: []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}}))(t)
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		b.downloads.Add(1)
		fmt.Fprint(w, "library")
	}))
	t.Cleanup(func() { registry.Close(); b.host.Close() })
	b.download = "curl -sf --noproxy '' " + registry.URL
	return b
}

// commit takes names and contents in turn.
func (b *bench) commit(parent string, files ...string) string {
	draft := git.Draft{Parent: parent, Message: "Change", Files: map[string][]byte{}}
	for pair := range slices.Chunk(files, 2) {
		draft.Files[pair[0]] = []byte(pair[1])
	}
	return must(b.repo.Write(b.Context(), draft))(b)[0]
}

func (b *bench) open(cfg config.Config) *Project {
	p := must(Open(b.host, b.repo, cfg, b.op, b.TempDir(), b.cache))(b)
	b.Cleanup(func() {
		if err := p.Close(); err != nil {
			b.Error(err)
		}
	})
	return p
}

func (b *bench) setUp(command, commit string) *Setup {
	return must(b.open(config.Config{Setup: command}).At(b.Context(), commit))(b)
}

func (b *bench) workspace(s *Setup, commit string) *Workspace {
	return must(s.New(b.Context(), commit))(b)
}

func (b *bench) shell(w *Workspace, script string) string {
	b.Helper()
	var out sandbox.Tail
	spec := w.Spec()
	spec.Argv, spec.Stdout, spec.Stderr = sandbox.Shell("set -e; "+script), &out, &out
	if result := must(b.host.Run(b.Context(), spec))(b); !result.OK() {
		b.Fatalf("%s: %s\n%s", script, result.Reason, &out)
	}
	return out.String()
}

func (b *bench) wantChanges(w *Workspace, leftovers []string, want ...string) {
	b.Helper()
	var got []string
	for _, change := range must(b.repo.Changes(b.Context(), w.commit, must(w.Snapshot(b.Context(), leftovers...))(b)))(b) {
		got = append(got, change.Path)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		b.Errorf("changed paths (-want +got):\n%s", diff)
	}
}

func TestSetupRunsAgainOnlyWhenItsInputsChange(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	const setup = "cd web && sh ./install.sh"
	head := b.commit("", "web/install.sh", b.download, "web/package.json", "{}", "web/app.js", "1")

	// Separate projects share only the cache, as separate processes do.
	var rivals sync.WaitGroup
	for range 3 {
		p := b.open(config.Config{Setup: setup})
		rivals.Go(func() {
			if _, err := p.At(t.Context(), head); err != nil {
				t.Error(err)
			}
		})
	}
	rivals.Wait()
	for _, step := range []struct {
		file, text string
		want       int32
	}{
		{"web/app.js", "2", 1},
		{"web/package.json", "{ }", 2},
		{"api/go.sum", "sum", 3},
		{"web/install.sh", b.download + " # again", 4},
		{"web/patches/library.patch", "@@", 5},
		{"README.md", "words", 5},
	} {
		head = b.commit(head, step.file, step.text)
		if b.setUp(setup, head); b.downloads.Load() != step.want {
			t.Errorf("after changing %s, setup has run %d times, want %d", step.file, b.downloads.Load(), step.want)
		}
	}
}

func TestSetupRunsAgainForAnotherToolchain(t *testing.T) {
	b, bin := newBench(t), t.TempDir()
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	head := b.commit("", "app.js", "1")
	for _, version := range []string{"9", "9", "10"} {
		if err := os.WriteFile(bin+"/node", []byte(version), 0o700); err != nil {
			t.Fatal(err)
		}
		b.setUp(b.download, head)
	}
	if got := b.downloads.Load(); got != 2 {
		t.Errorf("setup ran %d times, want 2", got)
	}
}

func TestEveryWorkspaceStartsPristineAndOffline(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	head := b.commit("", "src/app.js", "old")
	s := b.setUp("mkdir deps ~/cache; "+b.download+" >deps/lib; ln -s ../deps/lib src/link; echo cached >~/cache/file; chmod 555 ~/cache", head)
	b.shell(b.workspace(s, head), "echo spoilt >>deps/lib; echo spoilt >>~/cache/file")

	next := b.commit(head, "src/app.js", "new")
	got := b.shell(b.workspace(s, next), "cat src/app.js src/link ~/cache/file; git rev-parse HEAD; git log --oneline | wc -l; "+b.download+" || echo offline")
	if want := "newlibrarycached\n" + next + "\n2\noffline"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSnapshotHoldsOnlyTheBuildersWork(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	head := b.commit("", ".gitignore", "*.log", "src/app.js", "1", "src/old.js", "1", "package-lock.json", "1", "gen.txt", "1")
	s := b.setUp("mkdir node_modules; touch node_modules/lib src/made.js; echo 2 >package-lock.json; echo 2 >gen.txt", head)

	build := b.workspace(s, head)
	b.shell(build, "mkdir -p dist/assets; touch dist/assets/app-1.js src/app.map build.log node_modules/cache")
	leftovers := must(build.Leftovers(t.Context()))(t)
	if want := []string{"dist", "src/app.map"}; !slices.Equal(leftovers, want) {
		t.Errorf("leftovers are %q, want %q", leftovers, want)
	}

	w := b.workspace(s, head)
	b.wantChanges(w, nil)
	b.shell(w, `grep 2 package-lock.json; echo 2 >src/app.js; rm src/old.js; touch "src/new file.js" debug.log node_modules/new; echo 3 >gen.txt
		mkdir dist; touch dist/app-2.js; git add -A; git -c user.name=builder -c user.email=builder@example.com commit -qm Work
		echo broken >.git/config; mkfifo src/.gitignore`)
	b.wantChanges(w, leftovers, "gen.txt", "src/app.js", "src/new file.js", "src/old.js")

	for _, excess := range []string{"truncate -s 200M src/huge", "rm src/huge; touch $(seq 10001)"} {
		b.shell(w, excess)
		if _, err := w.Snapshot(t.Context()); !errors.Is(err, ErrTooLarge) {
			t.Errorf("%s gave %v", excess, err)
		}
	}
}

func TestACommitsOwnFilesWinOverSetup(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	head := b.commit("", "gen.txt", "a", "web/app.js", "a")
	s := b.setUp("echo setup >gen.txt; mkdir data web/deps; echo setup | tee data/kept data/mine web/deps/lib", head)
	outside := t.TempDir()
	w := b.workspace(s, head)
	b.shell(w, "rm -r web; ln -s "+outside+" web")
	linked := must(b.repo.Run(t.Context(), "-c", "user.name=writer", "-c", "user.email=writer@example.com", "commit-tree", "-m", "Link", must(w.Snapshot(t.Context()))(t)))(t)

	w = b.workspace(s, b.commit(linked, "gen.txt", "commit\n", "data/mine", "commit\n"))
	if got := b.shell(w, "cat gen.txt data/mine data/kept"); got != "commit\ncommit\nsetup" {
		t.Errorf("got %q", got)
	}
	if written, _ := os.ReadDir(outside); len(written) > 0 {
		t.Errorf("set-up was copied through a link: %v", written)
	}
	if _, err := w.Extract(t.Context(), "web"); !errors.Is(err, ErrNoFolder) {
		t.Errorf("extracting a link to the outside gave %v", err)
	}
}

func TestWhatABuildLeftUnreadableIsStillCopied(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	head := b.commit("", "app.js", "1")
	w := b.workspace(b.setUp("", head), head)
	b.shell(w, "mkdir -p dist/shut ~/shut; printf page | tee dist/shut/file ~/shut/file; chmod 0 dist/shut/file dist/shut ~/shut/file ~/shut")
	site := must(w.Extract(t.Context(), "dist"))(t)
	defer site.Close()
	if mode := must(site.Stat("shut/file"))(t).Mode(); mode != 0o400 {
		t.Errorf("the extracted file has mode %v", mode)
	}
	if got := b.shell(must(w.Fork(t.Context()))(t), "cat ~/shut/file"); got != "page" {
		t.Errorf("got %q", got)
	}
}

func TestFailedSetupCarriesItsLogAndIsNotKept(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.op.SetupValues = map[string]string{"REGISTRY_TOKEN": "made-up-token"}
	head := b.commit("", "app.js", "1")
	for attempt := range int32(2) {
		p := b.open(config.Config{Setup: b.download + "; echo \" refused $REGISTRY_TOKEN\"; exit 3"})
		_, _ = p.At(t.Context(), head) // One project does not try twice.
		_, err := p.At(t.Context(), head)
		failed, ok := errors.AsType[*SetupError](err)
		if !ok || failed.Reason != "exit 3" || failed.Log != "library refused $REGISTRY_TOKEN" || b.downloads.Load() != attempt+1 {
			t.Errorf("got %v, %+v", err, failed)
		}
	}
	if got := b.shell(b.workspace(b.setUp(`test -n "$REGISTRY_TOKEN"`, head), head), "echo ${REGISTRY_TOKEN:-unset}"); got != "unset" {
		t.Errorf("a later step sees %q", got)
	}
}

func TestSetupThatIsRefusedEverythingIsNotLeftToRetry(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	head := b.commit("", "app.js", "1")
	b.host = must(sandbox.Open(t.Context(), sandbox.Options{Dir: t.TempDir()}))(t) // It does not list the registry's address.
	defer b.host.Close()
	_, err := b.open(config.Config{Setup: "for try in $(seq 200); do " + b.download + "; done; true"}).At(t.Context(), head)
	if failed, ok := errors.AsType[*SetupError](err); !ok || !strings.Contains(failed.Reason, "GAUNTLET_ALLOW_PRIVATE") {
		t.Errorf("got %v", err)
	}
}

func TestCacheIsBoundedButKeepsWhatIsInUse(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	head := b.commit("", "app.js", "1")
	held := b.setUp("echo held >made", head)
	for i := range mostSetups + 2 {
		p := b.open(config.Config{Setup: fmt.Sprint("true ", i)})
		must(p.At(t.Context(), head))(t)
		p.Close()
	}
	if kept, _ := os.ReadDir(b.cache); len(kept) != mostSetups+2 { // with the one in use, and the locks
		t.Errorf("the cache holds %v", kept)
	}
	if got := b.shell(b.workspace(held, head), "cat made"); got != "held" {
		t.Errorf("got %q", got)
	}
}

func TestBuildCacheComesOnlyFromTheCommitThatWasSetUp(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	head := b.commit("", "main.go", "1")
	builders := b.commit(head, "main.go", "2")
	s := b.setUp("", head)
	for _, commit := range []string{builders, head} {
		w := b.workspace(s, commit)
		b.shell(w, "mkdir -p $GOCACHE; cp main.go $GOCACHE/object")
		if err := w.KeepBuildCache(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	if got := b.shell(b.workspace(s, builders), "cat $GOCACHE/object"); got != "1" {
		t.Errorf("the cache holds %q", got)
	}
}

func TestReadOnlyTreeHasNoGitAndIsShared(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	head := b.commit("", "app.js", "1")
	p := b.open(config.Config{})
	left, leave := context.WithCancel(t.Context())
	leave()
	_, _ = p.ReadOnly(left, head, head)
	dir := must(p.ReadOnly(t.Context(), head, head))(t)
	if entries, _ := os.ReadDir(dir); len(entries) != 1 || entries[0].Name() != "app.js" || must(p.ReadOnly(t.Context(), head, head))(t) != dir {
		t.Errorf("%s holds %v", dir, entries)
	}
}

func BenchmarkNewWith40000Files(b *testing.B) {
	bench := newBench(b)
	head := bench.commit("", "app.js", "1")
	s := bench.setUp("for d in $(seq 2000); do mkdir -p node_modules/$d; for f in $(seq 20); do echo $f >node_modules/$d/$f; done; done", head)
	for b.Loop() {
		w := bench.workspace(s, head)
		bench.wantChanges(w, nil)
		w.Close()
	}
}
