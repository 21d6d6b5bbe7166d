package config

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v4"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"gauntlet/internal/run"
)

var update = flag.Bool("update", false, "rewrite gauntlet.schema.json")

func mustParse(t testing.TB, text string) Config {
	t.Helper()
	c, err := Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// documented returns the full example of the manual.
func documented(t testing.TB) string {
	page, err := os.ReadFile("../../docs/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	example, _, _ := strings.Cut(strings.Split(Text(page), "```yaml\n")[2], "```")
	return example
}

func TestTheManualsExample(t *testing.T) {
	t.Parallel()
	want := Config{
		Dir: ".", Env: map[string]string{"DATABASE_URL": "postgres://localhost/test"}, Setup: "npm ci", Build: "npm run build",
		Services: []Service{{"./scripts/db.sh", 5432}},
		Gates:    []Gate{{Name: "tests", Run: "npm test"}, {Name: "size", Run: "./size.sh", Max: new(250000.0)}, {Name: "lint", Run: "npm run lint", Advisory: true}},
		Brief: Brief{
			[]string{"docs/brand.md", "src/tokens.css"}, []string{"CONTRIBUTING.md"}, []string{"docs/bans.md"},
			[]string{"docs/non-goals.md"}, []string{"docs/reference/*.png"},
		},
		Web: &Web{
			Static: "dist", Viewports: DefaultViewports, TargetSize: 44,
			Login:  []Step{{Goto: "/login"}, {Fill: "#email", With: "a@example.com"}, {Click: "#submit"}},
			Routes: []Route{{Path: "/"}, {"/cart", []Step{{Click: "#add"}}, "Your cart"}},
		},
		Rounds: 3, Pieces: 3, Repairs: 1, Budget: Budget{750000, 40}, Land: LandAuto,
		Protect: []string{"db/migrations", "!tsconfig.json"}, Network: []string{"fonts.example.com"},
		Agents: map[string]Agent{"default": {Harness: "claude"}, "critic": {Harness: "codex", Effort: "high"}},
	}
	example := documented(t)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(example)
	for _, saved := range []string{example, "\ufeff" + strings.ReplaceAll(example, "\n", "\r\n"), utf16, strings.ReplaceAll(example, " ", "\u00a0"), "---\n" + example + "---\n"} {
		if diff := cmp.Diff(want, mustParse(t, saved)); diff != "" {
			t.Error(diff)
		}
	}
}

func TestWhatPeopleWrite(t *testing.T) {
	t.Parallel()
	for written, plain := range map[string]string{
		"rounds:\ngates:\nweb:\nprotect: []": "{rounds: 3, pieces: 3, repairs: 1, land: auto, dir: ., budget: {tokens: 750000, minutes: 40}, agents: {default: claude}}",
		"env: {A: 1.10, B: true, C: 007}":    `env: {A: "1.10", B: "true", C: "007"}`,
		"budget: {tokens: 1_500}":            `budget: {tokens: "1,500"}`,
		"gates: []\nenv: []":                 "dir: .",
		"dir: ./web/":                        "dir: web",
		"brief: {brand: ./docs/}":            "brief: {brand: [docs]}",
		"land: ASK\nforks: yes":              "land: ask\nforks: true",
		"network: https://CDN.example.com/":  "network: [cdn.example.com]",
		"web: {static: dist, routes: []}":    "web: {static: dist, routes: /, viewports: [375x812, 768 X 1024, 1280×800, 375x812], target_size: 24}",
		"web: {static: ., routes: [book]}":   "web: {static: ., routes: [{path: /book}, /book]}",
		"x-soft: &soft {advisory: true, run: a}\ngates: {one: *soft, two: {<<: *soft, run: b}}":   "gates: {one: {run: a, advisory: true}, two: {run: b, advisory: true}}",
		"agents: {lead: {effort: low}, judge: pi, default: {harness: codex, model: m}}":           "agents: {default: {harness: codex, model: m}, lead: {harness: codex, model: m, effort: low}, judge: {harness: pi}}",
		"agents: {default: {command: ./a}, lead: {harness: command}, judge: {harness: claude}}":   "agents: {default: {harness: command, command: ./a}, lead: {command: ./a}, judge: claude}",
		"gates:\n  a: >\n    test\n    ! -e x\n  b: '! grep x'\n  test:unit: npm run test:unit\n": `gates: {a: test ! -e x, b: "! grep x", "test:unit": "npm run test:unit"}`,
	} {
		if strings.HasPrefix(plain, "{") {
			plain = "<<: " + plain
		}
		if diff := cmp.Diff(mustParse(t, "build: 'true'\n"+plain), mustParse(t, "build: true\n"+written)); diff != "" {
			t.Errorf("%s\n%s", written, diff)
		}
	}
	c := mustParse(t, "build: a\nagents: {default: {harness: codex, model: m}, lead: {effort: low}, judge: pi}")
	got := []Agent{c.Agent("builder"), c.Agent("lead"), c.Agent("judge")}
	if diff := cmp.Diff([]Agent{{Harness: "codex", Model: "m"}, {Harness: "codex", Model: "m", Effort: "low"}, {Harness: "pi"}}, got); diff != "" {
		t.Error(diff)
	}
}

func TestMistakesGiveTheLineAndTheCure(t *testing.T) {
	t.Parallel()
	for written, want := range map[string]string{
		"gatse: {}":                                      `line 2: unknown key "gatse"; did you mean "gates"?`,
		"brief:\n  Non-Goals: a":                         `line 3: brief: unknown key "Non-Goals"; did you mean "non_goals"?`,
		"agents:\n  reviewer: claude":                    `line 3: agents: unknown key "reviewer"; the nearest is`,
		"test: npm test":                                 `line 2: unknown key "test"; it belongs under gates`,
		"routes: [/]":                                    `line 2: unknown key "routes"; it belongs under web`,
		"build: b":                                       `line 2: "build" is already set on line 1`,
		"rounds: 6":                                      "line 2: rounds: 6 is out of range; use a whole number from 1 to 5",
		"rounds: 1.5":                                    "a whole number",
		"repairs: 2":                                     "from 0 to 1",
		"budget: {tokens: 750k}":                         `budget.tokens: "750k" is not a number`,
		"budget: {tokens: 750,000}":                      `in { }, a comma ends a value`,
		"budget: {minutes: 0}":                           "out of range",
		"gates: {a: {run: b, max: NaN}}":                 "not a number",
		"gates: {a: {run: b, max: }}":                    "gates.a: a limit is blank",
		"land: never":                                    "use one of auto, ask",
		"forks: maybe":                                   "neither true nor false",
		"dir: a/../..":                                   "outside the repository",
		"brief: {brand: /etc/passwd}":                    "outside the repository",
		"brief: docs/brief.md":                           "the keys are brand, standards",
		"protect: ['a[']":                                "not a valid glob",
		"protect:\n  - !go.mod":                          "line 3: protect: YAML reads a leading ! as a tag",
		"gates:\n  é: ! grep -r TODO src":                "line 3: gates.é: YAML reads a leading ! as a tag",
		"gates: {Build: a}":                              "Gauntlet's own gates",
		"gates: {contrast: a}":                           "such as contrast-check",
		"gates: {a: b, A: c}":                            "two gates are named",
		"gates: {'a|b': c}":                              "cannot name a gate",
		"gates:\n  tests:":                               "line 3: gates.tests: there is no command",
		"gates: {tests: null}":                           "there is no command",
		"gates: [npm test]":                              "such as tests: npm test",
		"gates: {a: {run: b, min: 2, max: 1}}":           "min is above max",
		"setup: [a, b]":                                  "join commands with &&",
		"env: {A-B: c}":                                  "cannot name a variable",
		"env:\n  A: ${{ secrets.A }}":                    "never a secret",
		"services: [{start: a}]":                         "needs start and port",
		"web: {routes: [/]}":                             "say how to serve",
		"web: {start: a}":                                "say how to serve",
		"web: {static: a, start: b, port: 1}":            "either static, or start and port",
		"web: {start: a, port: 70000}":                   "from 1 to 65535",
		"web: {static: a, routes: 'https://a.example/'}": "with no host",
		"web: {static: a, routes: //a.example}":          "with no host",
		"web: {static: a, viewports: phone}":             "such as 375x812",
		"web: {static: a, viewports: 1x99999}":           "100 to 4096",
		"web:\n  static: a\n  login:\n  - click: #go":    "line 5: web.login: a step needs exactly one",
		"web:\n  static: a\n  login: {fill: a, with: }":  "with is blank",
		"network: ['a.example:443']":                     "with no port or path",
		"network: '*'":                                   "not a host",
		"agents: {lead: command}":                        "needs the program to run",
		"agents: {lead: {harness: pi, command: a}}":      "remove command",
		"a: b: c":                                        "not valid YAML: line 2",
		"---\nrounds: 2":                                 "line 3: a second YAML document",
		"x-a: &a [*a]":                                   "aliases expand too far",
		"#" + strings.Repeat("a", maxConfigBytes):        "larger than 128 KB",
	} {
		if _, err := Parse([]byte("build: a\n" + written)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80s\ngot  %v\nwant %s", written, err, want)
		}
	}
	for written, want := range map[string]string{"": "is empty", "# build: a\n": "is empty", "```yaml\nbuild: a\n```": "Markdown fence", "rounds: 2": "no build command", "build:": "no build command"} {
		if _, err := Parse([]byte(written)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", written, err)
		}
	}
}

func TestEachListMayReachItsLimitAndNoMore(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		list, item string
		limit      int
	}{
		{"gates: {%s}", "g%d: a", 30}, {"services: [%s]", "{start: a, port: 1%d}", 10}, {"env: {%s}", "A%d: b", 200}, {"protect: [%s]", "a%d", 200},
		{"web: {static: a, routes: [%s]}", "/%d", 100}, {"web: {static: a, viewports: [%s]}", "30%dx300", 6}, {"web: {static: a, login: [%s]}", "{goto: /%d}", 50},
	} {
		var items []string
		for i := range c.limit + 1 {
			items = append(items, fmt.Sprintf(c.item, i))
		}
		mustParse(t, "build: a\n"+fmt.Sprintf(c.list, strings.Join(items[1:], ", ")))
		_, err := Parse(fmt.Appendf([]byte("build: a\n"), c.list, strings.Join(items, ", ")))
		if want := fmt.Sprintf("there are %d, and the limit is %d", c.limit+1, c.limit); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", c.list, err)
		}
	}
}

