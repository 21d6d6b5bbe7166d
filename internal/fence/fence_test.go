package fence

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"gauntlet/internal/config"
	"gauntlet/internal/git"
)

func fenceOf(t testing.TB, yaml string, tree map[string]string, empty ...string) *Fence {
	t.Helper()
	cfg, err := config.Parse([]byte(yaml))
	if err != nil {
		t.Fatal(err)
	}
	return New(cfg, slices.AppendSeq(slices.Clone(empty), maps.Keys(tree)), func(path string) ([]byte, error) { return []byte(tree[path]), nil })
}

func sampleFence(t testing.TB) *Fence {
	return fenceOf(t, `
build: ./build.sh
gates: {size: {run: node tools/size.js, max: 1}, each: 'for f in test/*.js; do node $f; done'}
brief: {brand: docs/brand, standards: STYLE.md, references: "shots/*.png"}
protect: [db/migrations, "!db/migrations/draft.sql", "!.github", "!web/package.json"]
`, map[string]string{"STYLE.md": "docs/style.md", "docs/style.md": "Be brief."},
		"build.sh", "src/a.test.js", "test/fixtures/a.json", "src/__snapshots__/a.snap", "src/UserTest.java", "src/Latest.java", "x/testdata/in")
}

func TestProtects(t *testing.T) {
	t.Parallel()
	f := sampleFence(t)
	for want, paths := range map[string]string{
		"configuration": ".github/gauntlet.yml .GitHub/Gauntlet.yml",
		"GitHub":        "apps/x/.github/a.yml",
		"brief":         "docs/brand/new.md STYLE.md docs/style.md shots/new.png",
		"agents":        "AGENTS.md src/Claude.MD a/.claude/settings.json .cursor/rules/a.mdc",
		"dependency":    "package.json a/b/yarn.lock go.sum requirements-dev.txt Cargo.toml .npmrc src/node_modules/x/index.js",
		"Makefile":      "Makefile a/MAKEFILE",
		"git's":         ".gitattributes a/.gitmodules",
		"test-runner":   "tests/conftest.py vitest.config.ts .eslintrc.json .golangci.yml",
		"existing test": "src/a.test.js SRC/A.test.js test/fixtures/a.json src/__snapshots__/a.snap src/UserTest.java x/testdata/in",
		"build runs":    "build.sh",
		"gate size":     "tools/size.js",
		"under protect": "db/migrations/1.sql",
		"": "src/app.js src/b.test.js test/new.js src/Latest.java docs/branding.md README.md vite.config.ts src/contest.js " +
			"db/migrations/draft.sql .github/workflows/ci.yml web/package.json",
	} {
		for path := range strings.FieldsSeq(paths) {
			if why, ok := f.Protects(path); ok != (want != "") || !strings.Contains(why, want) {
				t.Errorf("Protects(%q) = %q, %v; want %q", path, why, ok, want)
			}
		}
	}
}

