package meter

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// vendorSide lists the fields by which a request has the vendor act for it: out
// of reach of the sandbox's network rules, or out of sight of the meter.
var vendorSide = []string{"mcp_servers", "container", "web_search_options", "background", "prompt"}

// inspect refuses a request that offers the model more than the terms allow.
func (t Terms) inspect(body []byte) error {
	request := gjson.ParseBytes(body)
	if !json.Valid(body) || !request.IsObject() {
		return errors.New("the request is not a JSON object")
	}
	var tools []gjson.Result
	// Every field is visited, because parsers disagree on which of two with one name counts.
	for key, value := range request.ForEach {
		switch field := key.String(); {
		case field == "tools" || field == "functions":
			tools = append(tools, value.Array()...)
		case field == "input" && value.IsArray():
			// Codex lists its tools in the conversation, in an item of type additional_tools.
			for _, item := range value.Array() {
				tools = append(tools, item.Get("tools").Array()...)
			}
		case field == "messages":
			// Anthropic takes tools in the conversation too.
			for _, message := range value.Array() {
				tools = append(tools, message.Get(`content.#(type=="tool_addition")#.tool.definition`).Array()...)
			}
		case slices.Contains(vendorSide, field) && !slices.Contains([]string{"null", "false", "[]"}, value.Raw):
			return fmt.Errorf("the %s's request was refused: %q makes the vendor act outside the sandbox", t.Role, field)
		}
	}
	for _, tool := range tools {
		members := []gjson.Result{tool}
		if tool.Get("type").String() == "namespace" {
			members = tool.Get("tools").Array()
		}
		for _, member := range members {
			if err := t.inspectTool(member); err != nil {
				return fmt.Errorf("the %s's request was refused: %w", t.Role, err)
			}
		}
	}
	return nil
}

func (t Terms) inspectTool(tool gjson.Result) error {
	kind := tool.Get("type").String()
	if kind != "" && kind != "function" && kind != "custom" {
		return fmt.Errorf("it offers the vendor's own tool %.60q", kind)
	}
	// Chat completions nest the name under the kind.
	if name := cmp.Or(tool.Get("function.name").String(), tool.Get("custom.name").String(), tool.Get("name").String()); !t.Allows(name) {
		return fmt.Errorf("it offers the tool %.60q, which that role may not have", name)
	}
	return nil
}

// amend makes the only changes that the meter makes to a request.
func (t Terms) amend(route string, body []byte) (_ []byte, err error) {
	// Agents use a new key for each conversation, which keeps them from sharing a cache.
	if t.Prefix != "" && gjson.GetBytes(body, "prompt_cache_key").Exists() {
		if body, err = sjson.SetBytes(body, "prompt_cache_key", t.Prefix); err != nil {
			return nil, err
		}
	}
	// A stream of chat completions reports no usage unless asked.
	if route == chatRoute && gjson.GetBytes(body, "stream").Bool() {
		return sjson.SetBytes(body, "stream_options.include_usage", true)
	}
	return body, nil
}
