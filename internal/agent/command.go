package agent

import (
	"context"
	"encoding/json"
	"strings"

	"gauntlet/internal/config"
	"gauntlet/internal/meter"
	"gauntlet/internal/run"
	"gauntlet/internal/sandbox"
	"gauntlet/internal/toolbox"
)

// command is the harness that is any program: one JSON request in, one JSON answer out.
type command struct {
	*Crew
	config.Agent
}

type request struct {
	Role     run.Role        `json:"role"`
	Round    int             `json:"round"`
	Piece    string          `json:"piece"`
	Prompt   string          `json:"prompt"`
	Schema   json.RawMessage `json:"schema"`
	Criteria []Criterion     `json:"criteria"`
	Images   []picture       `json:"images"`
}

// ready asks for no key, since a command need not use a model.
func (h command) ready(context.Context) (toolbox.Program, error) { return toolbox.Program{}, nil }

func (h command) vendors() []meter.Vendor {
	return []meter.Vendor{meter.Anthropic(h.opts.Operator), meter.OpenAI(h.opts.Operator)}
}

func (h command) play(ctx context.Context, c *call) (string, error) {
	var input strings.Builder
	encoder := json.NewEncoder(&input)
	encoder.SetEscapeHTML(false) // so that a shell script can search it
	if err := encoder.Encode(request{
		Role: c.Role, Round: c.Round, Piece: c.Piece, Prompt: paragraphs(c.Instructions, c.Context, c.Prompt),
		Schema: c.shape.plain, Criteria: append([]Criterion{}, c.Criteria...), Images: c.pictures,
	}); err != nil {
		return "", err
	}
	env := map[string]string{
		"ANTHROPIC_BASE_URL": meterURL, "ANTHROPIC_API_KEY": c.meter.Key(),
		"OPENAI_BASE_URL": meterURL + "/v1", "OPENAI_API_KEY": c.meter.Key(),
	}
	// One byte over is enough to show that the answer is too long.
	answer := head{room: mostAnswer + 1}
	err := c.run(ctx, sandbox.Shell(h.Command), env, []byte(input.String()), &answer)
	return string(answer.kept), err
}