func TestCheck(t *testing.T) {
	t.Parallel()
	change := func(path, old, now string) git.Change { return git.Change{Path: path, OldMode: old, NewMode: now} }
	got := sampleFence(t).Check([]string{"src"}, []git.Change{
		change("src/app.js", git.ModeFile, "100755"),
		change("src/b.test.js", git.ModeAbsent, git.ModeFile),
		change("src/old-link", git.ModeSymlink, git.ModeAbsent),
		change("src/a.test.js", git.ModeFile, git.ModeAbsent),
		change("src/conftest.py", git.ModeAbsent, git.ModeFile),
		change("src2/app.js", git.ModeFile, git.ModeFile),
		change("src/link", git.ModeSymlink, git.ModeSymlink),
		change("src/lib", git.ModeAbsent, git.ModeSubmodule),
		change("src/gone", git.ModeSubmodule, git.ModeAbsent),
	})
	want := []Violation{
		{"src/a.test.js", "is protected (an existing test)"},
		{"src/conftest.py", "is protected (test-runner or linter config)"},
		{"src2/app.js", "is outside the piece's paths"},
		{"src/link", "is a new or retargeted symlink"},
		{"src/lib", "is a submodule"},
		{"src/gone", "is a submodule"},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestSummaryNamesWhatIsParticular(t *testing.T) {
	t.Parallel()
	summary := sampleFence(t).Summary()
	for _, want := range []string{"the brief: docs/brand, STYLE.md", "measure the work: build.sh", "also: db/migrations\n", "changed: db/migrations/draft.sql"} {
		if !strings.Contains(summary, want) {
			t.Errorf("no %q in\n%s", want, summary)
		}
	}
}

func TestOwns(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		glob, path string
		want       bool
	}{
		{"src", "src/a/b.js", true}, {"src", "src2/a.js", false}, {"src/*.js", "src/a.js", true}, {"src/*.js", "src/a/b.js", false},
		{"app/[id]/page.tsx", "app/[id]/page.tsx", true}, {"app/[id]/page.tsx", "app/i/page.tsx", true}, {"app/[id]", "app/[id]/page.tsx", true},
		{"app/[id]/**", "app/[id]/a/page.tsx", true}, {"app/[...slug]/*.tsx", "app/[...slug]/page.tsx", true},
		{"**/*.{css,html}", "a.css", true}, {".", "a/b", true}, {"*.css", "src/a.css", false}, {"*", "src/a.css", false},
	} {
		if got := Owns([]string{c.glob}, c.path); got != c.want {
			t.Errorf("Owns(%q, %q) = %v", c.glob, c.path, got)
		}
	}
}

func TestOverlap(t *testing.T) {
	t.Parallel()
	files := []string{"src/app.css", "src/app.js"}
	for _, c := range [][3]string{
		{"src/app.*", "src/*.css", "src/app.css"}, {"lib", "lib/new.js", "lib/new.js"}, {"lib/**", "lib/ui/*.{ts,tsx}", "lib/ui/x.ts"},
		{"lib/**", "**/*.md", "lib/x.md"}, {"lib", "**/*.md", "lib/x.md"}, {"new.js", "new.js", "new.js"},
		{"src/*.css", "src/*.js", ""}, {"lib/**", "src/**", ""}, {"lib", "lib2", ""}, {"index.html", "**/*.css", ""},
	} {
		if got, ok := Overlap(c[:1], c[1:2], files); got != c[2] || ok != (c[2] != "") {
			t.Errorf("Overlap(%q, %q) = %q, %v; want %q", c[0], c[1], got, ok, c[2])
		}
	}
}

func TestCleanGlob(t *testing.T) {
	t.Parallel()
	for glob, want := range map[string]string{"./src/\n": "src", "/repo/a//b": "a/b", "../x": "", "a/../../x": "", "/etc": "", "": "", "a[": ""} {
		if got, err := CleanGlob(glob); got != want || (err == nil) != (want != "") {
			t.Errorf("CleanGlob(%q) = %q, %v", glob, got, err)
		}
	}
}

func TestGenerated(t *testing.T) {
	t.Parallel()
	for path, want := range map[string]bool{
		"a/package-lock.json": true, "x.min.js": true, "x.js.map": true, "web/dist/a.js": true, "vendor/a/b.go": true, "a.pb.go": true,
		"package.json": false, "src/distance.js": false, "levels/one.map": false, "src/vendor.js": false,
	} {
		if Generated(path) != want {
			t.Errorf("Generated(%q) = %v", path, !want)
		}
	}
}

func paths(parts ...string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(parts), 1, 3), func(p []string) string { return strings.Join(p, "/") })
}

func TestOverlapIsSymmetricAndMissesNoFile(t *testing.T) {
	t.Parallel()
	globs := rapid.SliceOfN(paths("a", "b", "*", "**", "*.js", "[id]", "{a,b}"), 1, 2)
	rapid.Check(t, func(t *rapid.T) {
		a, b, files := globs.Draw(t, "a"), globs.Draw(t, "b"), rapid.SliceOf(paths("a", "b", "c.js", "[id]")).Draw(t, "files")
		_, got := Overlap(a, b, files)
		_, reverse := Overlap(b, a, files)
		shared := slices.ContainsFunc(files, func(f string) bool { return Owns(a, f) && Owns(b, f) })
		if got != reverse || shared && !got {
			t.Fatalf("overlap %v, reversed %v, a shared file %v", got, reverse, shared)
		}
	})
}

func TestLetterCaseNeverMatters(t *testing.T) {
	t.Parallel()
	f := sampleFence(t)
	rapid.Check(t, func(t *rapid.T) {
		path := paths("src", "docs", "brand", ".claude", "Makefile", "a.test.js", "UserTest.java", "build.sh", "x").Draw(t, "path")
		want, _ := f.Protects(path)
		if got, _ := f.Protects(strings.ToUpper(path)); got != want {
			t.Fatalf("%q in capitals, %q as it is", got, want)
		}
	})
}

func BenchmarkFence(b *testing.B) {
	for _, n := range []int{10_000, 100_000} {
		files, changes := make([]string, n), make([]git.Change, n)
		for i := range files {
			files[i] = fmt.Sprintf("packages/p%d/src/%s%d.ts", i/100, []string{"view", "test/view"}[i%2], i)
			changes[i] = git.Change{Path: files[i], OldMode: git.ModeFile, NewMode: git.ModeFile}
		}
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				fenceOf(b, "{build: npm test, brief: {brand: docs/*.md}}", nil, files...).Check([]string{"packages/**"}, changes)
				Overlap([]string{"**/*.ts"}, []string{"**/*.css"}, files)
			}
		})
	}
}
