package fence

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// A names is a set of file or folder names, in lower case. A * stands for any text.
type names struct {
	exact    map[string]bool
	patterns [][]string // split at each *
}

func named(list string) names {
	n := names{exact: map[string]bool{}}
	for name := range strings.FieldsSeq(list) {
		if parts := strings.Split(name, "*"); len(parts) > 1 {
			n.patterns = append(n.patterns, parts)
		} else {
			n.exact[name] = true
		}
	}
	return n
}

func (n names) has(name string) bool {
	return n.exact[name] || slices.ContainsFunc(n.patterns, func(parts []string) bool {
		rest, ok := strings.CutPrefix(name, parts[0])
		for _, part := range parts[1 : len(parts)-1] {
			if ok {
				_, rest, ok = strings.Cut(rest, part)
			}
		}
		return ok && strings.HasSuffix(rest, parts[len(parts)-1])
	})
}

// A kind of file is known by its own name, or by that of any folder above it.
type kind struct {
	why            string
	files, folders names
}

func (k kind) has(file string) bool {
	for part := range strings.SplitSeq(path.Dir(file), "/") {
		if k.folders.has(part) {
			return true
		}
	}
	return k.files.has(path.Base(file))
}

const lockFiles = `*.lock *.lockb *.lockfile package-lock.json npm-shrinkwrap.json pnpm-lock.yaml go.sum go.work.sum
	packages.lock.json package.resolved pylock.toml pylock.*.toml .terraform.lock.hcl`

var manifests = kind{
	"a dependency manifest or lock file",
	named(lockFiles + ` package.json package.yaml pnpm-workspace.yaml .pnpmfile.* .npmrc .yarnrc .yarnrc.yml .pnp.* bunfig.toml deno.json deno.jsonc
		.nvmrc .node-version .python-version .ruby-version .tool-versions mise.toml go.mod go.work
		pyproject.toml setup.py setup.cfg requirements*.txt requirements*.in *-requirements.txt constraints.txt pipfile uv.toml pip.conf environment.yml environment.yaml
		cargo.toml rust-toolchain rust-toolchain.toml gemfile *.gemspec composer.json mix.exs pubspec.yaml package.swift podfile
		pom.xml *.gradle *.gradle.kts gradle.properties gradle-wrapper.* libs.versions.toml gradlew mvnw build.sbt
		*.csproj *.fsproj *.vbproj directory.build.* directory.packages.props packages.config nuget.config
		conanfile.* vcpkg.json *.cabal stack.yaml flake.nix`),
	named(`node_modules .yarn .cargo .mvn .venv`),
}

var protected = []kind{
	{"GitHub's settings and workflows", named(`.github codeowners`), named(`.github`)},
	{"git's own settings", named(`.git .gitattributes .gitmodules .lfsconfig .pre-commit-config.yaml lefthook.yml`), named(`.git .husky .githooks`)},
	{
		"instructions for agents",
		named(`agents.md agents.override.md agent.md claude.md claude.local.md gemini.md copilot-instructions.md
			.cursorrules .windsurfrules .clinerules .mcp.json .claude.json .aider* opencode.json`),
		named(`.claude .codex .pi .agents .cursor .gemini .windsurf .clinerules .continue .opencode .roo .kiro`),
	},
	manifests,
	{"a Makefile or its like", named(`makefile gnumakefile *.mk justfile .justfile taskfile.yml taskfile.yaml rakefile turbo.json nx.json`), named(``)},
	{
		"test-runner or linter config",
		named(`jest.config.* jest.*.config.* jest.setup.* vitest.config.* vitest.*.config.* vitest.workspace.* vitest.setup.* setuptests.*
			playwright.config.* playwright-*.config.* cypress.config.* cypress.json karma.conf.* wdio.conf.* ava.config.* web-test-runner.config.*
			.mocharc* .nycrc* .c8rc* .taprc jasmine.json node.config.json .size-limit* lighthouserc.* .lighthouserc.*
			conftest.py pytest.ini .pytest.ini pytest.toml tox.ini noxfile.py .coveragerc sitecustomize.py usercustomize.py
			.rspec phpunit.xml* phpstan.neon* codecov.yml .codecov.yml
			.eslintrc* eslint.config.* .eslintignore biome.json biome.jsonc .oxlintrc* .stylelintrc* stylelint.config.* .stylelintignore
			.prettierrc* prettier.config.* .prettierignore .markdownlint* .htmlvalidate* tsconfig.json tsconfig.*.json jsconfig.json
			.golangci.* staticcheck.conf ruff.toml .ruff.toml .flake8 .pylintrc pylintrc mypy.ini .mypy.ini pyrightconfig.json
			.rubocop* clippy.toml .clippy.toml rustfmt.toml .rustfmt.toml .shellcheckrc .swiftlint.yml`),
		named(``),
	},
}

// byName reports whether file, in lower case, is protected in every repository.
func byName(file string) (why string, ok bool) {
	i := slices.IndexFunc(protected, func(k kind) bool { return k.has(file) })
	if i < 0 {
		return "", false
	}
	return protected[i].why, true
}

var (
	tests = kind{
		files: named(`*_test.* *.test.* *.test-d.* *.spec.* *_spec.rb *_spec.lua *.cy.* *.e2e.* *.e2e-spec.* *.snap *.golden *.bats *.feature
			test_*.py test_*.rb test_*.c test_*.sh tests.py tests.rs test.py test.sh test.js test.mjs test.cjs test.ts
			test-*.js test-*.mjs test-*.cjs test-*.ts *-test.js *-test.mjs *-test.cjs *-test.ts`),
		folders: named(`test tests __tests__ spec e2e cypress testdata test-data test_data fixtures __fixtures__ __mocks__
			__snapshots__ __image_snapshots__ *-snapshots *.tests *_test *_tests *-tests androidtest`),
	}
	// Here the capital matters: Latest.java is no test.
	classTest = regexp.MustCompile(`(Tests?|Spec)\.(java|kt|scala|groovy|cs|php|swift)$`)

	generated = kind{
		files: named(lockFiles + ` *.min.js *.min.mjs *.min.css *.js.map *.mjs.map *.cjs.map *.css.map *.ts.map *.bundle.js .pnp.*
			*.pb.go *_pb2.py *_pb2_grpc.py *.pb.cc *.pb.h *.gen.* *_gen.go *.generated.* *_generated.* zz_generated* *.g.dart`),
		folders: named(`dist vendor node_modules bower_components .yarn .next .nuxt .svelte-kit .output __generated__ __pycache__ .venv`),
	}
)

// IsTest reports whether path is named like a test, a fixture or a snapshot.
func IsTest(path string) bool { return tests.has(strings.ToLower(path)) || classTest.MatchString(path) }

// Generated reports whether path is named like something a tool wrote, which is not worth a place in a prompt.
func Generated(path string) bool { return generated.has(strings.ToLower(path)) }
