package config

import (
	"cmp"
	"errors"
)

var (
	roles     = []string{"default", "lead", "builder", "critic", "visual", "judge", "smoother", "devil", "advocate", "mediator"}
	harnesses = []string{"claude", "codex", "pi", "command"}
)

func agents(into map[string]Agent) shape {
	written := map[string]value{}
	fields := make([]field, len(roles))
	for i, role := range roles {
		doc := "The " + role + " role. It takes what it leaves out from default."
		if role == "default" {
			doc = "Every role that is not listed."
		}
		fields[i] = field{role, shape{new(Agent).shape().schema, func(v value) problems { written[role] = v; return nil }}, doc}
	}
	listed := object(fields...)
	return shape{listed.schema, func(v value) problems {
		found := listed.read(v)
		for _, role := range roles { // Default comes first, wherever the file has it.
			if v, ok := written[role]; ok {
				var a Agent
				found = append(found, a.shape().then(func() error { return a.inherit(into["default"]) }).read(v)...)
				into[role] = a
			}
		}
		return found
	}}
}

func (a *Agent) shape() shape {
	harness := oneOf(&a.Harness, harnesses...)
	return object(
		field{"harness", harness, "The agent's program. command plugs in one of your own."},
		field{"model", text(&a.Model), "The model, as the harness names it."},
		field{"effort", text(&a.Effort), "How hard the model thinks, as the harness names it, such as low or high."},
		field{"command", text(&a.Command), "For harness: command. Reads one JSON request and prints one JSON answer."},
	).orJust(harness)
}

// inherit fills in from base. A model's name means nothing to another harness, so then nothing carries over.
func (a *Agent) inherit(base Agent) error {
	if a.Harness == "" && a.Command != "" {
		a.Harness = "command"
	}
	if a.Harness = cmp.Or(a.Harness, base.Harness); a.Harness == base.Harness {
		a.Model, a.Effort, a.Command = cmp.Or(a.Model, base.Model), cmp.Or(a.Effort, base.Effort), cmp.Or(a.Command, base.Command)
	}
	switch {
	case a.Harness == "command" && a.Command == "":
		return errors.New(`"harness: command" needs the program to run; add one, such as "command: ./agent.sh"`)
	case a.Harness != "command" && a.Command != "":
		return errors.New(`only "harness: command" runs a command; set that, or remove command`)
	}
	return nil
}
