package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/charmbracelet/colorprofile"
	"github.com/spf13/cobra"

	"gauntlet/internal/run"
)

// An Env is everything a command knows of the process that runs it.
type Env struct {
	In       io.Reader
	Out, Err io.Writer
	Environ  []string
	// Dir is the working folder; empty is the process's own.
	Dir     string
	Version string
	// JSON is set by --json.
	JSON bool

	printed bool
}

// An Exit is returned by a command that has said all it has to say, to end with that code.
type Exit int

const (
	// ExitUnmet is for work that was done and fell short: a stopped or blocked run, a failing gate.
	ExitUnmet Exit = 1
	// ExitError is for a refusal or an error.
	ExitError Exit = 2
)

func (e Exit) Error() string { return fmt.Sprintf("exit code %d", int(e)) }

// Getenv returns the value of a variable of the environment.
func (e *Env) Getenv(name string) string {
	for _, entry := range slices.Backward(e.Environ) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// path returns where a file that the user named is.
func (e *Env) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(e.Dir, name)
}

// relative shortens a path that is below the working folder.
func (e *Env) relative(path string) string {
	if dir, err := filepath.Abs(e.Dir); err == nil {
		return strings.TrimPrefix(path, dir+string(filepath.Separator))
	}
	return path
}

// Print writes a command's result: v with --json, and otherwise text, which may be styled.
func (e *Env) Print(v any, text string) error {
	e.printed = true
	if e.JSON {
		out := json.NewEncoder(e.Out)
		out.SetIndent("", "  ")
		out.SetEscapeHTML(false)
		return out.Encode(v)
	}
	_, err := fmt.Fprintln(e.styled(e.Out), strings.TrimRight(text, "\n"))
	return err
}

// aside says on standard error what is going on.
func (e *Env) aside(text string) { fmt.Fprintln(e.styled(e.Err), quiet.Render(inert(text))) }

// styled returns a writer that passes on only as much colour as w can show.
func (e *Env) styled(w io.Writer) io.Writer { return colorprofile.NewWriter(w, e.Environ) }

// Execute runs the command that args name and returns the exit code.
func (e *Env) Execute(ctx context.Context, root *cobra.Command, args []string) int {
	root.SetIn(e.In)
	root.SetOut(e.Out)
	root.SetErr(e.Err)
	root.SetArgs(args)
	root.SetFlagErrorFunc(func(c *cobra.Command, err error) error {
		return fmt.Errorf("%w\nSee \"%s --help\"", err, c.CommandPath())
	})
	err := root.ExecuteContext(ctx)
	if code, ok := errors.AsType[Exit](err); ok || err == nil {
		return int(code)
	}
	// A mistake on the command line can end parsing before --json is reached.
	if end := slices.Index(append(slices.Clone(args), "--"), "--"); slices.Contains(args[:end], "--json") {
		e.JSON = true
	}
	e.fail(err, &run.Run{})
	return int(ExitError)
}
