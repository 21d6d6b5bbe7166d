package agent

import (
	"embed"
	"fmt"
	"strings"

	"gauntlet/internal/config"
	"gauntlet/internal/run"
)

//go:embed prompts/*.md
var prompts embed.FS

// Instructions returns the prompt file called name, which for most is a role.
func Instructions[Name ~string](name Name) string {
	text, err := prompts.ReadFile("prompts/" + string(name) + ".md")
	if err != nil {
		panic(fmt.Sprintf("no prompt is called %s", name))
	}
	return string(text)
}

// A Prompt lays evidence out in tagged sections. The zero value is empty.
type Prompt struct{ text strings.Builder }

// Add appends a section, unless text is blank. Nothing in text can close the section.
func (p *Prompt) Add(tag, text string) {
	if strings.TrimSpace(text) == "" {
		return
	}
	text = strings.ReplaceAll(strings.Trim(text, "\n"), "</"+tag, "<\\/"+tag)
	fmt.Fprintf(&p.text, "<%s>\n%s\n</%s>\n\n", tag, strings.ToValidUTF8(text, "�"), tag)
}

// List appends a section with one item to a line.
func (p *Prompt) List(tag string, items []string) {
	if len(items) > 0 {
		p.Add(tag, "- "+strings.Join(items, "\n- "))
	}
}

func (p *Prompt) String() string { return p.text.String() }

// Brief sets the brief out in its fixed order. It is the same for every role, and so the part that vendors cache.
func Brief(b config.Written) string {
	var p Prompt
	for _, s := range b.Sections {
		p.Add(s.Kind, s.Path+"\n\n"+s.Text)
	}
	return "The project's brief, in order of authority:\n\n" + p.String()
}

// Describe puts a finding on one line, with its place.
func Describe(f run.Finding) string {
	text := fmt.Sprintf("%s (%s): %s", f.ID, f.Priority, run.Normalise(f.Text))
	switch {
	case f.Basis == run.BasisGate:
		return text
	case f.Path != "":
		return fmt.Sprintf("%s [%s:%d `%s`]", text, f.Path, f.Line, run.Normalise(f.Quote))
	}
	return fmt.Sprintf("%s [%s at %s]", text, f.View.Route, f.View.Viewport)
}

// DescribeCriteria puts each criterion on one line.
func DescribeCriteria(criteria []run.Criterion) []string {
	var lines []string
	for _, c := range criteria {
		how := strings.Join(strings.Fields(fmt.Sprint(c.Method, " ", c.Gate, " ", c.Route)), " ")
		lines = append(lines, fmt.Sprintf("%s (%s): %s", c.ID, how, run.Normalise(c.Text)))
	}
	return lines
}

// Listed returns criteria and findings as a request lists them: an open finding is a criterion under its own ID.
func Listed(criteria []run.Criterion, findings []run.Finding) []Criterion {
	var listed []Criterion
	for _, c := range criteria {
		listed = append(listed, Criterion{ID: c.ID, Text: c.Text, Method: c.Method})
	}
	for _, f := range findings {
		listed = append(listed, Criterion{ID: f.ID, Text: f.Text, Method: f.Method()})
	}
	return listed
}
