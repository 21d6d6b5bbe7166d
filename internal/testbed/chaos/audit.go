package chaos

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gauntlet/internal/run"
	"gauntlet/internal/testbed/hub"
	"gauntlet/internal/testbed/puppet"
	"gauntlet/internal/testbed/stage"
)

// A step is one thing that the story pays for, once.
type step struct {
	pull        *hub.Pull
	round       int
	role, piece string
}

// A call is a payment for a step. If it is not the first, record is the commit of the record that was stored by then.
type call struct {
	step
	record string
}

// price is the tokens that every call costs. It is more than the meter estimates for all the calls that a trial cuts off.
const price = 10_000

func (s *site) serveAgent(_ context.Context, r puppet.Request) puppet.Act {
	s.mu.Lock()
	c := call{step: step{s.pulls[dishName.FindString(r.Prompt)], r.Round, r.Role, r.Piece}}
	again := slices.ContainsFunc(s.calls, func(old call) bool { return old.step == c.step })
	if again {
		ref := fmt.Sprint("refs/gauntlet/pr/", c.pull.Number)
		c.record = c.pull.Repo.Refs(ref)[ref]
		s.counted["agent calls: made again"]++
	}
	s.calls = append(s.calls, c)
	s.counted["agent calls: all"]++
	s.mu.Unlock()
	s.see(onAgent, fmt.Sprintf("AGENT: %s %s, round %d of #%d", r.Role, r.Piece, r.Round, c.pull.Number))
	a := act(r)
	a.Tokens = price
	return a
}

// needless reports whether any record up to the call's held its answer, or had ended its round.
func (c call) needless() bool {
	if c.record == "" {
		return false
	}
	for commit := range strings.FieldsSeq(c.pull.Repo.Git("rev-list", c.record)) {
		text, _ := c.pull.Repo.File(commit, run.RecordFile)
		if r, err := run.Decode([]byte(text)); err == nil && len(r.Rounds) >= c.round && c.answeredIn(r.Rounds[c.round-1]) {
			return true
		}
	}
	return false
}

func (s step) answeredIn(rd run.Round) bool {
	for key := range rd.Calls {
		if strings.HasSuffix(key, s.role) && (s.role == "lead" || strings.HasPrefix(key, s.piece+"/")) {
			return true
		}
	}
	return rd.Step == run.StepDone
}

// audit checks what does not show on a pull request.
func (s *site) audit(ctx context.Context) error {
	s.mu.Lock()
	calls := slices.Clone(s.calls)
	s.mu.Unlock()
	var errs []error
	for _, c := range calls {
		if c.needless() {
			errs = append(errs, fmt.Errorf("the %s %s of round %d was paid for after it was stored", c.role, c.piece, c.round))
		}
	}
	for _, pull := range s.pulls {
		errs = append(errs, checkRecord(pull, calls))
	}
	// A worker that is only looking at a record has a process or two for a moment.
	ctx, cancel := context.WithTimeout(ctx, s.lease)
	defer cancel()
	var strays []string
	if await(ctx, "", 200*time.Millisecond, func() bool { strays = s.strays(); return len(strays) == 0 }) != nil {
		errs = append(errs, fmt.Errorf("left behind:\n\t%s", strings.Join(strays, "\n\t")))
	}
	return errors.Join(errs...)
}

// checkRecord wants a run that is won and reported, and has counted every step but no call twice.
func checkRecord(pull *hub.Pull, calls []call) error {
	r, err := stage.Record(pull)
	if err != nil {
		return err
	}
	if r.State != run.Won || !r.Reported || len(r.Rounds) != rounds {
		return fmt.Errorf("the record of #%d is %q after %d rounds, reported %t", pull.Number, r.State, len(r.Rounds), r.Reported)
	}
	steps, made := map[step]bool{}, 0
	for _, c := range calls {
		if c.pull == pull {
			steps[c.step], made = true, made+1
		}
	}
	// The remainder is the meter's estimate for requests that were cut off, perhaps before the model heard of them.
	if tokens := int(r.Spend().Tokens()); tokens/price < len(steps) || tokens/price > made {
		return fmt.Errorf("the record of #%d counts %d tokens for %d steps, made in %d calls of %d", pull.Number, tokens, len(steps), made, price)
	}
	return nil
}

// strays lists the locks and processes that remain, and the scratch files on machines that still have a worker.
func (s *site) strays() (found []string) {
	for _, pull := range s.pulls {
		for ref := range pull.Repo.Refs("refs/gauntlet/lock/") {
			found = append(found, "the lock "+ref)
		}
	}
	for _, w := range s.find(running) {
		select {
		case <-w.exited:
			found = append(found, fmt.Sprintf("%s, which ended by itself: %v", w.name, w.err))
		default:
		}
		// An empty .alive file stays for a day, to show that its process's lock is free.
		for _, pattern := range []string{w.tmp + "/*", w.cache + "/work/*", w.cache + "/repos/*/init-*", w.cache + "/repos/*/git/index-*"} {
			files, _ := filepath.Glob(pattern)
			found = append(found, slices.DeleteFunc(files, func(f string) bool { return strings.HasSuffix(f, ".alive") })...)
		}
	}
	// Whatever a worker starts is in a machine's folder, names one, or has one mounted.
	mark := filepath.Join(s.dir, "machine-")
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, p := range processes {
		cwd, _ := os.Readlink(p + "/cwd")
		command, _ := os.ReadFile(p + "/cmdline")
		mounts, _ := os.ReadFile(p + "/mountinfo")
		if strings.Contains(cwd+string(command), mark) || bytes.Contains(mounts, []byte(filepath.Base(s.dir)+"/machine-")) {
			found = append(found, fmt.Sprintf("process %s: %.200q", filepath.Base(p), command))
		}
	}
	return found
}
