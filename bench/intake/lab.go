package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"github.com/cenkalti/backoff/v5"

	"gauntlet/internal/testbed"
	"gauntlet/internal/testbed/hub"
	"gauntlet/internal/testbed/stage"
)

const probotVersion = "14.3.2"

// probotApp is the least that a Probot app can do with a comment: read it.
const probotApp = `
import { run } from "probot";
run((app) => app.on("issue_comment.created", ({ payload }) => payload.comment.body.startsWith("/gauntlet")));`

// A lab has what both servers need.
type lab struct {
	dir, binary, probotDir string
	hub                    *hub.Hub
	// sample is a comment's delivery, as the stand-in GitHub writes it.
	sample []byte
}

func newLab(ctx context.Context) (l *lab, err error) {
	l = &lab{}
	if l.binary, err = stage.Build(); err != nil {
		return nil, err
	}
	if l.probotDir, err = installProbot(ctx); err != nil {
		return nil, err
	}
	// The cache is on a real disk, where /tmp may be memory and would make durability free.
	if l.dir, err = os.MkdirTemp(filepath.Dir(l.probotDir), "intake-"); err != nil {
		return nil, err
	}
	l.hub = hub.Start(filepath.Join(l.dir, "hub"))
	pull := l.hub.NewRepo("kitchen/recipes", hub.Files{"README.md": "Recipes"}).OpenPull(hub.Proposal{Files: hub.Files{"soup.md": "Hot"}})
	l.sample = pull.Comment(hub.Writer, "Looks good").Payload
	// Workers then spend the trial trying again, and the stand-in takes little of the machine.
	l.hub.SetDown(true)
	return l, nil
}

func (l *lab) close() {
	l.hub.Close()
	_ = os.RemoveAll(l.dir)
}

func installProbot(ctx context.Context) (string, error) {
	cache, err := testbed.CacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "probot-"+probotVersion)
	if _, err := os.Stat(filepath.Join(dir, "package-lock.json")); err == nil {
		return dir, nil
	}
	log.Printf("Installing Probot %s from npm into %s", probotVersion, dir)
	npm := exec.CommandContext(ctx, "npm", "install", "--prefix", dir, "--ignore-scripts", "--no-audit", "--no-fund", "probot@"+probotVersion)
	if out, err := npm.CombinedOutput(); err != nil {
		return "", fmt.Errorf("installing Probot: %w\n%s", err, out)
	}
	return dir, nil
}

func (l *lab) gauntlet(ctx context.Context) (*server, error) {
	data, err := os.MkdirTemp(l.dir, "data-")
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, l.binary, "serve")
	return l.start(ctx, cmd, func(port string) []string {
		return append(l.hub.AppEnv(data), "GAUNTLET_LISTEN=127.0.0.1:"+port, "GAUNTLET_DATA_DIR="+data)
	})
}

// probot logs only warnings, as Gauntlet logs nothing for a delivery that it accepts.
func (l *lab) probot(ctx context.Context) (*server, error) {
	cmd := exec.CommandContext(ctx, "node", "--input-type=module", "--eval", probotApp)
	cmd.Dir = l.probotDir
	return l.start(ctx, cmd, func(port string) []string {
		return []string{
			"HOST=127.0.0.1", "PORT=" + port, "NODE_ENV=production", "LOG_LEVEL=warn", "WEBHOOK_PATH=/webhook",
			"GHE_PROTOCOL=http", "GHE_HOST=" + l.hub.URL[len("http://"):],
			"APP_ID=" + strconv.Itoa(hub.AppID), "PRIVATE_KEY=" + string(l.hub.PrivateKey()), "WEBHOOK_SECRET=" + hub.WebhookSecret,
		}
	})
}

// start runs cmd on a free port, with only the variables of env, and waits until it listens.
func (l *lab) start(ctx context.Context, cmd *exec.Cmd, env func(port string) []string) (*server, error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &server{cmd: cmd, address: free.Addr().String(), sample: l.sample}
	output, err := os.CreateTemp(l.dir, "log-")
	if err = errors.Join(err, free.Close()); err != nil {
		return nil, err
	}
	defer output.Close()
	cmd.Env = append(env(strconv.Itoa(free.Addr().(*net.TCPAddr).Port)), "HOME="+l.dir)
	cmd.Stdout, cmd.Stderr = output, output
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	conn, err := backoff.Retry(ctx, func() (net.Conn, error) { return net.Dial("tcp", s.address) }, backoff.WithMaxElapsedTime(time.Minute))
	if err != nil {
		s.stop()
		said, _ := os.ReadFile(output.Name())
		return nil, fmt.Errorf("starting %s: %w\n%s", cmd.Path, err, said)
	}
	return s, conn.Close()
}
