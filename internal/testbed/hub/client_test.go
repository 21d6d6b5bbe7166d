package hub

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v4"
)

// A client is a plain HTTP client of a hub with one pull request, which
// changes lines 5 and 30 of list.txt and adds a binary file.
type client struct {
	t     *testing.T
	hub   *Hub
	repo  *Repo
	pull  *Pull
	token string
}

func numbered(changed ...int) string {
	lines := make([]string, 40)
	for i := range lines {
		lines[i] = fmt.Sprintf("line %d\n", i+1)
	}
	for _, n := range changed {
		lines[n-1] = fmt.Sprintf("changed %d\n", n)
	}
	return strings.Join(lines, "")
}

func setUp(t *testing.T) client {
	t.Parallel()
	h := New(t)
	r := h.NewRepo("kitchen/recipes", Files{"list.txt": numbered(), "other.txt": "untouched\n"})
	p := r.OpenPull(Proposal{Title: "Change two lines", Files: Files{"list.txt": numbered(5, 30), "dot.png": "\x89PNG\r\n\x1a\n\x00"}})
	return client{t, h, r, p, h.Token()}
}

func (c client) as(token string) client {
	c.token = token
	return c
}

func (c client) asApp(issuer int, life time.Duration) client {
	claims := jwt.RegisteredClaims{Issuer: strconv.Itoa(issuer), IssuedAt: jwt.NewNumericDate(now()), ExpiresAt: jwt.NewNumericDate(now().Add(life))}
	key := must(jwt.ParseRSAPrivateKeyFromPEM(c.hub.PrivateKey()))
	return c.as(must(jwt.NewWithClaims(jwt.SigningMethodRS256, claims).SignedString(key)))
}

type answer struct {
	header http.Header
	text   string
}

// get follows a dotted path into the answer's JSON. The step "#" counts a list.
func (a answer) get(path string) string {
	var v any
	decoder := json.NewDecoder(strings.NewReader(a.text))
	decoder.UseNumber()
	check(decoder.Decode(&v))
	for step := range strings.SplitSeq(path, ".") {
		switch in := v.(type) {
		case map[string]any:
			v = in[step]
		case []any:
			if v = len(in); step != "#" {
				v = in[must(strconv.Atoi(step))]
			}
		}
	}
	return fmt.Sprint(v)
}

// want makes a request, in which "~" stands for the repository, and insists on its status.
func (c client) want(status int, request string, body any) answer {
	c.t.Helper()
	method, path, _ := strings.Cut(strings.Replace(request, "~", "/repos/"+c.repo.FullName(), 1), " ")
	if path != graphQLPath {
		path = apiPrefix + path
	}
	var in io.Reader
	if body != nil {
		in = bytes.NewReader(must(json.Marshal(body)))
	}
	req := must(http.NewRequestWithContext(c.t.Context(), method, c.hub.URL+path, in))
	req.Header.Set("Authorization", "Bearer "+c.token)
	req.Header.Set("Content-Type", "application/json")
	resp, err := http.DefaultClient.Do(req)
	check(err)
	defer resp.Body.Close()
	a := answer{resp.Header, string(must(io.ReadAll(resp.Body)))}
	if resp.StatusCode != status {
		c.t.Fatalf("%s answered %d, want %d: %.300s", request, resp.StatusCode, status, a.text)
	}
	return a
}

func (c client) equal(got, want any) {
	c.t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		c.t.Errorf("got %v, want %v", got, want)
	}
}

func (c client) contains(text, want string) {
	c.t.Helper()
	if !strings.Contains(text, want) {
		c.t.Errorf("%q is missing from %.2000s", want, text)
	}
}

// A clone is a working copy of the pull request's branch, fetched over HTTP.
type clone struct {
	client
	dir string
}

func (c client) clone() clone {
	w := clone{c, c.t.TempDir()}
	if out, err := w.git("clone", "--branch", c.pull.Branch, w.remote(), "."); err != nil {
		c.t.Fatal(out)
	}
	return w
}

func (w clone) remote() string {
	return strings.Replace(w.repo.CloneURL(), "://", "://x-access-token:"+w.token+"@", 1)
}

func (w clone) git(args ...string) (string, error) {
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env = w.dir, append(gitEnv(), "GIT_TERMINAL_PROMPT=0")
	out, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

func (w clone) commit(path, contents string) string {
	check(os.MkdirAll(filepath.Dir(filepath.Join(w.dir, path)), 0o755))
	check(os.WriteFile(filepath.Join(w.dir, path), []byte(contents), 0o644))
	must(w.git("add", "."))
	must(w.git("commit", "-m", "Change "+path))
	return must(w.git("rev-parse", "HEAD"))
}

// push insists on a refusal that contains the given text or, given "", on success.
func (w clone) push(refusal string, refspecs ...string) {
	w.t.Helper()
	out, err := w.git(append([]string{"push", "--atomic", w.remote()}, refspecs...)...)
	if (err != nil) != (refusal != "") || !strings.Contains(out, refusal) {
		w.t.Fatalf("pushing %v: want refusal %q, got %v: %s", refspecs, refusal, err, out)
	}
}
