package agent

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"

	"gauntlet/internal/config"
	"gauntlet/internal/meter"
	"gauntlet/internal/sandbox"
	"gauntlet/internal/toolbox"
)

// openAIModel is the pinned Codex's own default.
const openAIModel = "gpt-6.1-sol"

// codex is the harness for Codex.
type codex struct {
	*Crew
	config.Agent
}

func (h codex) vendors() []meter.Vendor { return []meter.Vendor{meter.OpenAI(h.opts.Operator)} }

func (h codex) ready(ctx context.Context) (toolbox.Program, error) {
	if err := h.vendors()[0].Ready(); err != nil {
		return toolbox.Program{}, err
	}
	return h.opts.Tools.Codex(ctx)
}

// codexSettings apply to every role.
var codexSettings = []string{
	// The built-in provider tries WebSocket first. The meter retries requests; Codex only a stream that breaks.
	`model_provider="gauntlet"`,
	`model_providers.gauntlet={name="gauntlet",base_url="` + meterURL + `/v1",env_key="GAUNTLET_CALL_KEY",wire_api="responses",request_max_retries=0,stream_max_retries=2}`,
	"features.unbounded_connection_retries=false", "analytics.enabled=false", "check_for_update_on_startup=false",
	// Nothing from the repository.
	"project_doc_max_bytes=0", "skills.include_instructions=false", "features.hooks=false", "features.plugins=false", "features.apps=false",
	// No tool that a role does not need.
	`web_search="disabled"`, "agents.enabled=false", "features.multi_agent=false", "features.goals=false", "features.sleep_tool=false",
	"features.view_image=false", "features.image_generation=false", "tools.experimental_request_user_input.enabled=false",
	// Nothing that differs from one call to the next.
	"include_environment_context=false", "include_permissions_instructions=false", "include_collaboration_mode_instructions=false",
	// With this on and no tools, the system prompt is sent twice.
	"features.incremental_tools=false",
}

func (h codex) play(ctx context.Context, c *call) (string, error) {
	model := cmp.Or(h.Model, openAIModel)
	catalogue, err := h.catalogue(ctx, c, model)
	if err != nil {
		return "", err
	}
	models, err1 := c.put("models.json", catalogue)
	system, err2 := c.put("system.md", []byte(c.system()))
	schema, err3 := c.put("schema.json", c.shape.strict)
	if err := errors.Join(err1, err2, err3); err != nil {
		return "", err
	}
	settings := append(slices.Clone(codexSettings), "model_catalog_json="+models, "model_instructions_file="+system)
	if c.access == writes {
		// Codex's own sandbox cannot start inside ours.
		settings = append(settings, `sandbox_mode="danger-full-access"`)
	} else {
		settings = append(settings, `sandbox_mode="read-only"`, "features.shell_tool=false")
	}
	if h.Effort != "" {
		settings = append(settings, "model_reasoning_effort="+strconv.Quote(h.Effort))
	}
	argv := []string{
		c.entry(), "exec", "--json", "--ephemeral", "--ignore-user-config", "--ignore-rules", "--skip-git-repo-check",
		"--model=" + model, "--output-schema=" + schema,
	}
	for _, setting := range settings {
		argv = append(argv, "--config="+setting)
	}
	// Codex puts each picture's path, and so its ID, before it.
	prompt := []string{c.user()}
	for _, p := range c.pictures {
		argv, prompt = append(argv, "--image="+p.Path), append(prompt, p.caption())
	}
	env := map[string]string{"CODEX_HOME": stateDir, "GAUNTLET_CALL_KEY": c.meter.Key()}
	t, err := c.runCLI(ctx, append(argv, "--", "-"), env, []byte(paragraphs(prompt...)), func(event gjson.Result, t *transcript) {
		switch {
		case event.Get("type").String() == "turn.failed":
			t.failure = cmp.Or(event.Get("error.message").String(), "the turn failed")
		case event.Get("item.type").String() == "agent_message":
			t.answer = event.Get("item.text").String()
		}
	})
	return t.answer, err
}

// catalogue returns Codex's description of model, less the tools that no flag removes.
func (h codex) catalogue(ctx context.Context, c *call, model string) ([]byte, error) {
	bundled, err := h.bundledModels(ctx, c)
	if err != nil {
		return nil, err
	}
	find := func(slug string) gjson.Result {
		return gjson.GetBytes(bundled, "models.#(slug=="+strconv.Quote(slug)+")")
	}
	// A model that Codex does not know is described as the last one that spoke the plain responses API.
	var entry map[string]any
	if err := json.Unmarshal([]byte(cmp.Or(find(model).Raw, find("gpt-5.5").Raw)), &entry); err != nil {
		return nil, fmt.Errorf("reading Codex's list of models: %w", err)
	}
	entry["slug"], entry["tool_mode"], entry["multi_agent_version"] = model, nil, nil
	entry["experimental_supported_tools"], entry["supports_search_tool"] = []string{}, false
	if c.access != writes {
		entry["apply_patch_tool_type"] = nil
	}
	return json.Marshal(map[string]any{"models": []any{entry}})
}

func (h codex) bundledModels(ctx context.Context, c *call) ([]byte, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.codexModels != nil {
		return h.codexModels, nil
	}
	var out bytes.Buffer
	result, err := c.host.Run(ctx, sandbox.Spec{
		Argv: []string{c.entry(), "debug", "models", "--bundled"}, Stdout: &out,
		Mounts: []sandbox.Mount{{From: c.program.Dir, To: toolDir}},
	})
	if err != nil {
		return nil, err
	}
	if !result.OK() {
		return nil, fmt.Errorf("listing Codex's models: %s", result.Reason)
	}
	h.codexModels = out.Bytes()
	return h.codexModels, nil
}
