package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"
)

// probe runs inside a sandbox and names each promise that does not hold.
// $1 is a folder of the host's that must be out of sight.
const probe = `
[ ! -e "$1" ] || echo "the host's files are visible"
[ ! -w /repo ] && [ ! -w /usr ] || echo "a read-only folder is writable"
[ ! -w /proc/sys/kernel/core_pattern ] || echo "the kernel's settings are writable"
: >"$HOME/file" && : >/tmp/file || echo "the home or /tmp is not writable"
while read -r key value; do
	case $key$value in CapEff:*[!0]*) echo "privileges were kept" ;; esac
done </proc/self/status
for space in net pid; do
	case " $2 " in *" $(readlink /proc/self/ns/$space) "*) echo "the $space namespace is the host's" ;; esac
done
`

func (h *Host) selfTest(ctx context.Context) error {
	var err error
	if os.Geteuid() == 0 {
		h.owners, err = mapOwners()
	}
	if err == nil {
		err = h.probe(ctx)
	}
	if err == nil || ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return fmt.Errorf("the sandbox failed its self-test: %w\n%s", err, cure(err.Error(), os.DirFS("/")))
}

func (h *Host) probe(ctx context.Context) error {
	network, _ := os.Readlink("/proc/self/ns/net")
	processes, _ := os.Readlink("/proc/self/ns/pid")
	var broken Tail
	result, err := h.Run(ctx, Spec{
		Argv:     append(Shell(probe), "probe", h.view.etc, network+" "+processes),
		ReadOnly: true, Stdout: &broken, Stderr: &broken, Timeout: time.Minute,
	})
	switch {
	case err != nil:
		return err
	case broken.String() != "":
		return errors.New(broken.String())
	case !result.OK():
		return errors.New(result.Reason)
	}
	return nil
}

// cure says what to do about a failed self-test, given the machine's settings.
func cure(failure string, machine fs.FS) string {
	is := func(setting, value string) bool {
		text, _ := fs.ReadFile(machine, "proc/sys/"+setting)
		return strings.TrimSpace(string(text)) == value
	}
	has := func(file string) bool {
		_, err := fs.Stat(machine, file)
		return err == nil
	}
	switch {
	case strings.Contains(failure, "Unknown option"):
		return "This bubblewrap is too old. Install 0.8.0 or later, as Debian 12 and Ubuntu 24.04 have."
	case has(".dockerenv") || has("run/.containerenv"):
		return "In a container, run as a user other than root and start it with " +
			"`--security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined`."
	case is("kernel/apparmor_restrict_unprivileged_userns", "1"):
		return "AppArmor restricts user namespaces here. Give bwrap a profile that allows them, or run " +
			"`sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0`."
	case is("kernel/unprivileged_userns_clone", "0"):
		return "User namespaces are switched off. Run `sudo sysctl -w kernel.unprivileged_userns_clone=1`."
	case is("user/max_user_namespaces", "0"):
		return "User namespaces are switched off. Run `sudo sysctl -w user.max_user_namespaces=10000`."
	}
	return "Gauntlet needs Linux 5.14 and bubblewrap 0.8.0 or later, and unprivileged user namespaces: " +
		"`bwrap --unshare-all --ro-bind / / true` must work for a user other than root."
}
