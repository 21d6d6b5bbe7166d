package loop

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gauntlet/internal/agent"
	"gauntlet/internal/fence"
	"gauntlet/internal/run"
)

// planCheck returns the check that a plan must pass before anyone is paid to build it.
func (r *rules) planCheck() func(agent.Plan) error {
	advised := false
	return func(plan agent.Plan) error {
		_, err := r.order(plan)
		if advised {
			// A lead that insists on a criterion that nothing can observe gets it, and it stays unverified.
			return err
		}
		advised = true
		for _, p := range plan.Pieces {
			for _, c := range p.Criteria {
				if r.Web == nil && (c.Method == run.ByBrowser || c.Method == run.ByScreenshot) {
					err = errors.Join(err, fmt.Errorf("this project has no screens, so the method %s cannot observe “%s”", c.Method, c.Text))
				} else if r.criterion(c).Method != c.Method {
					err = errors.Join(err, fmt.Errorf("there is no %s gate called “%s”", c.Method, c.Gate))
				}
			}
		}
		return err
	}
}

// order returns the plan's pieces, tidied and each after those it waits for, or everything that is wrong with it.
func (r *rules) order(plan agent.Plan) ([]agent.PlannedPiece, error) {
	var problems []error
	wrong := func(format string, args ...any) { problems = append(problems, fmt.Errorf(format, args...)) }
	if strings.TrimSpace(plan.Bar) == "" {
		wrong("the bar is empty")
	}
	if len(plan.Pieces) > r.Pieces {
		return nil, fmt.Errorf("there are %d pieces, and the most in a round is %d", len(plan.Pieces), r.Pieces)
	}
	for _, w := range plan.Withdraw {
		if strings.TrimSpace(w.Why) == "" {
			wrong("%s is withdrawn with no reason", w.ID)
		}
	}
	var waiting []agent.PlannedPiece
	for _, p := range plan.Pieces {
		p, err := tidyPiece(p)
		if err != nil {
			wrong("piece “%s”: %w", p.ID, err)
		}
		if slices.ContainsFunc(waiting, func(o agent.PlannedPiece) bool { return o.ID == p.ID }) {
			wrong("two pieces have the id “%s”", p.ID)
		}
		waiting = append(waiting, p)
	}

	var ordered []agent.PlannedPiece
	before := map[string][]string{} // for each ordered piece, all that come before it
	for len(waiting) > 0 {
		i := slices.IndexFunc(waiting, func(p agent.PlannedPiece) bool {
			return !slices.ContainsFunc(p.After, func(id string) bool { return before[id] == nil })
		})
		if i < 0 {
			wrong("piece “%s” comes after a piece that does not exist or that waits for it", waiting[0].ID)
			break
		}
		p := waiting[i]
		all := []string{}
		for _, id := range p.After {
			all = append(append(all, before[id]...), id)
		}
		slices.Sort(all)
		p.After = slices.Compact(all)
		for _, o := range ordered {
			if shared, ok := fence.Overlap(o.Paths, p.Paths, r.files); ok && !slices.Contains(p.After, o.ID) {
				wrong("pieces “%s” and “%s” overlap at %s: make them one piece, or order them with after", o.ID, p.ID, shared)
			}
		}
		before[p.ID], ordered, waiting = p.After, append(ordered, p), slices.Delete(waiting, i, i+1)
	}
	return ordered, errors.Join(problems...)
}

// maxCriteria is the most for one piece.
const maxCriteria = 20

func tidyPiece(p agent.PlannedPiece) (agent.PlannedPiece, error) {
	p.ID = pieceID(p.ID)
	p.Title = fmt.Sprintf("%.200s", cmp.Or(run.Normalise(p.Title), p.ID))
	p.After, p.Paths = slices.Clone(p.After), slices.Clone(p.Paths)
	for i, id := range p.After {
		p.After[i] = pieceID(id)
	}
	var problems []error
	for i, glob := range p.Paths {
		var err error
		p.Paths[i], err = fence.CleanGlob(glob)
		problems = append(problems, err)
	}
	blank := func(c agent.PlannedCriterion) bool { return strings.TrimSpace(c.Text) == "" }
	switch {
	case p.ID == "":
		problems = append(problems, errors.New("its id needs a letter or a digit"))
	case len(p.Paths) == 0:
		problems = append(problems, errors.New("it owns no paths"))
	case len(p.Criteria) == 0 || len(p.Criteria) > maxCriteria || slices.ContainsFunc(p.Criteria, blank):
		problems = append(problems, fmt.Errorf("it needs 1 to %d criteria, each with its text", maxCriteria))
	}
	return p, errors.Join(problems...)
}

// pieceID makes a lead's id safe for a branch's name, and keeps it apart from the smoother's.
func pieceID(id string) string {
	if id = run.Slug(id); id == smoothing {
		return id + "-piece"
	}
	return id
}

// criterion keeps of a planned criterion only the gate, route and reference that exist.
func (r *rules) criterion(c agent.PlannedCriterion) run.Criterion {
	known := func(name string, names []string) string {
		if slices.Contains(names, name) {
			return name
		}
		return ""
	}
	criterion := run.Criterion{Text: run.Normalise(c.Text), Method: c.Method, Route: known(c.Route, r.routes())}
	switch c.Method {
	case run.ByCommand:
		criterion.Gate, criterion.Route = known(c.Gate, r.commandGates()), ""
	case run.ByBrowser:
		criterion.Gate = known(c.Gate, run.BrowserGates)
	case run.ByScreenshot:
		criterion.Reference = known(c.Reference, r.references())
	}
	if c.Method.Measured() && c.Gate != "" && criterion.Gate == "" {
		criterion.Method = run.BySource // No gate can settle it, so a critic must.
	}
	return criterion
}

func (r *rules) routes() []string {
	if r.Web == nil {
		return nil
	}
	var paths []string
	for _, route := range r.Web.Routes {
		paths = append(paths, route.Path)
	}
	return paths
}

func (r *rules) references() []string {
	var paths []string
	for _, ref := range r.brief.References {
		paths = append(paths, ref.Path)
	}
	return paths
}
