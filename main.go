// Gauntlet finishes pull requests: builders do the work, gates measure it,
// fresh critics judge it, and a person starts every round.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"gauntlet/action"
	"gauntlet/app"
	"gauntlet/internal/cli"
	"gauntlet/internal/sandbox"
)

// version is set for a release with -ldflags "-X main.version=v1.2.3".
var version string

func main() {
	sandbox.Main()

	// The first signal asks for a clean exit; a second ends the program at once.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop)

	env := &cli.Env{In: os.Stdin, Out: os.Stdout, Err: os.Stderr, Environ: os.Environ(), Version: version}
	root := cli.Root(env)
	root.AddCommand(app.Command(env), action.Command(env))
	os.Exit(env.Execute(ctx, root, os.Args[1:]))
}
