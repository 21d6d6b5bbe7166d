package agent

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/invopop/jsonschema"
	validator "github.com/santhosh-tekuri/jsonschema/v6"
)

// mostAnswer is the most bytes in an answer.
const mostAnswer = 1 << 20

// A shape is the JSON Schema of an answer.
type shape struct {
	schema *jsonschema.Schema
	// plain is the schema as JSON. strict is the same in the subset that OpenAI's structured outputs accept.
	plain, strict json.RawMessage
	validator     *validator.Schema
}

func shapeOf[T any]() (*shape, error) {
	reflected := func() *jsonschema.Schema {
		schema := (&jsonschema.Reflector{Anonymous: true, DoNotReference: true, AllowAdditionalProperties: true}).Reflect(new(T))
		schema.Version = ""
		return schema
	}
	s := &shape{schema: reflected()}
	var err error
	if s.plain, err = json.Marshal(s.schema); err != nil {
		return nil, err
	}
	if s.strict, err = json.Marshal(stricten(reflected())); err != nil {
		return nil, err
	}
	document, err := validator.UnmarshalJSON(bytes.NewReader(s.plain))
	if err != nil {
		return nil, err
	}
	compiler := validator.NewCompiler()
	if err := compiler.AddResource("urn:answer", document); err != nil {
		return nil, err
	}
	s.validator, err = compiler.Compile("urn:answer")
	return s, err
}

// stricten gives every value a type, closes every object, and turns optional fields into ones that may be null.
func stricten(s *jsonschema.Schema) *jsonschema.Schema {
	switch s.Type {
	case "":
		number := &jsonschema.Schema{Type: "number"}
		return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{{Type: "array", Items: number}, number, {Type: "string"}}}
	case "array":
		s.Items = stricten(s.Items)
	case "object":
		var names []string
		for field := s.Properties.Oldest(); field != nil; field = field.Next() {
			names, field.Value = append(names, field.Key), stricten(field.Value)
			if !slices.Contains(s.Required, field.Key) {
				field.Value = &jsonschema.Schema{AnyOf: []*jsonschema.Schema{field.Value, {Type: "null"}}}
			}
		}
		s.Required, s.AdditionalProperties = names, jsonschema.FalseSchema
	}
	return s
}

var fenced = regexp.MustCompile("(?is)^```(?:json)?(.*)```$")

// decode checks text against the schema and stores it in answer. Its errors are written for the agent.
func (s *shape) decode(text string, answer any) error {
	if len(text) > mostAnswer {
		return fmt.Errorf("the answer is longer than %d MiB", mostAnswer>>20)
	}
	if text = strings.TrimSpace(strings.TrimPrefix(text, "\uFEFF")); text == "" {
		return errors.New("there was no answer")
	}
	value, err := validator.UnmarshalJSON(strings.NewReader(fenced.ReplaceAllString(text, "$1")))
	if err != nil {
		return fmt.Errorf("the answer is not one JSON object: %w", err)
	}
	prune(value, s.schema)
	if err := s.validator.Validate(value); err != nil {
		// The first line only names the schema.
		_, faults, _ := strings.Cut(err.Error(), "\n")
		return fmt.Errorf("the answer does not fit its schema: %.1000s", strings.TrimPrefix(strings.ReplaceAll(faults, "\n- ", "; "), "- "))
	}
	pruned, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return json.Unmarshal(pruned, answer)
}

// prune drops null fields, and unknown ones: Go would take "Verdict" for "verdict", unchecked.
func prune(value any, s *jsonschema.Schema) {
	switch value := value.(type) {
	case []any:
		if s.Items != nil {
			for _, item := range value {
				prune(item, s.Items)
			}
		}
	case map[string]any:
		if s.Properties == nil {
			return
		}
		for name, member := range value {
			if field, known := s.Properties.Get(name); known && member != nil {
				prune(member, field)
			} else {
				delete(value, name)
			}
		}
	}
}
