package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// The stated limits of a configuration.
const (
	maxConfigBytes = 128 << 10
	maxGates       = 30
	maxRoutes      = 30
	maxViewports   = 6
	maxServices    = 10
	maxSteps       = 50
	maxEntries     = 200 // of any other list or map
	maxProblems    = 10  // reported at once
)

// Parse reads the contents of Path. Its error has a line for each thing that is wrong, with the cure.
func Parse(data []byte) (Config, error) {
	root, err := document(data)
	if err != nil {
		return Config{}, err
	}
	c := defaults()
	if found := c.shape().read(value{Node: root}); len(found) > 0 {
		return Config{}, found
	}
	return c, nil
}

func defaults() Config {
	return Config{
		Dir: ".", Rounds: 3, Pieces: 3, Repairs: 1, Land: LandAuto,
		Budget: Budget{Tokens: 750_000, Minutes: 40},
		Agents: map[string]Agent{"default": {Harness: "claude"}},
	}
}

// document returns the one YAML document in data.
func document(data []byte) (*yaml.Node, error) {
	if len(data) > maxConfigBytes {
		return nil, fmt.Errorf("%s is larger than %d KB; move long commands into scripts", Path, maxConfigBytes>>10)
	}
	var root *yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(Text(data))); ; {
		var doc yaml.Node
		if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("%s is not valid YAML: %w; indent with spaces, and put quotes around a value "+
				`that holds ": " or starts with one of * ! @ [ {`, Path, err)
		}
		switch v := (value{Node: doc.Content[0]}); {
		case v.empty():
		case root != nil:
			return nil, v.wrong("a second YAML document starts here; remove the --- above it")
		default:
			root = v.Node
		}
	}
	if root == nil {
		return nil, fmt.Errorf("%s is empty; it needs a build command and a brief, which `gauntlet init` can write", Path)
	}
	if room := 4 * maxConfigBytes; !fits(root, &room, 0) {
		return nil, fmt.Errorf("%s is nested too deeply, or its aliases expand too far; write the values out", Path)
	}
	return root, nil
}

// fits reports whether n, with its aliases expanded, is small and shallow enough to read.
func fits(n *yaml.Node, room *int, depth int) bool {
	if *room -= 1 + len(n.Value); *room < 0 || depth > 32 {
		return false
	}
	if n.Kind == yaml.AliasNode {
		return fits(n.Alias, room, depth+1)
	}
	return !slices.ContainsFunc(n.Content, func(child *yaml.Node) bool { return !fits(child, room, depth+1) })
}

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
