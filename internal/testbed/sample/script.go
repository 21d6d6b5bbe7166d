package sample

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"gauntlet/internal/agent"
	"gauntlet/internal/config"
	"gauntlet/internal/run"
	"gauntlet/internal/testbed/model"
)

// Script plays the story's agents, through whichever real CLI asks.
//
// In round 1 the route is fixed, though a critic's claim about a badge is
// discarded; the reduced-motion builder's "already satisfied" is overturned;
// and the touch-target fix is rejected for clipping. Round 2 fixes both and wins.
func Script(r model.Request) []model.Step {
	if r.Role == run.Judge {
		return []model.Step{model.Answer(agent.Preference{Winner: "tie"})} // a script cannot see
	}
	if strings.Contains(r.Prompt, "<idea>") {
		return []model.Step{model.Answer(debateScript(r))}
	}
	s, written := story()[cue(r.Role, r.Round, r.Piece)]
	if !written {
		return []model.Step{model.Say("The story has no scene for " + cue(r.Role, r.Round, r.Piece) + ".")}
	}
	var steps []model.Step
	for _, path := range slices.Sorted(maps.Keys(s.Files)) {
		if Changes()[path] != "" {
			steps = append(steps, model.Read(path))
		}
		steps = append(steps, model.Write(path, s.Files[path]))
	}
	if critique, is := s.Answer.(agent.Critique); is {
		for _, c := range Asked(r.Prompt) {
			said := evidence[s.Status]
			if said[c.Text] == "" {
				c.Text = ""
			}
			critique.Criteria = append(critique.Criteria, agent.Assessment{ID: c.ID, Status: s.Status, Evidence: said[c.Text]})
		}
		s.Answer = critique
	}
	return append(steps, model.Answer(s.Answer))
}

var (
	askedSection = regexp.MustCompile(`(?ms)^<(?:criteria|open_findings)>$.*?^</`)
	askedItem    = regexp.MustCompile(`(?m)^- (\S+) \(.*?\): (.*)$`)
)

// Asked returns the criteria and open findings that a critic's prompt lists.
func Asked(prompt string) (asked []agent.Criterion) {
	for _, section := range askedSection.FindAllString(prompt, -1) {
		for _, m := range askedItem.FindAllStringSubmatch(section, -1) {
			asked = append(asked, agent.Criterion{ID: m[1], Text: m[2]})
		}
	}
	return asked
}

// player is Script as a Node program.
const player = `
const fs = require("node:fs");
const { scenes, evidence } = JSON.parse(process.argv[1]);
const { role, round, piece, criteria } = JSON.parse(fs.readFileSync(0, "utf8"));
const { files, answer, status } = role === "judge" ? { answer: { winner: "tie" } } : scenes[[role, round, piece].join("/")];
for (const [path, text] of Object.entries(files ?? {})) fs.writeFileSync(path, text);
if (status) answer.criteria = (criteria ?? []).map(({ id, text }) => ({ id, status, evidence: evidence[status][text] ?? evidence[status][""] }));
console.log(JSON.stringify(answer));`

// CommandBase is Base with the story's agents written into the config as
// "harness: command". It needs no model server and no agent CLI.
func CommandBase() map[string]string {
	quote := func(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }
	// The whole program is in the command, since a visual critic can see no file of the repository.
	command := "node -e " + quote(player) + " " + quote(encode(map[string]any{"scenes": story(), "evidence": evidence}))
	files := Base()
	files[config.Path] += fmt.Sprintf("agents:\n  default:\n    harness: command\n    command: %s\n", encode(command))
	return files
}

func encode(v any) string {
	data, err := json.Marshal(v)
	if err != nil {
		panic(fmt.Sprintf("the story holds only plain values: %v", err))
	}
	return string(data)
}
