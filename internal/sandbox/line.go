package sandbox

import (
	"errors"
	"net"
	"os"
	"syscall"
)

// Gauntlet and a sandbox's first process talk in three steps. Gauntlet writes
// a plan to its standard input. On the line, it answers with a listening socket
// for each port, then says that the command has started, then dials on request.
// Last, it writes an ending to its standard output.

// initArg makes the binary act as a sandbox's first process.
const initArg = "--sandbox-init"

// The first process's descriptors. The command's own follow: input, output, error and any extra.
const (
	lineFD = 3 + iota
	serviceLogFD
	commandFD
)

type plan struct {
	Argv, Env []string
	Dir       string
	Files     int // how many descriptors the command gets
	Ports     []int
	Services  []Service
	Limits    Limits
}

type ending struct {
	ExitCode int
	Crowded  bool   // there were too many processes
	Failure  string // why the command was not started
	Service  *Service
}

// A line carries short messages, each with at most one socket.
type line struct{ *net.UnixConn }

// newLine takes over file.
func newLine(file *os.File) (line, error) {
	defer file.Close()
	conn, err := net.FileConn(file)
	if err != nil {
		return line{}, err
	}
	return line{conn.(*net.UnixConn)}, nil
}

// send sends text, and a copy of socket unless it is nil.
func (l line) send(text string, socket syscall.Conn) error {
	if socket == nil {
		_, err := l.Write([]byte(text))
		return err
	}
	raw, err := socket.SyscallConn()
	if err != nil {
		return err
	}
	var sent error
	err = raw.Control(func(fd uintptr) { _, _, sent = l.WriteMsgUnix([]byte(text), syscall.UnixRights(int(fd)), nil) })
	return errors.Join(err, sent)
}

func (l line) receive() (text string, socket *os.File, err error) {
	message, rights := make([]byte, 256), make([]byte, syscall.CmsgSpace(4))
	n, rightsLen, _, _, err := l.ReadMsgUnix(message, rights)
	if err != nil {
		return "", nil, err
	}
	if controls, _ := syscall.ParseSocketControlMessage(rights[:rightsLen]); len(controls) > 0 {
		if fds, _ := syscall.ParseUnixRights(&controls[0]); len(fds) > 0 {
			socket = os.NewFile(uintptr(fds[0]), "socket")
		}
	}
	return string(message[:n]), socket, nil
}

// receiveSocket turns the next message into a listener or a connection.
// A message without a socket says why there is none.
func receiveSocket[T any](l line, wrap func(*os.File) (T, error)) (T, error) {
	var none T
	text, socket, err := l.receive()
	if err != nil {
		return none, err
	}
	if socket == nil {
		return none, errors.New(text)
	}
	defer socket.Close()
	return wrap(socket)
}
