package debate

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gauntlet/internal/agent"
	"gauntlet/internal/run"
)

// The limits on what agents say. Text is cut to fit, since asking again would cost a call.
const (
	advocateWords = 300
	mediatorWords = 200
	lineWords     = 80
	// wordBytes bounds text that has no spaces to count.
	wordBytes = 20

	mostDecisions = 12
	mostOptions   = 8
	mostTasks     = 30
)

var word = regexp.MustCompile(`[^\s\pZ]+`)

// cut returns at most so many words of text, and marks the last if there were more.
func cut(text string, words int) string {
	text = strings.TrimSpace(text)
	end := min(len(text), words*wordBytes)
	if found := word.FindAllStringIndex(text[:end], words+1); len(found) > words {
		end = found[words-1][1]
	}
	if end == len(text) {
		return text
	}
	return strings.TrimSpace(strings.ToValidUTF8(text[:end], "")) + "…"
}

// brief is cut, on one line.
func brief(text string, words int) string { return run.Normalise(cut(text, words)) }

func filled(field, text string) error {
	if strings.TrimSpace(text) == "" {
		return fmt.Errorf("`%s` is empty", field)
	}
	return nil
}

// readVerdict returns the scorecard and the decisions of the mediator's last answer. Its errors are written for the agent.
func readVerdict(m agent.Mediation) (scorecard []run.Score, decisions []run.Decision, err error) {
	if len(m.Decisions) > mostDecisions {
		return nil, nil, fmt.Errorf("there are more than %d decisions", mostDecisions)
	}
	for _, dimension := range run.Dimensions {
		i := slices.IndexFunc(m.Scorecard, func(s agent.Mark) bool { return letters(s.Dimension) == letters(dimension) })
		switch {
		case i >= 0:
			scorecard = append(scorecard, run.Score{Dimension: dimension, Status: m.Scorecard[i].Status, Reason: brief(m.Scorecard[i].Reason, lineWords)})
		case len(m.Decisions) == 0 || len(m.Scorecard) == 0:
			// With no decisions, no person would see the gap before the idea passed.
			return nil, nil, fmt.Errorf("the scorecard has no row for `%s`", dimension)
		default:
			scorecard = append(scorecard, run.Score{Dimension: dimension, Status: run.Warn, Reason: "The mediator did not score this."})
		}
	}
	if len(m.Decisions) == 0 {
		m.Decisions = unasked(scorecard, m.Decisions != nil)
	}
	for i, point := range m.Decisions {
		d, err := readDecision(point)
		if err != nil {
			return nil, nil, fmt.Errorf("decision %d: %w", i+1, err)
		}
		d.Number = i + 1
		decisions = append(decisions, d)
	}
	return scorecard, decisions, nil
}

// unasked returns the questions that a mediator who asked none should have. One who gave
// an empty list has waived the warnings, but only a person can pass an idea that fails.
func unasked(scorecard []run.Score, waived bool) (points []agent.OpenPoint) {
	for _, s := range scorecard {
		if s.Status == run.Fail || s.Status == run.Warn && !waived {
			points = append(points, agent.OpenPoint{
				Question:    fmt.Sprintf("%s did not pass. How should the idea go ahead?", run.Spell(s.Dimension)),
				Options:     []string{"Make settling this the first task.", "Accept the risk, and go ahead as written."},
				Recommended: "a",
			})
		}
	}
	return points
}

var (
	lettered = regexp.MustCompile(`(?i)^\(?([a-z])[).:] +(\S.*)`)
	byLetter = regexp.MustCompile(`(?i)^(?:option )?\(?([a-z])(?:[).:,]|$| [-–—(])`)
)

func readDecision(point agent.OpenPoint) (run.Decision, error) {
	d := run.Decision{Question: brief(point.Question, lineWords)}
	if n := len(point.Options); n == 0 || n > mostOptions {
		return d, fmt.Errorf("it has %d options; give two to four", n)
	}
	for i, option := range point.Options {
		if err := filled("options", option); err != nil {
			return d, err
		}
		option = brief(option, lineWords)
		if m := lettered.FindStringSubmatch(option); m != nil && strings.EqualFold(m[1], run.Letter(i)) {
			option = m[2]
		}
		d.Options = append(d.Options, option)
	}
	i := recommended(point.Recommended, d.Options)
	if i < 0 || i >= len(d.Options) {
		return d, errors.New("`recommended` is not the letter of one of its options")
	}
	d.Recommended = run.Letter(i)
	return d, filled("question", d.Question)
}

// recommended returns the index of the option that v names by its text, its letter or its index.
func recommended(v any, options []string) int {
	name := brief(fmt.Sprint(v), lineWords)
	same := func(option string) bool {
		return strings.EqualFold(strings.TrimSuffix(option, "."), strings.TrimSuffix(name, "."))
	}
	if _, isText := v.(string); isText && slices.ContainsFunc(options, same) {
		return slices.IndexFunc(options, same)
	}
	if m := byLetter.FindStringSubmatch(name); m != nil {
		return int(strings.ToLower(m[1])[0]) - 'a'
	}
	i, err := strconv.Atoi(name)
	switch {
	case err != nil:
		return -1
	case i == len(options):
		return i - 1 // Only someone who counts from one would say so.
	}
	return i
}

// readTasks returns the lead's pieces as tasks: in the lead's order, but none before one that it needs.
func readTasks(plan agent.Plan) ([]run.Task, error) {
	if len(plan.Pieces) > mostTasks {
		return nil, fmt.Errorf("there are more than %d tasks", mostTasks)
	}
	var tasks []run.Task
	for left := slices.Clone(plan.Pieces); len(left) > 0; {
		i := slices.IndexFunc(left, func(p agent.PlannedPiece) bool {
			return !slices.ContainsFunc(left, func(other agent.PlannedPiece) bool { return slices.Contains(p.After, other.ID) })
		})
		if i < 0 {
			return nil, errors.New("the tasks' `after` lists go round in a circle")
		}
		p := left[i]
		t := run.Task{ID: run.Slug(p.ID), Title: brief(cmp.Or(p.Title, p.ID), lineWords), Deliverable: brief(p.Task, lineWords)}
		for _, c := range p.Criteria {
			if check := brief(c.Text, lineWords); check != "" {
				t.Checks = append(t.Checks, check)
			}
		}
		if t.Title == "" || len(t.Checks) == 0 {
			return nil, fmt.Errorf("the task %q needs a title, and a check under `criteria`", p.ID)
		}
		tasks, left = append(tasks, t), slices.Delete(left, i, i+1)
	}
	return tasks, filled("bar", plan.Bar)
}
