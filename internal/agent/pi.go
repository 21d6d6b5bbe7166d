package agent

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"os/exec"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"gauntlet/internal/config"
	"gauntlet/internal/meter"
	"gauntlet/internal/toolbox"
)

// anthropicModel is pi's model when none is configured.
const anthropicModel = "claude-opus-5-5"

//go:embed pi.js
var piExtension []byte

// pi is the harness for pi, which speaks to either vendor or to a local server.
type pi struct {
	*Crew
	config.Agent
	provider string // anthropic, openai or local
}

// newPi takes the provider from the model's prefix, or else from how its name starts.
func newPi(c *Crew, agent config.Agent) pi {
	op := c.opts.Operator
	if agent.Model == "" && op.AnthropicKey == "" && op.OpenAIKey != "" {
		agent.Model = openAIModel
	}
	agent.Model = cmp.Or(agent.Model, anthropicModel)
	switch provider, model, _ := strings.Cut(agent.Model, "/"); {
	case model != "" && slices.Contains([]string{"anthropic", "openai", "local"}, provider):
		agent.Model = model
		return pi{c, agent, provider}
	case strings.HasPrefix(agent.Model, "claude-"):
		return pi{c, agent, "anthropic"}
	case strings.HasPrefix(agent.Model, "gpt-"):
		return pi{c, agent, "openai"}
	}
	return pi{c, agent, "local"}
}

func (h pi) vendors() []meter.Vendor {
	if h.provider == "anthropic" {
		return []meter.Vendor{meter.Anthropic(h.opts.Operator)}
	}
	return []meter.Vendor{meter.OpenAI(h.opts.Operator)}
}

func (h pi) ready(ctx context.Context) (toolbox.Program, error) {
	if err := errors.Join(h.vendors()[0].Ready(), checkEffort(h.Effort, "off", "minimal", "low", "medium", "high", "xhigh", "max")); err != nil {
		return toolbox.Program{}, err
	}
	return h.opts.Tools.Pi(ctx)
}

func piTools(a access) []string {
	switch a {
	case writes:
		return []string{"answer", "bash", "read", "edit", "write"}
	case reads:
		// pi's grep needs ripgrep, which it would otherwise try to download.
		if _, err := exec.LookPath("rg"); err == nil {
			return []string{"answer", "read", "ls", "grep"}
		}
		return []string{"answer", "read", "ls"}
	}
	return []string{"answer"}
}

// models returns pi's models.json. For a vendor it changes only the address, so pi's own prices and limits stand.
func (h pi) models(key string) map[string]any {
	provider := map[string]any{"baseUrl": meterURL + "/v1", "apiKey": key}
	switch h.provider {
	case "anthropic":
		// With tool changes on, pi offers a placeholder that is on no role's list.
		provider["baseUrl"], provider["compat"] = meterURL, map[string]bool{"supportsMidConvoToolChanges": false}
	case "local":
		provider["api"] = "openai-completions"
		provider["models"] = []any{map[string]any{"id": h.Model, "input": []string{"text", "image"}, "reasoning": h.Effort != ""}}
	}
	return map[string]any{"providers": map[string]any{h.provider: provider}}
}

func (h pi) play(ctx context.Context, c *call) (string, error) {
	var captions, pictures []string
	for _, p := range c.pictures {
		captions, pictures = append(captions, p.caption()), append(pictures, "@"+p.Path)
	}
	putJSON := func(name string, value any) error {
		text, err := json.Marshal(value)
		if err == nil {
			_, err = c.put(name, text)
		}
		return err
	}
	extension, err := c.put("pi.js", piExtension)
	if err := errors.Join(err,
		putJSON("task.json", map[string]any{
			"system": c.system(), "prompt": c.user(), "schema": c.shape.plain, "captions": captions, "patience": h.patience.Seconds(),
		}),
		putJSON("models.json", h.models(c.meter.Key())),
		putJSON("settings.json", map[string]any{"cacheWarming": "off", "retry": map[string]int{"maxRetries": 2}}),
	); err != nil {
		return "", err
	}
	argv := slices.Concat([]string{
		"/bin/sh", "-c", "cp " + callDir + "/models.json " + callDir + "/settings.json " + stateDir + ` && exec node "$0" "$@"`,
		c.entry(), "--print", "--mode", "json", "--no-session", "--offline", "--provider", h.provider, "--model", h.Model,
		// Without the first of these, a repository's settings run commands.
		"--no-approve", "--no-extensions", "--no-skills", "--no-prompt-templates", "--no-themes", "--no-context-files",
		"--extension", extension, "--tools", strings.Join(piTools(c.access), ","),
	}, pictures)
	if h.Effort != "" {
		argv = append(argv, "--thinking", h.Effort)
	}
	env := map[string]string{"PI_CODING_AGENT_DIR": stateDir, "PI_TELEMETRY": "0", "PI_SKIP_VERSION_CHECK": "1"}
	answered := false
	t, err := c.runCLI(ctx, argv, env, []byte(c.user()), func(event gjson.Result, t *transcript) {
		message := event.Get("message")
		if event.Get("type").String() != "message_end" || message.Get("role").String() != "assistant" {
			return
		}
		c.dollars += message.Get("usage.cost.total").Float()
		// pi exits 0 after an API error. A later message means that its retry worked.
		if t.failure = ""; message.Get("stopReason").String() == "error" {
			t.failure = cmp.Or(message.Get("errorMessage").String(), "the model's API failed")
		}
		if offered := message.Get(`content.#(name=="answer").arguments`); offered.Exists() {
			t.answer, answered = offered.Raw, true
		} else if !answered {
			t.answer = message.Get(`content.#(type=="text").text`).String()
		}
	})
	return t.answer, err
}
