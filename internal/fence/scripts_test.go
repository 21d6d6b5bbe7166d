package fence

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

var scriptFiles = []string{
	"README.md", "a.js", "a.py", "a.sh", "b.sh", "checks/one.sh", "checks/two.sh", "cmd/size/main.go", "hook.js",
	"my dir/c.sh", "src/app.js", "test/x.js", "tools/lint.py", "web/a.sh",
}

func TestScripts(t *testing.T) {
	t.Parallel()
	for command, want := range map[string]string{
		"./a.sh":             "a.sh",
		"${NODE:-node} a.js": "a.js",
		"a=$PWD$PWD$PWD; a=$a$a$a$a$a; a=$a$a$a$a$a; ./a.sh ${a//?/${a//?/${a//?/${a//?/$a}}}}": "a.sh",
		"a.sh":                                   "",
		"sh a.sh src/app.js":                     "a.sh",
		"bash -euo pipefail a.sh":                "a.sh",
		"/bin/sh ./a.sh | tail -1":               "a.sh",
		"sh < a.sh":                              "a.sh",
		". ./a.sh && source b.sh":                "a.sh,b.sh",
		`bash -lc "cd web && ./a.sh"`:            "web/a.sh",
		"cd web && ./a.sh && ../b.sh":            "b.sh,web/a.sh",
		"cd web; cd -; ./a.sh":                   "a.sh",
		"(cd web && true); ./a.sh":               "a.sh",
		"cd /tmp && ./a.sh":                      "",
		"../a.sh":                                "",
		`/repo/a.sh; "$PWD"/b.sh`:                "a.sh,b.sh",
		`S=a.sh; sh "$S"`:                        "a.sh",
		`test "$(./a.sh)" -lt 3`:                 "a.sh",
		`for f in checks/*.sh; do sh $f; done`:   "checks/one.sh,checks/two.sh",
		`"./my dir/c.sh"`:                        "my dir/c.sh",
		`sh my\ dir/c.sh`:                        "my dir/c.sh",
		"CI=1 env -u X A=b timeout 5m ./a.sh":    "a.sh",
		"node -r ./hook --trace-warnings a":      "a.js,hook.js",
		"npx --yes tsx a.js src/app.js":          "a.js",
		"pnpm exec tsx a.js":                     "a.js",
		"deno run -A a.js":                       "a.js",
		"node --test a.js hook.js":               "a.js,hook.js",
		"node --test test/ test/*.js":            "",
		"python3 -W error a.py src/app.js":       "a.py",
		"python -m tools.lint a.py":              "tools/lint.py",
		"python -m coverage run a.py":            "a.py",
		"uv run --with x a.py":                   "a.py",
		".venv/bin/python a.py":                  "a.py",
		"go run ./cmd/size":                      "cmd/size/main.go",
		"go run example.com/lint@v1 ./cmd/size":  "",
		"grep x README.md; cp src/* dist":        "",
		"node --check src/app.js; sh -n a.sh":    "",
		"bash -xn a.sh":                          "",
		"python -m py_compile a.py":              "",
		`node -e "require('./a.js')" src/app.js`: "",
		"wc -c < src/app.js":                     "",
		"echo ./a.sh # ./b.sh":                   "",
		"if then ./a.sh":                         "",
	} {
		got := Scripts(command, ".", scriptFiles)
		if diff := cmp.Diff(strings.FieldsFunc(want, func(r rune) bool { return r == ',' }), got, cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", command, diff)
		}
	}
	if got := Scripts("./a.sh", "web", scriptFiles); !cmp.Equal(got, []string{"web/a.sh"}) {
		t.Errorf("from web, ./a.sh is %q", got)
	}
}

