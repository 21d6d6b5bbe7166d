// Package starter writes a repository's first files: a configuration, a
// workflow and, if it has no standards of its own, the draft of a brief.
//
// It does no I/O, so a refusal on a pull request can show what `gauntlet init`
// would write. The commands it chooses suit the sandbox: whatever must be
// downloaded is downloaded by setup, and only the home and the tree carry over.
package starter

import (
	"embed"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"text/template"
)

// Where the files go, besides config.Path.
const (
	WorkflowPath  = ".github/workflows/gauntlet.yml"
	DraftPath     = ".github/gauntlet-brief.md"
	IssueFormPath = ".github/ISSUE_TEMPLATE/gauntlet-idea.yml"
)

// NoAction stands in a workflow until someone says which repository holds the Action.
const NoAction = "OWNER/REPO"

//go:embed templates
var templateFiles embed.FS

// Workflows use braces of their own.
var templates = template.Must(template.New("").Delims("[%", "%]").
	Funcs(template.FuncMap{"yaml": scalar, "list": flowList}).ParseFS(templateFiles, "templates/*"))

func render(name string, data any) string {
	var text strings.Builder
	if err := templates.ExecuteTemplate(&text, name, data); err != nil {
		panic(err) // The templates and their data are both ours.
	}
	return text.String()
}

// Config returns the configuration for a tree, given its paths and a way to read one.
func Config(files []string, read func(path string) ([]byte, error)) string {
	return Recognise(files, read).Config()
}

// Config returns p's configuration. If no build was recognised, it is left blank for a person.
func (p *Project) Config() string { return render("config.yml", p) }

// Draft returns a brief to fill in. It has only headings and comments, so until then it is no brief.
func Draft() string { return render("brief.md", nil) }

// IssueForm returns the form that asks for the ten fields of an idea to debate.
func IssueForm() string { return render("idea.yml", nil) }

var actionPattern = regexp.MustCompile(`^(?:https://[^/]+/)?([\w-]+/[\w.-]+?)(?:\.git)?/?(?:@([\w][\w./+-]*))?$`)

// Workflow returns p's workflow. Action is OWNER/REPO, with @REF if that is not main.
func (p *Project) Workflow(action string) (string, error) {
	m := actionPattern.FindStringSubmatch(strings.TrimSpace(action))
	if m == nil {
		return "", fmt.Errorf("%q does not name an action; write OWNER/REPO or OWNER/REPO@REF", action)
	}
	if m[2] == "" {
		m[2] = "main"
	}
	return render("workflow.yml", map[string]any{"Uses": m[1] + "@" + m[2], "Unset": m[1] == NoAction, "Steps": p.steps}), nil
}

var (
	plainScalar = regexp.MustCompile(`^[A-Za-z./][\w ./&~=@+-]*[\w./]$|^[./]$`)
	yamlWord    = regexp.MustCompile(`(?i)^(true|false|null|yes|no|on|off|\.inf|\.nan|\.[0-9].*)$`)
)

// scalar quotes s unless YAML would read it as it stands.
func scalar(s string) string {
	if plainScalar.MatchString(s) && !yamlWord.MatchString(s) {
		return s
	}
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s) // A string always encodes.
	return strings.TrimSpace(quoted.String())
}

func flowList(items []string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = scalar(item)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}
