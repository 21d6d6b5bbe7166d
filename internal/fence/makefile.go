package fence

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// A makefile is as much of one as tells what a goal runs. Both sides of a condition count, and no function is worked out.
type makefile struct {
	*tracer
	dir   string
	vars  map[string]string
	rules []*rule
	met   map[string]bool // the files read and the goals traced, so that cycles end
}

type rule struct {
	file           string
	targets        names
	first          string
	needs, recipes []string
}

// make follows `make` into the recipes of its goals, and of all that those need.
func (t *tracer) make(args []string, dir string) {
	m := makefile{tracer: t, dir: dir, vars: maps.Clone(makeBuiltIn), met: map[string]bool{}}
	var files, goals, overrides []string
	for i := 0; i < len(args); i++ {
		flag, value, joined := strings.Cut(args[i], "=")
		if !joined && i+1 < len(args) && makeValued.has(flag) {
			i++
			value = args[i]
		}
		switch {
		case flag == "-C" || flag == "--directory":
			m.dir = resolve(m.dir, value)
		case makeValued.has(flag):
			files = append(files, value)
		case isFlag(flag) || duration.MatchString(flag): // -j 4
		case joined:
			overrides = append(overrides, args[i])
		default:
			goals = append(goals, flag)
		}
	}
	for _, file := range files {
		t.note(resolve(m.dir, file))
	}
	if files == nil {
		files = []string{"GNUmakefile", "makefile", "Makefile"}
	}
	m.vars["CURDIR"], m.vars["PWD"] = mounted(m.dir), mounted(m.dir)
	for _, file := range files {
		m.load(resolve(m.dir, file))
	}
	for _, override := range overrides {
		name, value, _ := strings.Cut(override, "=")
		m.vars[name] = value
	}
	if goals == nil {
		goals = m.defaultGoal()
	}
	m.reach(goals)
}

var (
	// Left empty, these would make the source file after them look like the program.
	makeBuiltIn    = map[string]string{"MAKE": "make", "CC": "cc", "CXX": "c++", "CPP": "cpp", "FC": "f77", "AS": "as", "LD": "ld", "AR": "ar", "RM": "rm", "LEX": "lex", "YACC": "yacc"}
	makeValued     = named(`-C --directory -f --file --makefile`)
	makeAssignment = regexp.MustCompile(`^(?:(?:export|override)\s+)?([\w.-]+)\s*(:*|[?+!])=\s*(.*)`)
	makeInclude    = regexp.MustCompile(`^[-s]?include\s+(.*)`)
	makeRule       = regexp.MustCompile(`^([^:]+)::?([^;]*);?(.*)`)
	makeVariable   = regexp.MustCompile(`\$(?:[$<^]|[({][\w.-]+[)}])`)
)

func (m *makefile) load(file string) {
	if m.met["file "+file] {
		return
	}
	m.met["file "+file] = true
	text := m.text(file)
	if !m.spend(len(text)) {
		return
	}
	last := &rule{}
	for line := range strings.SplitSeq(strings.ReplaceAll(text, "\\\n", " "), "\n") {
		if strings.HasPrefix(line, "\t") {
			last.recipes = append(last.recipes, line)
			continue
		}
		line, _, _ = strings.Cut(strings.TrimSpace(line), "#")
		if a := makeAssignment.FindStringSubmatch(line); a != nil {
			m.assign(a[1], a[2], strings.TrimSpace(a[3]))
		} else if include := makeInclude.FindStringSubmatch(line); include != nil {
			for name := range strings.FieldsSeq(m.expand(include[1])) {
				m.load(resolve(m.dir, name))
			}
		} else if r := makeRule.FindStringSubmatch(line); r != nil {
			targets := strings.TrimSpace(m.expand(r[1]))
			first, _, _ := strings.Cut(targets, " ")
			last = &rule{file, named(strings.ReplaceAll(targets, "%", "*")), first, strings.Fields(m.expand(r[2])), r[3:]}
			m.rules = append(m.rules, last)
		}
	}
}

func (m *makefile) assign(name, how, value string) {
	switch {
	case how == "+" && m.spend(len(m.vars[name])):
		m.vars[name] += " " + value
	case how != "?" || m.vars[name] == "":
		m.vars[name] = value
	}
}

// expand fills in variables, and those that their values name. It leaves $$ as it is.
func (m *makefile) expand(text string) string {
	const deepest = 8
	for i := 0; i < deepest && len(text) <= longestCommand && strings.Contains(text, "$"); i++ {
		text = makeVariable.ReplaceAllStringFunc(text, func(reference string) string {
			if reference == "$$" {
				return reference
			}
			if value := m.vars[strings.Trim(reference, "$(){}")]; m.spend(len(value)) {
				return value
			}
			return ""
		})
	}
	return text
}

func (m *makefile) defaultGoal() []string {
	if goal := m.expand("$(.DEFAULT_GOAL)"); goal != "" {
		return []string{goal}
	}
	if i := slices.IndexFunc(m.rules, func(r *rule) bool { return !strings.HasPrefix(r.first, ".") && !strings.Contains(r.first, "%") }); i >= 0 {
		return []string{m.rules[i].first}
	}
	return nil
}

// To the shell, make's $(shell x) is $(x).
var forTheShell = strings.NewReplacer("$$", "$", "$(shell ", "$(")

func (m *makefile) reach(goals []string) {
	for ; len(goals) > 0; goals = goals[1:] {
		goal := path.Clean(goals[0])
		if m.met[goal] || !m.spend(len(m.rules)) {
			continue
		}
		m.met[goal] = true
		for _, r := range m.rules {
			if !r.targets.has(goal) || !m.spend(len(r.needs)) {
				continue
			}
			goals = append(goals, r.needs...)
			m.vars["<"], m.vars["^"] = strings.Join(r.needs[:min(len(r.needs), 1)], ""), strings.Join(r.needs, " ")
			for _, recipe := range r.recipes {
				m.inside(r.file, func() { m.shell(forTheShell.Replace(strings.TrimLeft(m.expand(recipe), "\t @+-")), m.dir) })
			}
		}
	}
}
