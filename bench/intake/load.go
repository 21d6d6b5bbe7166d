package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"gauntlet/internal/testbed"
	"gauntlet/internal/testbed/hub"
)

const deliverySize = 26_000

// A kind of delivery is a comment, and the status that must answer it.
type kind struct {
	comment string
	status  int
}

var (
	idle    = kind{"Looks good to me.", http.StatusOK}
	command = kind{"/gauntlet status", http.StatusAccepted}
)

// firstID is the first comment's id. The later ones are as long, so they can be written over it.
const firstID = 7_000_000_000

// payload returns sample with k's comment, padded with the sort of fields that make GitHub's own so large.
func (k kind) payload(sample []byte) ([]byte, error) {
	var event map[string]any
	if err := json.Unmarshal(sample, &event); err != nil {
		return nil, err
	}
	comment, repository := event["comment"].(map[string]any), event["repository"].(map[string]any)
	comment["id"], comment["body"] = firstID, k.comment
	for n := 0; ; n++ {
		if body, err := json.Marshal(event); err != nil || len(body) >= deliverySize {
			return body, err
		}
		repository[fmt.Sprintf("link_%d_url", n)] = fmt.Sprintf("%s/links/%d{/number}", repository["url"], n)
	}
}

type server struct {
	cmd     *exec.Cmd
	address string
	sample  []byte
	sent    atomic.Int64
}

type result struct {
	rate      float64
	megabytes int
	p99, cpu  time.Duration
}

// measure warms the server up, times it, and stops it.
func (s *server) measure(ctx context.Context, k kind, length time.Duration, connections int) (r result, err error) {
	defer s.stop()
	body, err := k.payload(s.sample)
	if err != nil {
		return r, err
	}
	if _, err := s.load(ctx, k, body, length/5, connections); err != nil {
		return r, err
	}
	before, err := s.cpu()
	if err != nil {
		return r, err
	}
	began := time.Now()
	times, err := s.load(ctx, k, body, length, connections)
	if err != nil {
		return r, err
	}
	r.rate = float64(len(times)) / time.Since(began).Seconds()
	r.cpu, err = s.cpu()
	r.megabytes = testbed.PeakMB(s.cmd.Process.Pid)
	slices.Sort(times)
	r.p99, r.cpu = times[len(times)*99/100], (r.cpu-before)/time.Duration(len(times))
	return r, err
}

// load keeps every connection busy, and returns how long each delivery took.
func (s *server) load(ctx context.Context, k kind, body []byte, length time.Duration, connections int) ([]time.Duration, error) {
	end, times := time.Now().Add(length), make([][]time.Duration, connections)
	group, ctx := errgroup.WithContext(ctx)
	for i := range times {
		group.Go(func() (err error) {
			times[i], err = s.send(ctx, k, slices.Clone(body), end)
			return err
		})
	}
	err := group.Wait()
	return slices.Concat(times...), err
}

// send writes to the socket itself, to leave the cores to the server. Every command is a new comment, so none is dropped as a repeat.
func (s *server) send(ctx context.Context, k kind, body []byte, end time.Time) (times []time.Duration, err error) {
	conn, err := net.Dial("tcp", s.address)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	answers := bufio.NewReader(conn)
	id, signature := bytes.Index(body, []byte(strconv.Itoa(firstID))), hub.Event{Payload: body}.Signature()
	for ctx.Err() == nil && (times == nil || time.Now().Before(end)) {
		n := s.sent.Add(1)
		if k == command {
			copy(body[id:], strconv.FormatInt(firstID+n, 10))
			signature = hub.Event{Payload: body}.Signature()
		}
		head := fmt.Appendf(nil, "POST /webhook HTTP/1.1\r\nHost: %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n"+
			"X-GitHub-Event: issue_comment\r\nX-GitHub-Delivery: %d\r\nX-Hub-Signature-256: %s\r\n\r\n", s.address, len(body), n, signature)
		began := time.Now()
		if _, err := (&net.Buffers{head, body}).WriteTo(conn); err != nil {
			return nil, err
		}
		answer, err := http.ReadResponse(answers, nil)
		if err != nil {
			return nil, err
		}
		said, _ := io.ReadAll(answer.Body)
		if _ = answer.Body.Close(); answer.StatusCode != k.status {
			return nil, fmt.Errorf("a delivery was answered %s: %s", answer.Status, said)
		}
		times = append(times, time.Since(began))
	}
	return times, ctx.Err()
}

// cpu returns the server's CPU time so far.
func (s *server) cpu() (time.Duration, error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", s.cmd.Process.Pid))
	if err != nil {
		return 0, err
	}
	var user, system int // in hundredths of a second
	afterName := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	_, err = fmt.Sscan(afterName[11]+" "+afterName[12], &user, &system)
	return time.Duration(user+system) * 10 * time.Millisecond, err
}

func (s *server) stop() {
	_ = s.cmd.Process.Kill()
	_ = s.cmd.Wait() // It was killed.
}
