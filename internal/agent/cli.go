package agent

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"gauntlet/internal/sandbox"
)

// stateDir is where a CLI keeps its own files. It is new for every call, whereas
// a builder's home holds whatever the repository's set-up left there.
const stateDir = "/dev/shm/harness"

// A transcript is what matters in a CLI's events.
type transcript struct {
	answer string
	// failure is the CLI's word that it failed, which its exit code does not always say.
	failure string
}

// entry returns the path of the call's program in the sandbox.
func (c *call) entry() string { return toolDir + "/" + c.program.Entry }

// runCLI runs a vendor's CLI, and calls hear for each event it prints.
func (c *call) runCLI(ctx context.Context, argv []string, env map[string]string, stdin []byte, hear func(gjson.Result, *transcript)) (transcript, error) {
	if c.access != writes {
		// The repository's variables are for its own commands, and some would reconfigure a CLI.
		c.Box.Env = nil
	}
	// Events are not kept, and pi's repeat every picture three times.
	c.Box.Limits.Output = 512 << 20
	var t transcript
	start := sandbox.Shell("mkdir " + stateDir + ` && exec "$0" "$@"`)
	err := c.run(ctx, slices.Concat(start, argv), env, stdin, newEvents(func(event gjson.Result) { hear(event, &t) }))
	if t.failure != "" {
		err = fmt.Errorf("%.600s", t.failure)
	}
	return t, err
}

// checkEffort is for CLIs that would ignore a level that they do not know.
func checkEffort(effort string, levels ...string) error {
	if effort == "" || slices.Contains(levels, effort) {
		return nil
	}
	return fmt.Errorf("there is no effort %q: use one of %s", effort, strings.Join(levels, ", "))
}

// flag returns a flag with its value, or nothing if there is no value.
func flag(name, value string) []string {
	if value == "" {
		return nil
	}
	return []string{name + "=" + value}
}
