package agent

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gauntlet/internal/meter"
	"gauntlet/internal/run"
	"gauntlet/internal/sandbox"
	"gauntlet/internal/toolbox"
)

// Where an agent finds things in its sandbox.
const (
	toolDir = "/sandbox/harness"
	callDir = "/sandbox/call"
	// meterPort is below the range that the kernel hands out, and no usual server's.
	meterPort = 14141
)

var meterURL = fmt.Sprint("http://127.0.0.1:", meterPort)

// notFound is how a shell exits when there is no such program.
const notFound = 127

// A call is one run of one agent.
type call struct {
	Task
	host     *sandbox.Host
	access   access
	shape    *shape
	program  toolbox.Program
	meter    *meter.Call
	dir      string // mounted at callDir
	pictures []picture
	dollars  float64
}

// call runs task once, and returns the answer unchecked.
func (c *Crew) call(ctx context.Context, task Task, shape *shape) (answer string, spend run.Spend, err error) {
	call := &call{Task: task, host: c.opts.Host, access: c.access(task.Role), shape: shape}
	if call.program, err = c.ready(ctx, task.Role); err != nil {
		return "", spend, err
	}
	if err := c.opts.Budget.Check(task.Role); err != nil {
		return "", spend, err
	}
	if call.dir, err = sandbox.NewDir(c.opts.Scratch, "call-"); err != nil {
		return "", spend, fmt.Errorf("making a folder for the %s: %w", task.Role, err)
	}
	defer os.RemoveAll(call.dir)
	if err := call.addPictures(); err != nil {
		return "", spend, err
	}

	harness, began := c.harness(task.Role), time.Now()
	metered, meterCall := meter.Open(ctx, meter.Terms{
		Role: task.Role, Vendors: harness.vendors(), Budget: c.opts.Budget, Allows: call.access.allows,
		Prefix: fmt.Sprintf("%.16x", sha256.Sum256([]byte(call.system()))),
	})
	call.meter = meterCall
	answer, err = harness.play(metered, call)
	cut := context.Cause(metered)
	spend, trouble := meterCall.Close()
	spend.Time, spend.Dollars = time.Since(began), call.dollars

	switch {
	case err == nil && cut == nil:
		return answer, spend, nil
	case ctx.Err() != nil:
		return "", spend, context.Cause(ctx)
	case errors.Is(cut, meter.ErrKey) || errors.Is(cut, meter.ErrBudget) || errors.Is(cut, meter.ErrDay):
		return "", spend, cut
	}
	// The meter's account is first-hand, and so comes before the agent's.
	return "", spend, fmt.Errorf("the %s %w: %w", task.Role, ErrFailed, cmp.Or(cut, trouble, err))
}

// The tools of every harness that change nothing, in lower case.
var (
	answerTools = []string{"structuredoutput", "answer"}
	readTools   = []string{"read", "glob", "grep", "find", "ls"}
)

func (a access) allows(tool string) bool {
	tool = strings.ToLower(tool)
	return a == writes || slices.Contains(answerTools, tool) || a == reads && slices.Contains(readTools, tool)
}

func (c *call) system() string { return paragraphs(c.Instructions, c.Context) }

// user returns the prompt for a CLI. With a line of ours first, it cannot be taken for a slash command.
func (c *call) user() string {
	heading := fmt.Sprintf("Role: %s. Round: %d.", c.Role, c.Round)
	if c.Piece != "" {
		heading += " Piece: " + c.Piece + "."
	}
	return paragraphs(heading, c.Prompt)
}

// put writes a file that the agent can read, and returns its path in the sandbox.
func (c *call) put(name string, content []byte) (string, error) {
	return callDir + "/" + name, os.WriteFile(filepath.Join(c.dir, name), content, 0o600)
}

// run runs argv in the task's box, cut down to what the role may have. Anything but exit 0 is an error.
func (c *call) run(ctx context.Context, argv []string, env map[string]string, stdin []byte, stdout io.Writer) error {
	spec := c.Box
	spec.Dir = "" // Paths in prompts start at the repository's root, and so every agent does.
	if c.access != writes {
		spec.ReadOnly, spec.Home, spec.Services, spec.Network = true, "", nil, sandbox.Network{}
	}
	spec.Mounts = append(slices.Clone(spec.Mounts), sandbox.Mount{From: c.dir, To: callDir})
	if c.program.Dir != "" {
		spec.Mounts = append(spec.Mounts, sandbox.Mount{From: c.program.Dir, To: toolDir})
	}
	spec.Env = map[string]string{}
	maps.Copy(spec.Env, c.Box.Env)
	maps.Copy(spec.Env, env)
	spec.Handlers = map[int]http.Handler{meterPort: c.meter}
	var stderr sandbox.Tail
	spec.Argv, spec.Stdin, spec.Stdout, spec.Stderr = argv, bytes.NewReader(stdin), stdout, &stderr

	result, err := c.host.Run(ctx, spec)
	if err != nil || result.OK() {
		return err
	}
	if result.ExitCode == notFound {
		result.Reason += " (an agent sees only its tree and the folders on PATH: commit the program, or add its folder to PATH or GAUNTLET_MOUNTS)"
	}
	if said := strings.TrimSpace(stderr.String()); said != "" {
		const mostShown = 600
		if len(said) > mostShown {
			said = "…" + said[len(said)-mostShown:]
		}
		return fmt.Errorf("%s: %s", result.Reason, strings.ToValidUTF8(said, ""))
	}
	return errors.New(result.Reason)
}
