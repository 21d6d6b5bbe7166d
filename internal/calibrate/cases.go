package calibrate

import (
	_ "embed"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/txtar"

	"gauntlet/internal/run"
)

// The cases are model-written and model-labelled.
var (
	//go:embed cases/source.txtar
	sourceCases []byte
	//go:embed cases/visual.txtar
	visualCases []byte
	//go:embed cases/brief.md
	brief string
)

// A Case is one change whose right verdict is known.
type Case struct {
	Name string `json:"name"`
	// Role is the critic who should see it.
	Role run.Role `json:"role"`
	// Fault is what was planted, and empty for a sound change.
	Fault string `json:"fault,omitempty"`

	criterion     string
	before, after map[string][]byte
}

// Cases returns the bundled set.
func Cases() []Case {
	return slices.Concat(read(sourceCases, run.Critic), read(visualCases, run.Visual))
}

func read(archive []byte, role run.Role) []Case {
	criteria, tries := map[string]string{}, map[string]map[string][]byte{}
	for _, f := range txtar.Parse(archive).Files {
		path := strings.SplitN(f.Name, "/", 3)
		if len(path) == 2 {
			criteria[path[0]] = run.Normalise(string(f.Data))
			continue
		}
		name := path[0] + "/" + path[1]
		if tries[name] == nil {
			tries[name] = map[string][]byte{}
		}
		tries[name][path[2]] = f.Data
	}
	var cases []Case
	for _, name := range slices.Sorted(maps.Keys(tries)) {
		task, try, _ := strings.Cut(name, "/")
		if try == "before" {
			continue
		}
		c := Case{Name: name, Role: role, Fault: run.Normalise(string(tries[name]["fault"])), criterion: criteria[task], before: tries[task+"/before"]}
		c.after = maps.Clone(c.before)
		maps.Copy(c.after, tries[name])
		delete(c.after, "fault")
		cases = append(cases, c)
	}
	return cases
}
