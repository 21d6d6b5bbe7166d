package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

// Start returns once the services listen and the command is running.
// The sandbox ends with the command, the context, a limit or [Process.Stop].
func (h *Host) Start(ctx context.Context, spec Spec) (*Process, error) {
	if len(spec.Argv) == 0 {
		return nil, errors.New("starting a sandbox: there is no command")
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	spec.Limits = Limits{
		Processes: cmp.Or(spec.Limits.Processes, 4096),
		Disk:      cmp.Or(spec.Limits.Disk, 10<<30),
		Output:    cmp.Or(spec.Limits.Output, 64<<20),
	}
	p := &Process{spec: spec, done: make(chan struct{})}
	p.ctx, p.cancel = context.WithCancelCause(ctx)
	p.egress = newEgress(spec.Network, h.private, p.cancel)
	if err := h.begin(p); err != nil {
		p.release()
		return nil, fmt.Errorf("starting a sandbox: %w", err)
	}
	if err := p.handshake(); err != nil {
		// If the first process hung up, its ending says why.
		if !errors.Is(err, io.EOF) && !errors.Is(err, syscall.ECONNRESET) {
			p.cancel(fmt.Errorf("starting a sandbox: %w", err))
		}
		if _, err := p.Wait(); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// begin launches bubblewrap. Once it has succeeded, p.finish cleans up.
func (h *Host) begin(p *Process) error {
	tmp, err := p.makeFolders(h.dir)
	if err != nil {
		return err
	}
	binds, err := h.view.binds(p.spec, tmp)
	if err != nil {
		return err
	}
	var input bytes.Buffer
	if err := gob.NewEncoder(&input).Encode(h.plan(p)); err != nil {
		return err
	}
	files, err := p.connect()
	defer closeAll(files)
	if err != nil {
		return err
	}
	// The environment is empty, not inherited: bubblewrap would keep a copy.
	cmd := &exec.Cmd{
		Path: h.bwrap, Args: []string{h.bwrap}, Env: []string{}, Dir: "/",
		Stdin: &input, Stdout: &p.ending, Stderr: &p.complaints,
		ExtraFiles: slices.Concat(files, p.spec.ExtraFiles),
	}
	p.disk = newDiskWatch(binds, p.spec.Limits.Disk)
	if err := h.launch(cmd, binds, p.finish); err != nil {
		return err
	}
	go p.watch(cmd.Process)
	return nil
}

// makeFolders makes the sandbox's /tmp, and whichever of its other folders the spec leaves out.
func (p *Process) makeFolders(parent string) (tmp string, err error) {
	if p.dir, err = NewDir(parent, ""); err != nil {
		return "", err
	}
	for name, folder := range map[string]*string{"tmp": &tmp, "repo": &p.spec.Repo, "home": &p.spec.Home} {
		if *folder == "" {
			*folder = filepath.Join(p.dir, name)
			err = os.Mkdir(*folder, 0o700)
		} else {
			*folder, err = filepath.Abs(*folder)
		}
		if err != nil {
			return "", err
		}
	}
	return tmp, nil
}

func (h *Host) plan(p *Process) plan {
	spec := p.spec
	dir := path.Join(RepoDir, spec.Dir)
	env := map[string]string{
		"HOME": HomeDir, "PWD": dir, "TMPDIR": "/tmp", "USER": "sandbox", "LOGNAME": "sandbox", "LANG": "C.UTF-8",
		"HTTP_PROXY": ProxyURL, "HTTPS_PROXY": ProxyURL, "NO_PROXY": noProxy,
		"http_proxy": ProxyURL, "https_proxy": ProxyURL, "no_proxy": noProxy,
	}
	if spec.Network.Public || len(spec.Network.Hosts) > 0 {
		// Yarn and Node's fetch ignore the usual variables.
		env["YARN_HTTP_PROXY"], env["YARN_HTTPS_PROXY"], env["NODE_USE_ENV_PROXY"] = ProxyURL, ProxyURL, "1"
	}
	maps.Copy(env, h.view.tools.env)
	maps.Copy(env, spec.Env)
	plan := plan{
		Argv: spec.Argv, Dir: dir, Files: 3 + len(spec.ExtraFiles),
		Ports: p.ports(), Services: spec.Services, Limits: spec.Limits,
	}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		plan.Env = append(plan.Env, name+"="+env[name])
	}
	return plan
}

// watch enforces the limits that are kept from outside, and ends the sandbox when its context ends.
func (p *Process) watch(bwrap *os.Process) {
	var timeout <-chan time.Time
	if p.spec.Timeout > 0 {
		timeout = time.After(p.spec.Timeout)
	}
	go p.disk.watch(p.ctx, p.cancel)
	select {
	case <-timeout:
		p.cancel(limitError{Time, fmt.Sprintf("timed out after %v", p.spec.Timeout)})
	case <-p.ctx.Done():
	}
	// Hanging up is better than a kill: bubblewrap then outlives every process inside.
	_ = p.line.CloseWrite()
	select {
	case <-p.done:
	case <-time.After(3 * time.Second):
		_ = syscall.Kill(-bwrap.Pid, syscall.SIGKILL) // the first process is in its group
	}
}
