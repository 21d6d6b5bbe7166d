package config

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v4"
)

// A shape reads one value of the file into a variable, and describes what it
// accepts. The loader and the JSON Schema are both made of shapes, so they cannot drift apart.
type shape struct {
	schema schema
	read   func(value) problems
}

type schema map[string]any

// Schema returns the JSON Schema of Path, for editors.
func Schema() ([]byte, error) {
	c := defaults()
	root := c.shape().with("$schema", "http://json-schema.org/draft-07/schema#").with("title", "Gauntlet configuration")
	data, err := json.MarshalIndent(root.schema, "", "  ")
	return append(data, '\n'), err
}

func (s shape) with(keyword string, v any) shape {
	s.schema = maps.Clone(s.schema)
	s.schema[keyword] = v
	return s
}

// then adds a rule about the value as a whole, applied once its parts are right.
func (s shape) then(rule func() error) shape {
	return shape{s.schema, func(v value) problems {
		if found := s.read(v); found != nil {
			return found
		}
		if err := rule(); err != nil {
			return v.wrong("%v", err)
		}
		return nil
	}}
}

// filled insists that those of keys that are there have a value.
func (s shape) filled(cure string, keys ...string) shape {
	return shape{s.schema, func(v value) problems {
		if found := s.read(v); found != nil {
			return found
		}
		if entries, _ := v.entries(); slices.ContainsFunc(entries, func(e entry) bool { return e.value.empty() && slices.Contains(keys, e.key.Value) }) {
			return v.wrong("%s", cure)
		}
		return nil
	}}
}

// orJust lets a plain value stand for a whole mapping, as "tests: npm test" does.
func (s shape) orJust(short shape) shape {
	return shape{schema{"anyOf": []schema{short.schema, s.schema}}, func(v value) problems {
		if v.Kind == yaml.ScalarNode {
			return short.read(v)
		}
		return s.read(v)
	}}
}

type field struct {
	key string
	shape
	doc string
}

// sparePrefix marks keys that are ignored, which gives anchors somewhere to live.
const sparePrefix = "x-"

// object is a mapping with known keys. One left blank keeps its default.
func object(fields ...field) shape {
	var keys []string
	properties := schema{}
	for _, f := range fields {
		keys, properties[f.key] = append(keys, f.key), f.with("description", f.doc).schema
	}
	described := schema{"type": "object", "properties": properties, "patternProperties": schema{"^" + sparePrefix: true}, "additionalProperties": false}
	return shape{described, func(v value) problems {
		if v.Kind != yaml.MappingNode {
			return v.wrong(`expected "key: value" pairs here; the keys are %s`, strings.Join(keys, ", "))
		}
		entries, found := v.entries()
		for _, e := range entries {
			switch i := slices.Index(keys, e.key.Value); {
			case strings.HasPrefix(e.key.Value, sparePrefix):
			case i < 0:
				found = append(found, e.key.wrong("unknown key %.60q; %s", e.key.Value, suggest(e.key.Value, keys))...)
			case !e.value.empty():
				found = append(found, fields[i].read(e.value)...)
			}
		}
		return found
	}}
}

// misplaced has the keys that people put one level too high.
var misplaced = map[string]string{
	"test": "gates", "tests": "gates", "lint": "gates", "tokens": "budget", "minutes": "budget", "default": "agents",
	"brand": "brief", "standards": "brief", "bans": "brief", "non_goals": "brief", "references": "brief",
	"static": "web", "start": "web", "port": "web", "login": "web", "routes": "web", "viewports": "web", "target_size": "web",
}

// suggest names the nearest of valid, and all of them if even that one is far off.
func suggest(word string, valid []string) string {
	word = strings.ToLower(fmt.Sprintf("%.60s", word))
	if parent, ok := misplaced[word]; ok && slices.Contains(valid, parent) {
		return "it belongs under " + parent
	}
	if strings.Trim(word, "0123456789") == "" {
		return "in { }, a comma ends a value, so write a number as 750000 or 750_000"
	}
	distance := func(s string) int { return levenshtein.ComputeDistance(word, s) }
	nearest := slices.MinFunc(valid, func(a, b string) int { return distance(a) - distance(b) })
	if distance(nearest) <= 2 {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return fmt.Sprintf("the nearest is %q, of %s", nearest, strings.Join(valid, ", "))
}

// list is a sequence of at most limit items, or one item on its own. An empty one keeps the default.
func list[T any](into *[]T, limit int, item func(*T) shape) shape {
	one := item(new(T)).schema
	return shape{schema{"anyOf": []schema{{"type": "array", "items": one, "maxItems": limit}, one}}, func(v value) (found problems) {
		items := v.items()
		if len(items) > limit {
			return v.wrong("there are %d, and the limit is %d; remove some", len(items), limit)
		}
		if len(items) > 0 {
			*into = make([]T, len(items))
		}
		for i, it := range items {
			found = append(found, item(&(*into)[i]).read(it)...)
		}
		return found
	}}
}

// named is a mapping whose keys the user chooses. Each entry is read, then handed to add.
func named[T any](limit int, example string, item func(*T) shape, add func(name string, item T) error) shape {
	return shape{schema{"type": "object", "additionalProperties": item(new(T)).schema, "maxProperties": limit}, func(v value) problems {
		if none := v.Kind == yaml.SequenceNode && len(v.Content) == 0; v.Kind != yaml.MappingNode && !none {
			return v.wrong("expected names with values, such as %s", example)
		}
		entries, found := v.entries()
		if len(entries) > limit {
			return v.wrong("there are %d, and the limit is %d; remove some", len(entries), limit)
		}
		for _, e := range entries {
			var it T
			if e.value.empty() {
				e.value.Node = &yaml.Node{Kind: yaml.ScalarNode, Line: e.key.Line} // Not the word "null".
			}
			found = append(found, item(&it).read(e.value)...)
			if err := add(strings.TrimSpace(e.key.Value), it); err != nil {
				found = append(found, e.key.wrong("%v", err)...)
			}
		}
		return found
	}}
}
