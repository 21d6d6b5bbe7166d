package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/tidwall/gjson"

	"gauntlet/internal/config"
	"gauntlet/internal/meter"
	"gauntlet/internal/toolbox"
)

// claude is the harness for Claude Code.
type claude struct {
	*Crew
	config.Agent
}

func (h claude) vendors() []meter.Vendor { return []meter.Vendor{meter.Anthropic(h.opts.Operator)} }

func (h claude) ready(ctx context.Context) (toolbox.Program, error) {
	if err := errors.Join(h.vendors()[0].Ready(), checkEffort(h.Effort, "low", "medium", "high", "xhigh", "max")); err != nil {
		return toolbox.Program{}, err
	}
	return h.opts.Tools.Claude(ctx)
}

// claudeTools are the flags that give each access its tools. --restricted confines reading to the tree.
// --bare drops a note on the machine and the date, but with it go Write, Glob and Grep.
var claudeTools = map[access][]string{
	writes: {"--tools=Bash,Read,Edit,Write", "--allowedTools=Bash,Read,Edit,Write"},
	reads:  {"--tools=Read,Glob,Grep", "--restricted"},
	blind:  {"--tools=", "--restricted", "--bare"},
}

func (h claude) play(ctx context.Context, c *call) (string, error) {
	system, err := c.put("system.md", []byte(c.system()))
	if err != nil {
		return "", err
	}
	argv := slices.Concat([]string{
		c.entry(), "--print", "--input-format=stream-json", "--output-format=stream-json", "--verbose", "--no-session-persistence",
		// Without the first of these, a repository's settings choose where requests go.
		"--setting-sources=", "--safe-mode", "--strict-mcp-config", "--disable-slash-commands",
		"--permission-mode=dontAsk", "--system-prompt-file=" + system, "--json-schema=" + string(c.shape.plain),
	}, claudeTools[c.access], flag("--model", h.Model), flag("--effort", h.Effort))
	env := map[string]string{
		"ANTHROPIC_BASE_URL": meterURL, "ANTHROPIC_API_KEY": c.meter.Key(), "CLAUDE_CONFIG_DIR": stateDir,
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
		// Otherwise "@path" in a prompt pulls that file in, and recent commit subjects are sent.
		"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1", "CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS": "1",
		// This would put a hash of the prompt ahead of the shared prefix.
		"CLAUDE_CODE_ATTRIBUTION_HEADER": "0",
		// A call ends with its answer, so nothing can wait for work in the background.
		"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
		// The meter retries requests; these are for a stream that breaks, and for a slip in the answer.
		"CLAUDE_CODE_MAX_RETRIES": "2", "MAX_STRUCTURED_OUTPUT_RETRIES": "2",
	}
	message, err := claudeMessage(c)
	if err != nil {
		return "", err
	}
	misshapen := false
	t, err := c.runCLI(ctx, argv, env, message, func(event gjson.Result, t *transcript) {
		switch event.Get("type").String() {
		case "assistant":
			t.answer = cmp.Or(event.Get(`message.content.#(name=="StructuredOutput").input`).Raw, t.answer)
		case "result":
			c.dollars = event.Get("total_cost_usd").Float()
			misshapen = event.Get("subtype").String() == "error_max_structured_output_retries"
			t.answer = cmp.Or(event.Get("structured_output").Raw, t.answer, event.Get("result").String())
			// The subtype says "success" even for an API error.
			if event.Get("is_error").Bool() {
				t.failure = cmp.Or(event.Get("result").String(), event.Get("errors.0").String(), event.Get("subtype").String())
			}
		}
	})
	if misshapen {
		return t.answer, nil // for Ask to judge
	}
	return t.answer, err
}

func claudeMessage(c *call) ([]byte, error) {
	type object = map[string]any
	content := []object{{"type": "text", "text": c.user()}}
	for _, p := range c.pictures {
		content = append(content, object{"type": "text", "text": p.caption()},
			object{"type": "image", "source": object{"type": "base64", "media_type": p.kind, "data": p.data}})
	}
	line, err := json.Marshal(object{"type": "user", "message": object{"role": "user", "content": content}})
	return append(line, '\n'), err
}
