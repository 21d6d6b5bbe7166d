package git

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/gofrs/flock"
)

// A Remote is the repository that a run works on: GitHub's, or the user's own checkout.
type Remote struct {
	// URL is an http(s) address, or the absolute path of a checkout.
	URL string
	// Token, if set, is asked for before every call, so that none outlives its hour.
	Token func(context.Context) (string, error)
	// Refused, if set, is told of a token that was turned down, so that the next is a new one.
	Refused func(token string)
}

// Local reports whether the remote is a checkout on this machine.
func (m Remote) Local() bool { return filepath.IsAbs(m.URL) }

// transient matches what git says when the network or the server, not the request, was at fault.
var transient = regexp.MustCompile(`returned error: (5\d\d|429)|HTTP (5\d\d|429)|Could not resolve|Failed to connect|Connection (refused|reset)|` +
	`Empty reply|timed out|too slow|early EOF|unexpected disconnect|hung up unexpectedly|due to timeout|` + unauthorised.String())

// uploadPack reads the checkout that the user chose whoever owns it, as it often is someone else in a container.
const uploadPack = "--upload-pack=git -c safe.directory='*' upload-pack"

var unauthorised = regexp.MustCompile(`Authentication failed|could not read Username`)

// talk runs a command that reaches m, again if the network failed it.
func (r *Repo) talk(ctx context.Context, m Remote, args ...string) (string, error) {
	if m.Local() && args[0] != "push" {
		args = slices.Insert(args, 1, uploadPack)
	}
	var out string
	pause := backoff.NewExponentialBackOff()
	pause.InitialInterval = 200 * time.Millisecond
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		// The token travels in the environment, which no process listing or error shows.
		c := call{env: []string{"GIT_HTTP_LOW_SPEED_LIMIT=1", "GIT_HTTP_LOW_SPEED_TIME=60"}}
		var token string
		var err error
		if m.Token != nil {
			if token, err = m.Token(ctx); err != nil {
				return struct{}{}, fmt.Errorf("getting a token for git: %w", err)
			}
			c.env = append(c.env, "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=http."+m.URL+".extraHeader",
				"GIT_CONFIG_VALUE_0=Authorization: Basic "+base64.StdEncoding.EncodeToString([]byte("x-access-token:"+token)))
		}
		if out, err = r.run(ctx, c, args...); err != nil && (m.Local() || !transient.MatchString(err.Error()+out)) {
			err = backoff.Permanent(err)
		} else if err != nil && m.Refused != nil && unauthorised.MatchString(err.Error()) {
			m.Refused(token)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(pause), backoff.WithMaxTries(10))
	return out, err
}

// List returns the commits of those refs of m that match one of patterns: a whole name, or a prefix and "*".
func (r *Repo) List(ctx context.Context, m Remote, patterns ...string) (map[string]string, error) {
	out, err := r.talk(ctx, m, append([]string{"ls-remote", "--refs", m.URL}, patterns...)...)
	refs := map[string]string{}
	for line := range strings.Lines(out) {
		commit, ref, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		refs[ref] = commit
	}
	return refs, err
}

// Fetch makes sure that r has the commits of refs, which maps names to commits as List does.
func (r *Repo) Fetch(ctx context.Context, m Remote, refs map[string]string) error {
	var wanted []string
	for ref, commit := range refs {
		// Kept under a ref, so that the next fetch asks only for what is new.
		wanted = append(wanted, fmt.Sprintf("+%s:refs/seen/%x", commit, sha256.Sum256([]byte(ref))))
	}
	if len(refs) == 0 || r.hasAll(ctx, refs) {
		return nil
	}
	turn := flock.New(filepath.Join(r.Dir, "fetch.turn"))
	if _, err := turn.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return fmt.Errorf("waiting for another fetch: %w", err)
	}
	defer turn.Close()
	r.clearLocks()
	_, err := r.talk(ctx, m, append([]string{"fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--update-shallow", m.URL}, wanted...)...)
	return err
}

// clearLocks removes the lock files of a fetch that was killed, which would fail every later one.
func (r *Repo) clearLocks() {
	stale, _ := filepath.Glob(filepath.Join(r.Dir, "refs", "seen", "*.lock"))
	for _, file := range append(stale, filepath.Join(r.Dir, "shallow.lock")) {
		os.Remove(file)
	}
}

// hasAll reports whether r has the commits whole: a fetch that was killed can leave one without its files.
func (r *Repo) hasAll(ctx context.Context, refs map[string]string) bool {
	args := []string{"rev-list", "--objects", "--quiet"}
	for _, commit := range refs {
		args = append(args, commit)
	}
	_, err := r.Run(ctx, append(args, "--not", "--all")...)
	return err == nil
}

// An Update moves Ref to New, or deletes it if New is "", provided that it is still at Old ("" for absent).
type Update struct {
	Ref, Old, New string
	// Force drops the proviso, for refs that only the lock's holder writes.
	Force bool
}

// A Rejection is a push that the remote turned down, whether for a stale lease or by a rule.
type Rejection struct{ Output string }

func (e *Rejection) Error() string { return "the push was refused: " + e.Output }

// receivePack lets a push to a checkout's own branch update its files, and refuses it if they have changes.
const receivePack = "--receive-pack=git -c safe.directory='*' -c receive.denyCurrentBranch=updateInstead -c core.hooksPath=/dev/null -c receive.autogc=false receive-pack"

// Push makes all of the updates or none. A push whose answer was lost is harmless to repeat.
func (r *Repo) Push(ctx context.Context, m Remote, updates ...Update) error {
	args := []string{"push", "--atomic", "--porcelain", "--no-verify"}
	if m.Local() {
		args = append(args, receivePack)
	}
	var specs []string
	for _, u := range updates {
		if u.Force {
			specs = append(specs, "+"+u.New+":"+u.Ref)
			continue
		}
		args = append(args, "--force-with-lease="+u.Ref+":"+u.Old)
		specs = append(specs, u.New+":"+u.Ref)
	}
	out, err := r.talk(ctx, m, append(append(args, m.URL), specs...)...)
	var failed *Error
	if !errors.As(err, &failed) {
		return err
	}
	var reasons []string
	for line := range strings.Lines(out + "\n" + failed.Output) {
		line = strings.TrimSpace(line)
		if f := strings.Split(line, "\t"); f[0] == "!" && len(f) == 3 && !strings.Contains(f[2], "atomic") {
			reasons = append(reasons, f[1][strings.Index(f[1], ":")+1:]+" "+f[2])
		} else if said, ok := strings.CutPrefix(line, "remote: "); ok {
			reasons = append(reasons, said)
		}
	}
	if !strings.Contains(out, "!\t") && !strings.Contains(failed.Output, "error: 403") {
		return err
	}
	if len(reasons) == 0 {
		reasons = []string{failed.Output}
	}
	return &Rejection{Output: strings.Join(reasons, "; ")}
}