func TestScriptsAreFollowedThroughPackageJSON(t *testing.T) {
	t.Parallel()
	tree := map[string]string{
		"package.json": "\ufeff" + `{"scripts": {"pretest": "node pre.js", "test": "npm run unit && npm test", "unit": "node unit.js src/app.js",
			"postinstall": "./patch.sh", "all": "run-p check:*", "check:a": "sh a.sh", "start": "node server.js", "unused": "node unused.js",
			"both": "concurrently npm:unit 'node other.js'", "deeper": "cd x && npm run deeper"}}`,
		"apps/web/package.json": `{"scripts": {"size": "node ../../size.js", "test": "node own.js"}}`,
	}
	all := []string{"a.sh", "apps/web/own.js", "other.js", "patch.sh", "pre.js", "server.js", "size.js", "src/app.js", "unit.js", "unused.js"}
	for config, want := range map[string]string{
		"build: npm test":                                                     "pre.js unit.js",
		"build: npm ci":                                                       "patch.sh",
		"build: yarn unit":                                                    "unit.js",
		"build: npm run --silent all":                                         "a.sh",
		"build: npm run both":                                                 "other.js unit.js",
		"build: npm run deeper":                                               "",
		"build: node --run unit":                                              "unit.js",
		"build: npm --prefix apps/web t":                                      "apps/web/own.js",
		"build: pnpm --filter web size":                                       "size.js",
		"build: yarn workspace web size":                                      "size.js",
		"{dir: apps/web, build: npm test}":                                    "apps/web/own.js",
		"{dir: src, build: npm run unit}":                                     "unit.js",
		"{build: true, services: {start: sh a.sh, port: 1}}":                  "a.sh",
		"{build: true, agents: {lead: {command: sh a.sh}}}":                   "a.sh",
		"{env: {S: a.sh}, build: sh $S}":                                      "a.sh",
		"{build: true, web: {start: npm start, port: 1}}":                     "",
		"{build: npm start, web: {start: npm start, port: 1}}":                "server.js",
		"{build: npm start & node unit.js, web: {start: npm start, port: 1}}": "unit.js",
	} {
		f := fenceOf(t, config, tree, all...)
		var got []string
		for _, file := range all {
			if _, ok := f.Protects(file); ok {
				got = append(got, file)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s protects %q, want %q", config, got, want)
		}
	}
}

// called are the files that the tests below may lead to. The last four are the product's.
var called = strings.Fields(`scripts/a.sh scripts/b.js scripts/deploy.sh scripts/report tools/gen/main.go check-size.py inner.sh
	web/tools/c.js cli.js main.go src/check.js bin/greet.sh`)

func protectedAmongCalled(t *testing.T, config string, tree map[string]string) string {
	f := fenceOf(t, config, tree, called...)
	return strings.Join(slices.DeleteFunc(slices.Clone(called), func(file string) bool {
		_, ok := f.Protects(file)
		return !ok
	}), " ")
}

func TestAScriptsHelpersAreProtectedAndTheProductIsNot(t *testing.T) {
	t.Parallel()
	for script, want := range map[string]string{
		"node scripts/b.js; python3 check-size.py; go run ./tools/gen":     "scripts/b.js tools/gen/main.go check-size.py",
		"node cli.js --help; go run .; node src/check.js; sh bin/greet.sh": "",
		"wc -c scripts/b.js; shellcheck scripts/deploy.sh":                 "",
		"./inner.sh":             "scripts/a.sh scripts/b.js inner.sh",
		"npm run unit; ./ci/run": "scripts/b.js",
		`cd "$(dirname "$0")/../web" && node tools/c.js`:                          "web/tools/c.js",
		`cd /tmp; node "${0%/*}/../scripts/b.js"`:                                 "scripts/b.js",
		`cd web; "$(git rev-parse --show-toplevel)"/scripts/report`:               "scripts/report",
		`R=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd); . "$R/scripts/a.sh"`: "scripts/a.sh scripts/b.js",
		"here=`dirname \"$(readlink -f \"$0\")\"`; $here/../scripts/deploy.sh":    "scripts/deploy.sh",
	} {
		got := protectedAmongCalled(t, "build: ci/run", map[string]string{
			"ci/run": "#!/bin/sh\r\n" + script, "inner.sh": ". scripts/a.sh", "scripts/a.sh": `node "$(dirname "$BASH_SOURCE")/b.js"`,
			"scripts/report": "#!/usr/bin/env python3\nscripts/deploy.sh", "package.json": `{"scripts": {"unit": "node scripts/b.js"}}`,
		})
		if got != want {
			t.Errorf("%s\nprotects %q, want %q", script, got, want)
		}
	}
	for config, want := range map[string]string{
		"build: sh run.sh":                           "scripts/b.js", // With no manifest, inner.sh may be the product.
		"{build: sh run.sh, protect: '!run.sh'}":     "",
		"{dir: scripts, build: sh ../run.sh}":        "",
		"{build: sh run.sh, gates: {a: ./inner.sh}}": "scripts/b.js inner.sh",
	} {
		if got := protectedAmongCalled(t, config, map[string]string{"run.sh": "sh /repo/inner.sh; node /repo/scripts/b.js"}); got != want {
			t.Errorf("%s protects %q, want %q", config, got, want)
		}
	}
}

const sampleMakefile = `# deploy: first
include rules.mk
NODE ?= node
TOOLS := scripts
CHECK = $(NODE) $(TOOLS)/b.js
VERSION = $(shell scripts/report)
.PHONY: all test
all: out/app ## Build it
test: lint
	@$(CHECK) && \
	  node cli.js --help
	-$(MAKE) -C web
lint: test ; python3 check-size.py
out/%: scripts/a.sh
	sh $< $(VERSION)
deploy:
	s=scripts/deploy.sh; $$s
`

func TestMakeIsFollowedIntoTheRecipesOfItsGoals(t *testing.T) {
	t.Parallel()
	tree := map[string]string{"Makefile": sampleMakefile, "rules.mk": "%.go:\n\tgo run ./tools/gen", "web/Makefile": "all:\n\tnode tools/c.js"}
	for command, want := range map[string]string{
		"make":                      "scripts/a.sh scripts/report",
		"make -j 4 test":            "scripts/b.js check-size.py web/tools/c.js",
		"make test NODE=cat":        "check-size.py web/tools/c.js",
		"make deploy x.go":          "scripts/deploy.sh tools/gen/main.go",
		"make --directory=web":      "web/tools/c.js",
		"make -f rules.mk a.go all": "tools/gen/main.go",
		"make nothing":              "",
	} {
		if got := protectedAmongCalled(t, "build: "+command, tree); got != want {
			t.Errorf("%s protects %q, want %q", command, got, want)
		}
	}
}

func TestWhatIsCompiledOrTriedOutStaysProduct(t *testing.T) {
	t.Parallel()
	product := []string{"engine/validate.c", "tools/viewer.cpp", "src/tools/search.js"}
	fence := fenceOf(t, "{build: make}", map[string]string{
		"Makefile": "all: engine/validate.c\n\t$(CC) $(CFLAGS) $^ -o $@\n\t$(CXX) tools/viewer.cpp\n\tnode src/tools/search.js\n\tnode scripts/lib/a.js",
	}, append(product, "scripts/lib/a.js")...)
	for _, file := range append(product, "scripts/lib/a.js") {
		if why, protected := fence.Protects(file); protected == slices.Contains(product, file) {
			t.Errorf("%s: protected is %v (%s)", file, protected, why)
		}
	}
}

func TestTracingEnds(t *testing.T) {
	t.Parallel()
	for _, tree := range []map[string]string{
		{"check.sh": "S=cli.js; cd x; $0; cd y; $0"},
		{"Makefile": "a:\n\t$(MAKE) a"},
		{"Makefile": "A = " + strings.Repeat("$(A)", 40) + "\na:\n\t$(A)"},
		{"package.json": `{"scripts": {"test": "` + strings.Repeat("(", 3<<20) + `"}}`},
	} {
		if got := protectedAmongCalled(t, "build: S=inner.sh; ./check.sh; make; npm test; sh $S", tree); got != "inner.sh" {
			t.Errorf("%.80s protects %q", tree, got)
		}
	}
}

func TestDeepNestingIsNotParsed(t *testing.T) {
	t.Parallel()
	if got := Scripts(strings.Repeat("( ", 20_000)+"./a.sh"+strings.Repeat(")", 20_000), ".", scriptFiles); got != nil {
		t.Errorf("it was followed to %q", got)
	}
}

func FuzzScripts(f *testing.F) {
	for _, seed := range []string{
		"cd web && sh -c './a.sh'", "for f in *; do $f; done", "npm -w", "node -r", "${a[1]:-x} $((1/0)) <(x) ~x", `. "$(dirname $0)/b.sh"`, sampleMakefile,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		fence := fenceOf(t, "{build: ./a.sh; make}", map[string]string{"a.sh": text, "Makefile": text}, scriptFiles...)
		if why, ok := fence.Protects("src/app.js"); ok && !strings.ContainsAny(text, "*{") {
			t.Errorf("the product is protected, as %s", why)
		}
		if _, ok := fence.Protects("a.sh"); !ok {
			t.Error("the build's own script is not protected")
		}
	})
}
