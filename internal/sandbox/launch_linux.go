package sandbox

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// unprivileged is who starts bubblewrap when Gauntlet is root. Started by
// root, a sandbox could write kernel settings and would ignore its process
// limit. Unlike nobody's, this id is shared with no service.
const unprivileged = 65533

// launch starts bubblewrap and calls ended once it has exited.
func (h *Host) launch(cmd *exec.Cmd, binds []bind, ended func(error)) error {
	started := make(chan error)
	go onOwnThread(func() { started <- h.startBubblewrap(cmd, binds) })
	if err := <-started; err != nil {
		return err
	}
	go func() { ended(cmd.Wait()) }()
	return nil
}

// onOwnThread runs f on a thread that ends with it, since stage leaves a thread unfit for other work.
func onOwnThread(f func()) {
	runtime.LockOSThread()
	if unix.Gettid() != os.Getpid() {
		f()
		return
	}
	// The main thread cannot be discarded: keep it busy until another has taken f.
	taken := make(chan struct{})
	go onOwnThread(func() { close(taken); f() })
	<-taken
	runtime.UnlockOSThread()
}

func (h *Host) startBubblewrap(cmd *exec.Cmd, binds []bind) error {
	// In its own session it has no terminal to type into or hear Ctrl-C from. It is not told to die with
	// Gauntlet: killed as it starts, it leaves a child that waits for ever. The line's hang-up ends it instead.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if h.owners != nil {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: unprivileged, Gid: unprivileged}
		if err := h.stage(binds); err != nil {
			return err
		}
	}
	cmd.Args = append(cmd.Args, h.view.args(binds)...)
	return cmd.Start()
}

// stage puts each source where the unprivileged user can reach it, whatever
// the folders above it allow, and points binds there. Only this thread and its
// children see these mounts.
func (h *Host) stage(binds []bind) error {
	if err := unix.Unshare(unix.CLONE_NEWNS); err != nil {
		return fmt.Errorf("making a mount namespace: %w", err)
	}
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, ""); err != nil {
		return fmt.Errorf("keeping mounts private: %w", err)
	}
	unix.Umask(0o022) // this thread's alone, since Unshare
	// Every source is taken before /tmp, where some of them live, is covered.
	trees := make([]*os.File, len(binds))
	for i, b := range binds {
		tree, err := h.lend(b)
		if err != nil {
			return fmt.Errorf("mounting %s: %w", b.From, err)
		}
		defer tree.Close()
		trees[i] = tree
	}
	if err := unix.Mount("tmpfs", "/tmp", "tmpfs", 0, "mode=0755"); err != nil {
		return fmt.Errorf("making room for mounts: %w", err)
	}
	for i, tree := range trees {
		binds[i].From = "/tmp/" + strconv.Itoa(i)
		if err := attach(tree, binds[i].From); err != nil {
			return fmt.Errorf("mounting %s: %w", tree.Name(), err)
		}
	}
	return nil
}

// lend returns a detached mount of b's source in which root's files belong to
// the unprivileged user. Where the file system cannot map owners (overlayfs,
// NFS), the folders that Gauntlet made really change hands.
func (h *Host) lend(b bind) (*os.File, error) {
	fd, err := unix.OpenTree(unix.AT_FDCWD, b.From, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE)
	if err != nil {
		return nil, err
	}
	tree := os.NewFile(uintptr(fd), b.From)
	mapping := &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_IDMAP, Userns_fd: uint64(h.owners.Fd())}
	if unix.MountSetattr(fd, "", unix.AT_EMPTY_PATH, mapping) != nil && b.own {
		_ = os.Chown(b.From, unprivileged, unprivileged) // the command reports what it cannot write
		walk(b.From, func(root *os.Root, name string, _ fs.DirEntry) { _ = root.Lchown(name, unprivileged, unprivileged) })
	}
	return tree, nil
}

func attach(tree *os.File, at string) error {
	info, err := tree.Stat()
	if err != nil {
		return err
	}
	if info.IsDir() {
		err = os.Mkdir(at, 0o700)
	} else {
		err = os.WriteFile(at, nil, 0o600)
	}
	if err != nil {
		return err
	}
	return unix.MoveMount(int(tree.Fd()), "", unix.AT_FDCWD, at, unix.MOVE_MOUNT_F_EMPTY_PATH)
}

// mapOwners returns a user namespace that maps root to the unprivileged user.
// Only a process can make one, so a shell waits in it until it has been opened.
func mapOwners() (*os.File, error) {
	ids := []syscall.SysProcIDMap{{ContainerID: 0, HostID: unprivileged, Size: 1}}
	cmd := &exec.Cmd{Path: "/bin/sh", Env: []string{}}
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWUSER, UidMappings: ids, GidMappings: ids}
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("making a user namespace: %w", err)
	}
	owners, err := os.Open(fmt.Sprintf("/proc/%d/ns/user", cmd.Process.Pid))
	_ = stdin.Close()
	_ = cmd.Wait()
	return owners, err
}

// socketPair returns the two ends of a line that keeps messages apart.
func socketPair() (ours, theirs *os.File, err error) {
	fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	return os.NewFile(uintptr(fds[0]), "line"), os.NewFile(uintptr(fds[1]), "line"), nil
}
