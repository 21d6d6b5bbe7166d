package fence

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// An interpreter runs the first of its arguments that is not a flag.
type interpreter struct {
	names   names
	inert   names    // flags with which it runs no file: it only checks one, or has its code inline
	valued  names    // flags that take a value
	loads   names    // flags whose value is run as well
	endings []string // what it tries after a name
}

var (
	shells       = named(`sh bash dash zsh ksh ash source .`)
	interpreters = []interpreter{
		{names: shells, inert: named(`-n -xn -nx -nv -vn -en`), valued: named(`-*o +o`)},
		{
			names: named(`node nodejs tsx ts-node vite-node zx deno bun`), inert: named(`-c --check -e --eval -p --print check lint fmt build`),
			valued: named(`--env-file --test-reporter-destination --test-name-pattern --conditions -C --project --tsconfig --config`),
			loads:  named(`-r --require --import --loader --experimental-loader --test-reporter`), endings: []string{".js", ".mjs", ".cjs", ".ts", "/index.js"},
		},
		{names: named(`python python2* python3* pypy*`), inert: named(`-c`), valued: named(`-W -X`), endings: []string{"/__main__.py"}},
		{names: named(`ruby perl`), inert: named(`-c -*e`), valued: named(`-I`), loads: named(`-r`)},
		{names: named(`php`), inert: named(`-l -r -S`), valued: named(`-d`)},
		{names: named(`lua luajit Rscript pwsh bats elixir`), inert: named(`-e`)},
	}
	// Wrappers run the rest of their arguments as a command; runners do after run or exec.
	wrappers      = named(`env exec time nohup nice timeout sudo stdbuf setsid xargs xvfb-run cross-env dotenv npx pnpx bunx corepack c8 nyc`)
	runners       = named(`uv poetry pipenv pdm hatch bundle`)
	wrapperValued = named(`-u -n -s -k -I -P --with --group --extra --python --package --reporter`)
	duration      = regexp.MustCompile(`^[0-9.]+[smhd]?$`)
)

func isFlag(arg string) bool { return strings.HasPrefix(arg, "-") }

// command traces a program and its arguments.
func (t *tracer) command(args []string, dir string) {
	if len(args) == 0 {
		return
	}
	program, rest := path.Base(args[0]), args[1:]
	if strings.Contains(args[0], "/") {
		t.script(args[0], dir)
	}
	switch {
	case wrappers.has(program):
		t.command(unwrap(rest), dir)
	case runners.has(program) && len(rest) > 0 && (rest[0] == "run" || rest[0] == "exec"):
		if rest = unwrap(rest[1:]); len(rest) > 0 && strings.HasSuffix(rest[0], ".py") {
			t.script(rest[0], dir)
		}
		t.command(rest, dir)
	case program == "go" && len(rest) > 0 && rest[0] == "run":
		t.goRun(rest[1:], dir)
	case program == "make" || program == "gmake":
		t.make(rest, dir)
	case program == "awk" || program == "sed" || program == "jq":
		if i := slices.Index(rest, "-f"); i >= 0 && i+1 < len(rest) {
			t.script(rest[i+1], dir)
		}
	default:
		t.packageManager(program, rest, dir)
		if i := slices.IndexFunc(interpreters, func(in interpreter) bool { return in.names.has(program) }); i >= 0 {
			t.interpret(interpreters[i], program, rest, dir)
		}
	}
}

// unwrap drops a wrapper's own flags, variables and time limit.
func unwrap(args []string) []string {
	for len(args) > 0 && (isFlag(args[0]) || strings.Contains(args[0], "=") || duration.MatchString(args[0])) {
		if wrapperValued.has(args[0]) && len(args) > 1 {
			args = args[1:]
		}
		args = args[1:]
	}
	return args
}

var (
	shellCommandFlag = regexp.MustCompile(`^-[a-z]*c[a-z]*$`)
	// These modules run the file named after them.
	pythonRunners = named(`coverage cProfile`)
)

func (t *tracer) interpret(in interpreter, program string, args []string, dir string) {
	for testing := false; len(args) > 0; args = args[1:] {
		flag, value, joined := strings.Cut(args[0], "=")
		if !joined && len(args) > 1 {
			value = args[1]
		}
		switch {
		case shells.has(program) && shellCommandFlag.MatchString(flag):
			t.shell(value, dir)
			return
		case in.inert.has(flag):
			return
		case flag == "-m" && strings.HasPrefix(program, "py") && !pythonRunners.has(value):
			// Even if it is not there: a new pytest.py would be run in place of the real one.
			t.script(strings.ReplaceAll(value, ".", "/")+".py", dir)
			t.script(strings.ReplaceAll(value, ".", "/")+"/__main__.py", dir)
			return
		case in.loads.has(flag) || in.valued.has(flag) || flag == "-m" && pythonRunners.has(value):
			if in.loads.has(flag) && strings.HasPrefix(value, ".") {
				t.script(value, dir, in.endings...)
			}
			if !joined && len(args) > 1 {
				args = args[1:]
			}
		case flag == "--test" || flag == "test" && (program == "deno" || program == "bun"):
			testing = true
		case testing: // A folder or a glob is left open, for new tests.
			if t.exists[resolve(dir, args[0])] {
				t.script(args[0], dir)
			}
		case !isFlag(flag) && flag != "run":
			t.script(args[0], dir, in.endings...)
			return
		}
	}
}

// goRun notes the files, or the files of the package, that `go run` is given.
func (t *tracer) goRun(args []string, dir string) {
	i := slices.IndexFunc(args, func(a string) bool { return strings.HasPrefix(a, ".") || strings.HasSuffix(a, ".go") })
	switch {
	case i < 0 || slices.ContainsFunc(args[:i], func(a string) bool { return !isFlag(a) && strings.Contains(a, "/") }):
		// A tool from elsewhere, and the product is what it is pointed at.
	case !strings.HasSuffix(args[i], ".go"):
		t.script(args[i]+"/*.go", dir)
	default:
		for ; i < len(args) && strings.HasSuffix(args[i], ".go"); i++ {
			t.script(args[i], dir)
		}
	}
}