// This package is below run, and so spells these names again.
func TestRolesAndOwnGatesAreThoseOfARun(t *testing.T) {
	t.Parallel()
	if got, want := fmt.Sprint(roles[1:], ownGates[2:]), fmt.Sprint(run.Roles, run.BrowserGates); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAnExpansionBombIsRefused(t *testing.T) {
	t.Parallel()
	bomb := "build: a\nx-0: &a0 {x-a: b}\n"
	for i := 1; i < 10; i++ {
		bomb += fmt.Sprintf("x-%d: &a%d {<<: [%s]}\n", i, i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 20))
	}
	if _, err := Parse([]byte(bomb + "<<: *a9")); err == nil || !strings.Contains(err.Error(), "expand too far") {
		t.Errorf("got %v", err)
	}
}

func TestSchemaIsCurrentAndFitsTheExample(t *testing.T) {
	const file = "../../gauntlet.schema.json"
	want, err := Schema()
	if err == nil && *update {
		err = os.WriteFile(file, want, 0o644)
	}
	if got, _ := os.ReadFile(file); err != nil || Text(got) != string(want) {
		t.Fatalf("gauntlet.schema.json is stale; run go test ./internal/config -update (%v)", err)
	}
	compiled, err := jsonschema.NewCompiler().Compile(file)
	if err != nil {
		t.Fatal(err)
	}
	example := documented(t)
	for text, valid := range map[string]bool{
		example: true, "{build: true, brief: {brand: a.md}, agents: {lead: pi}}": true,
		example + "bild: a": false, strings.Replace(example, "rounds: 3", "rounds: 9", 1): false, strings.Replace(example, "static: dist", "port: 1", 1): false,
	} {
		var doc any
		if err := yaml.Unmarshal([]byte(text), &doc); err != nil {
			t.Fatal(err)
		}
		if err := compiled.Validate(doc); (err == nil) != valid {
			t.Errorf("%s\ngave %v", text, err)
		}
	}
}

func TestAnyCommandSurvivesQuoting(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		command := rapid.StringMatching(`[!-~é]([ -~\n\té]*[!-~])?`).Draw(t, "command")
		quoted, _ := json.Marshal(command)
		if c, err := Parse(append([]byte("build: "), quoted...)); err != nil || c.Build != command {
			t.Fatalf("got %q, %v", c.Build, err)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(documented(f)))
	f.Add([]byte("x-a: &a {run: b}\nbuild: ! a\ngates: {<<: *a, ? [c] : d}"))
	f.Fuzz(func(t *testing.T, data []byte) {
		c, err := Parse(data)
		if err != nil && !strings.Contains(err.Error(), Path) {
			t.Errorf("the error does not name the file: %v", err)
		}
		if err == nil && (c.Build == "" || c.Rounds < 1 || c.Rounds > 5 || strings.HasPrefix(c.Dir+"/", "../") || c.Agent("lead").Harness == "") {
			t.Errorf("accepted %+v", c)
		}
	})
}
