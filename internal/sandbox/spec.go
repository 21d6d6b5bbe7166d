// Package sandbox runs untrusted code: agents, set-up, builds, gates, the app
// and the browser.
//
// A sandbox is a bubblewrap container that sees the system's programs and the
// toolchains on PATH read-only, a working tree at /repo, a home and a /tmp.
// It has its own processes and its own loopback, and no other network.
//
// Its first process is this same binary (see [Main]). That process opens
// sockets on the sandbox's loopback and hands them out to Gauntlet, so the key
// proxy, the egress proxy and the route from a browser to its app all run on
// the trusted side. When Gauntlet hangs up, or dies, it exits, and the kernel
// ends everything that was inside.
//
//	host, err := sandbox.Open(ctx, sandbox.Options{Dir: scratch})
//	result, err := host.Run(ctx, sandbox.Spec{Argv: sandbox.Shell("npm test"), Repo: tree})
package sandbox

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"time"
)

// Every sandbox uses the same paths, because caches and virtual environments
// remember where they were made.
const (
	RepoDir = "/repo"
	HomeDir = "/sandbox/home"
)

// A Spec says what to run and what it may touch. Only Argv is required.
type Spec struct {
	Argv []string
	// Env adds to PATH, HOME, the locale and the proxy. Nothing is inherited.
	Env map[string]string

	// Repo is the folder mounted at RepoDir. Without one, RepoDir is empty.
	Repo     string
	ReadOnly bool
	// Dir is where the command starts, relative to RepoDir.
	Dir string
	// Home is the folder mounted at HomeDir. Without one, the home is new.
	Home   string
	Mounts []Mount

	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// ExtraFiles become descriptors 3, 4 and so on. The caller closes its own copies.
	ExtraFiles []*os.File

	// Services are started in order, and all listen before the command starts.
	Services []Service
	// Handlers answer HTTP on ports of the sandbox's loopback, from outside it.
	Handlers map[int]http.Handler
	// Forwards join ports of the sandbox's loopback to connections made outside it.
	Forwards map[int]Dialer
	Network  Network

	// Timeout ends the sandbox. Zero leaves that to the context.
	Timeout time.Duration
	Limits  Limits
}

// Shell returns the Argv that runs a command line.
func Shell(command string) []string { return []string{"/bin/sh", "-c", command} }

// A Mount shows the host's file or folder From, read-only, at To.
// An empty To keeps the path. To may not be inside RepoDir or HomeDir.
type Mount struct{ From, To string }

// A Service is a command line that is ready once something listens on Port.
type Service struct {
	Start string
	Port  int
	// Dir is where it starts, relative to RepoDir, wherever the command does.
	Dir string
}

// A Dialer opens the far end of a forwarded connection.
type Dialer func(context.Context) (net.Conn, error)

// Network says what the egress proxy lets through. The zero value is nothing.
// Private addresses are always refused, except those in [Options.Private].
type Network struct {
	// Hosts are names, or "*.example.com" for every name below one.
	Hosts []string
	// Public allows every public address.
	Public bool
}

// Limits bound a sandbox. A zero field takes the default.
type Limits struct {
	Processes int   // processes and threads at once; 4,096
	Disk      int64 // bytes in the working tree, home and /tmp together; 10 GiB
	Output    int64 // bytes of standard output and error together; 64 MiB
}

// A Limit names what a sandbox ran out of.
type Limit string

// The limits that end a sandbox.
const (
	Time      Limit = "time"
	Processes Limit = "processes"
	Disk      Limit = "disk"
	Output    Limit = "output"
)

// A Result says how a command ended.
type Result struct {
	// ExitCode is 128 plus the number of a fatal signal, and -1 if a limit or Stop ended the command.
	ExitCode int
	// Limit is the limit that ended the command, if one did.
	Limit Limit
	// Reason is a few words for a person, such as "exit 1" or "timed out after 10m0s".
	Reason string
	// Blocked lists the first few hosts that the egress proxy refused.
	Blocked []string
}

// OK reports whether the command ran to its end and exited 0.
func (r Result) OK() bool { return r.ExitCode == 0 }

// A ServiceError says that a service never listened, so the command was not run.
type ServiceError struct {
	Service Service
	Reason  string
	Log     string // the end of what the services printed
}

func (e *ServiceError) Error() string {
	return fmt.Sprintf("the service %q did not listen on port %d: %s", e.Service.Start, e.Service.Port, e.Reason)
}
