package action

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"go.yaml.in/yaml/v4"

	"gauntlet/internal/testbed/hub"
	"gauntlet/internal/testbed/soup"
	"gauntlet/internal/testbed/stage"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// definition is action.yml.
type definition struct {
	Inputs  map[string]struct{ Default string }
	Outputs map[string]struct{ Value string }
	Runs    struct {
		Steps []struct {
			ID, Uses, Run string
			Env, With     map[string]string
		}
	}
}

// A workflow plays GitHub's runner: it gives each event a job, which takes action.yml's own steps in a new empty folder.
type workflow struct {
	*testing.T
	hub     *hub.Hub
	kitchen *soup.Kitchen
	pull    *hub.Pull
	with    map[string]string
	env     []string
}

func newWorkflow(t *testing.T, more hub.Files) *workflow {
	if runtime.GOOS != "linux" {
		t.Skip("the Action needs Linux")
	}
	t.Parallel()
	w := &workflow{T: t, hub: hub.New(t), kitchen: soup.New(t), with: map[string]string{}}
	w.pull, w.env = w.kitchen.Open(w.hub, "kitchen/recipes", more), []string{w.kitchen.Env()}
	return w
}

type job struct {
	// step is the process that a runner would signal.
	step atomic.Pointer[os.Process]
	done chan struct{}

	// These are set once done is closed.
	err          error
	log, summary string
	outputs      map[string]string
}

var expression = regexp.MustCompile(`\$\{\{ (.*?) \}\}`)

func (w *workflow) start(e hub.Event) *job {
	var action definition
	if err := yaml.Unmarshal(must(os.ReadFile("../action.yml")), &action); err != nil {
		w.Fatal(err)
	}
	binary, dir := must(stage.Build()), w.TempDir()
	at := func(name string) string { return filepath.Join(dir, name) }
	read := func(name string) string { return string(must(os.ReadFile(at(name)))) }
	if err := errors.Join(os.Mkdir(at("workspace"), 0o700), os.WriteFile(at("event.json"), e.Payload, 0o600), os.WriteFile(at("summary"), nil, 0o600)); err != nil {
		w.Fatal(err)
	}
	env := append([]string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + at("home"), "RUNNER_TEMP=" + at("temp"), "RUNNER_TOOL_CACHE=" + at("tools"), "RUNNER_ENVIRONMENT=self-hosted",
		"GITHUB_ACTION_PATH=" + must(filepath.Abs("..")), "GITHUB_EVENT_NAME=" + e.Name, "GITHUB_EVENT_PATH=" + at("event.json"),
		"GITHUB_SERVER_URL=" + w.hub.URL, "GITHUB_API_URL=" + w.hub.APIURL(), "GITHUB_GRAPHQL_URL=" + w.hub.GraphQLURL(),
		"GITHUB_OUTPUT=" + at("output"), "GITHUB_STEP_SUMMARY=" + at("summary"),
	}, w.env...)

	values := map[string]string{"github.token": w.pull.Repo.ActionsToken(nil)}
	expand := func(text string) string {
		return expression.ReplaceAllStringFunc(text, func(e string) string { return values[expression.FindStringSubmatch(e)[1]] })
	}
	for name, input := range action.Inputs {
		values["inputs."+name] = expand(input.Default)
	}
	for name, value := range w.with {
		values["inputs."+name] = value
	}

	j := &job{done: make(chan struct{}), outputs: map[string]string{}}
	go func() {
		defer close(j.done)
		var log strings.Builder
		for _, step := range action.Runs.Steps {
			if strings.HasPrefix(step.Uses, "actions/cache/restore@") {
				path := expand(step.With["path"])
				j.err = errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.Symlink(binary, path))
			}
			if step.Run == "" || j.err != nil {
				continue
			}
			if strings.Contains(step.Run, "${{") {
				w.Errorf("an expression in a script can carry an injection: %s", step.Run)
			}
			cmd := exec.CommandContext(w.Context(), "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step.Run)
			cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = at("workspace"), env[:len(env):len(env)], &log, &log
			for name, value := range step.Env {
				cmd.Env = append(cmd.Env, name+"="+expand(value))
			}
			if j.err = errors.Join(os.WriteFile(at("output"), nil, 0o600), cmd.Start()); j.err == nil {
				j.step.Store(cmd.Process)
				j.err = cmd.Wait()
			}
			for line := range strings.Lines(read("output")) {
				name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
				values["steps."+step.ID+".outputs."+name] = value
			}
		}
		for name, output := range action.Outputs {
			j.outputs[name] = expand(output.Value)
		}
		j.log, j.summary = log.String(), read("summary")
	}()
	w.Cleanup(func() { <-j.done })
	return j
}

// want waits for a job to end green, with the outputs "STATE,REASON,ROUND".
func (w *workflow) want(j *job, outputs string) *job {
	w.Helper()
	<-j.done
	if got := j.outputs["state"] + "," + j.outputs["reason"] + "," + j.outputs["round"]; got != outputs || j.err != nil {
		w.Fatalf("the job ended with %s and %v, want %s\n%s\n%s", got, j.err, outputs, j.log, j.summary)
	}
	return j
}

// wantRed waits for a job to fail with an error that holds text.
func (w *workflow) wantRed(j *job, text string) {
	w.Helper()
	<-j.done
	if j.err == nil || !regexp.MustCompile(`(?m)^::error::.*`+regexp.QuoteMeta(text)).MatchString(j.log) || !strings.Contains(j.summary, text) {
		w.Fatalf("the job ended with %v, want an error about %q\n%s\n%s", j.err, text, j.log, j.summary)
	}
}

func (w *workflow) comment(body string) *job { return w.start(w.pull.Comment(hub.Writer, body)) }

// said counts the comments of user that hold text.
func (w *workflow) said(user, text string) (n int) {
	for _, c := range w.pull.Comments() {
		if c.User == user && strings.Contains(c.Body, text) {
			n++
		}
	}
	return n
}

// commands returns the names of the workflow commands that a runner would find in log.
func commands(log string) (names []string) {
	for _, line := range strings.FieldsFunc(log, func(r rune) bool { return r == '\n' || r == '\r' }) {
		rest, opened := strings.CutPrefix(strings.TrimSpace(line), "::")
		if name, _, closed := strings.Cut(rest, "::"); opened && closed {
			names = append(names, name)
		} else if _, rest, ok := strings.Cut(line, "##["); ok {
			names = append(names, rest)
		}
	}
	return names
}
