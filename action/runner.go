package action

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"gauntlet/internal/report"
)

// A runner is everything that Gauntlet says to GitHub's runner, and hears from it.
// The methods are named as in sethvargo/go-githubactions, which could replace this file.
type runner struct {
	out    io.Writer
	getenv func(string) string
}

// GetInput returns an input of the action. The runner keeps a name's hyphens, which a shell may drop, so action.yml uses underscores.
func (r runner) GetInput(name string) string {
	name = "INPUT_" + strings.ToUpper(name)
	if value := strings.TrimSpace(r.getenv(strings.ReplaceAll(name, "-", "_"))); value != "" {
		return value
	}
	return strings.TrimSpace(r.getenv(name))
}

// AddMask hides a secret, and each line of it, in the rest of the job's log.
func (r runner) AddMask(secret string) {
	if secret != "" {
		r.command("add-mask", secret)
	}
}

// Errorf puts an error on the job's page.
func (r runner) Errorf(format string, args ...any) {
	r.command("error", report.Console(fmt.Sprintf(format, args...)))
}

var commandData = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")

func (r runner) command(name, data string) {
	fmt.Fprintf(r.out, "::%s::%s\n", name, commandData.Replace(data))
}

// SetOutput sets an output of the step. Its value is a word from the run's record, which any writer could have changed.
func (r runner) SetOutput(name, value string) error {
	return r.appendTo("GITHUB_OUTPUT", name+"="+strings.Join(strings.Fields(value), " "))
}

// AddStepSummary adds Markdown to the job's page.
func (r runner) AddStepSummary(markdown string) error {
	return r.appendTo("GITHUB_STEP_SUMMARY", markdown)
}

func (r runner) appendTo(variable, line string) error {
	path := r.getenv(variable)
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return fmt.Errorf("writing to %s: %w", variable, err)
	}
	_, err = fmt.Fprintln(file, line)
	return errors.Join(err, file.Close())
}

// Write puts whole lines in the job's log, where nothing in them can be a workflow command.
func (r runner) Write(lines []byte) (int, error) {
	_, err := io.WriteString(r.out, report.Console(string(lines)))
	return len(lines), err
}
