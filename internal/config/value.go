package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// A problem is one thing wrong with the file.
type problem struct {
	line int
	text string
}

type problems []problem

func (ps problems) Error() string {
	sorted := slices.SortedStableFunc(slices.Values(ps), func(a, b problem) int { return cmp.Compare(a.line, b.line) })
	var lines []string
	for _, p := range sorted[:min(len(sorted), maxProblems)] {
		lines = append(lines, fmt.Sprintf("%s, line %d: %s", Path, p.line, p.text))
	}
	if more := len(ps) - maxProblems; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(lines, "\n")
}

// A value is a place in the file, and the keys that lead to it.
type value struct {
	*yaml.Node
	name string
}

func (v value) wrong(format string, args ...any) problems {
	text := fmt.Sprintf(format, args...)
	if v.name != "" {
		text = v.name + ": " + text
	}
	return problems{{v.Line, text}}
}

func (v value) empty() bool { return v.Kind == yaml.ScalarNode && v.ShortTag() == "!!null" }

func (v value) child(n *yaml.Node, key string) value {
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	return value{n, strings.Trim(fmt.Sprintf("%s.%.64s", v.name, key), ".")}
}

type entry struct{ key, value value }

// entries lists a mapping's pairs in order, followed by those that "<<" merges in.
func (v value) entries() (all []entry, found problems) {
	var merged []entry
	lines := map[string]int{}
	for pair := range slices.Chunk(v.Content, 2) {
		key := v.child(pair[0], "")
		e := entry{key, v.child(pair[1], key.Value)}
		if key.Value == "<<" {
			more, bad := v.child(pair[1], "").merged()
			merged, found = append(merged, more...), append(found, bad...)
		} else if line, twice := lines[key.Value]; twice {
			found = append(found, key.wrong("%.60q is already set on line %d; keep one of them", key.Value, line)...)
		} else {
			all, lines[key.Value] = append(all, e), key.Line
		}
	}
	for _, e := range merged {
		if _, set := lines[e.key.Value]; !set {
			all, lines[e.key.Value] = append(all, e), e.key.Line
		}
	}
	return all, found
}

func (v value) merged() (all []entry, found problems) {
	for _, source := range v.items() {
		if source.Kind != yaml.MappingNode {
			return nil, v.wrong("<< merges keys and values; give it an alias of some")
		}
		more, bad := source.entries()
		all, found = append(all, more...), append(found, bad...)
	}
	return all, found
}

// items lists a sequence. Anything else is a list of one.
func (v value) items() []value {
	if v.Kind != yaml.SequenceNode {
		return []value{v}
	}
	var items []value
	for _, n := range v.Content {
		if item := v.child(n, ""); !item.empty() {
			items = append(items, item)
		}
	}
	return items
}
