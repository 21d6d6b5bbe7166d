package config

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v4"
)

// The stated limits of a configuration.
const (
	maxConfigBytes = 128 << 10
	maxGates       = 30
	maxRoutes      = 100
	maxViewports   = 6
	maxServices    = 10
	maxSteps       = 50
	maxEntries     = 200 // of any other list or map
	maxProblems    = 10  // reported at once
)

// Parse reads the contents of Path. Its error has a line for each thing that is wrong, with the cure.
func Parse(data []byte) (Config, error) { return defaults().with(data) }

var notComment = regexp.MustCompile(`(?m)^\s*[^\s#]`)

// ParsePartial is Parse for work that builds nothing: the file may lack a build, or be empty.
func ParsePartial(data []byte) (Config, error) {
	c := defaults()
	if c.Build = "true"; !notComment.MatchString(Text(data)) {
		return c, nil
	}
	return c.with(data)
}

// with returns c with what data sets.
func (c Config) with(data []byte) (Config, error) {
	root, err := document(data)
	if err != nil {
		return Config{}, err
	}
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
	source := strings.ReplaceAll(Text(data), "\u00a0", " ") // Text copied from a web page has no-break spaces.
	if strings.HasPrefix(strings.TrimSpace(source), "```") {
		return nil, fmt.Errorf("%s is wrapped in a Markdown fence; remove the lines that start with ```", Path)
	}
	for decoder := yaml.NewDecoder(strings.NewReader(source)); ; {
		var doc yaml.Node
		if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("%s is not valid YAML: %s; indent with spaces, and put quotes around a value "+
				`that holds ": " or starts with one of * ! @ [ {`, Path, strings.TrimPrefix(err.Error(), "yaml: "))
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
	keepBangs(root, bangs(source))
	return root, nil
}

// bangs returns the line and column of every lone "!".
func bangs(source string) map[[2]int]bool {
	at := map[[2]int]bool{}
	for i, line := range strings.Split(source, "\n") {
		runes := []rune(line + " ")
		for j, r := range runes {
			if r == '!' && unicode.IsSpace(runes[j+1]) {
				at[[2]int{i + 1, j + 1}] = true
			}
		}
	}
	return at
}

// keepBangs marks the values that began with one. YAML drops it without a trace,
// which would turn the gate "! grep -r TODO src" into its opposite.
func keepBangs(n *yaml.Node, at map[[2]int]bool) {
	if n.Kind == yaml.ScalarNode && at[[2]int{n.Line, n.Column}] {
		n.Tag, n.Style = "!bang", n.Style|yaml.TaggedStyle
	}
	for _, child := range n.Content {
		keepBangs(child, at)
	}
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
