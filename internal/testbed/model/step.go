package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"
)

// A Step is one turn of the model, whichever vendor and agent it is played to.
type Step struct {
	// act returns the turn as a tool call, or with no tool as text.
	act    func(Request) move
	status int
	text   string
	delay  time.Duration
}

// A move is a step in one agent's terms.
type move struct {
	tool string
	// text is what the model says, or the tool's arguments as JSON.
	text string
}

// Say is plain text, which ends the agent's work.
func Say(text string) Step { return Step{act: func(Request) move { return move{text: text} }} }

// Answer is the structured answer, given in the way that the agent asked for it.
// A [json.RawMessage] is sent as it is.
func Answer(value any) Step {
	return Step{act: func(r Request) move { return move{r.offered("StructuredOutput", "answer"), encode(value)} }}
}

// Shell runs a command line. A role with no shell tries all the same, and is told that it has none.
func Shell(command string) Step {
	return Step{act: func(r Request) move {
		if r.offered("exec_command") != "" {
			return move{"exec_command", encode(object{"cmd": command})}
		}
		return move{cmp.Or(r.offered("bash"), "Bash"), encode(object{"command": command})}
	}}
}

// Write replaces a file, named from the repository's root. Claude Code wants an existing file read first.
func Write(file, content string) Step {
	return Step{act: func(r Request) move {
		switch r.offered("Write", "write", "exec_command") {
		case "write":
			return move{"write", encode(object{"path": file, "content": content})}
		case "exec_command":
			return Shell(fmt.Sprintf("mkdir -p %s && printf %%s %s >%s", quote(path.Dir(file)), quote(content), quote(file))).act(r)
		}
		return move{"Write", encode(object{"file_path": inRepo(file), "content": content})}
	}}
}

// Read opens a file, named from the repository's root. Its text is in the next request's Results.
func Read(file string) Step {
	return Step{act: func(r Request) move {
		switch r.offered("Read", "read", "exec_command") {
		case "read":
			return move{"read", encode(object{"path": file})}
		case "exec_command":
			return Shell("cat " + quote(file)).act(r)
		}
		return move{"Read", encode(object{"file_path": inRepo(file)})}
	}}
}

// Fail is an error from the API. It asks to be retried at once, and the turn does not advance.
func Fail(status int, message string) Step { return Step{status: status, text: message} }

// After returns s with a wait before it. The wait ends early if the agent hangs up.
func (s Step) After(delay time.Duration) Step {
	s.delay = delay
	return s
}

// offered returns the first of tools that the request offers, or "".
func (r Request) offered(tools ...string) string {
	for _, tool := range tools {
		if slices.Contains(r.Tools, tool) {
			return tool
		}
	}
	return ""
}

type object = map[string]any

func encode(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("a script's value is not JSON: %v", err))
	}
	return string(text)
}

func inRepo(file string) string {
	if path.IsAbs(file) {
		return file
	}
	return path.Join("/repo", file)
}

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
