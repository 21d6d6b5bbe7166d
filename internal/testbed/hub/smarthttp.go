package hub

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"regexp"
	"strings"
)

var (
	gitPath  = regexp.MustCompile(`^/([^/]+)/([^/]+?)(?:\.git)?/(info/refs|git-upload-pack|git-receive-pack)$`)
	blobPath = regexp.MustCompile(`^/([^/]+)/([^/]+)/blob/([^/]+)/(.+)$`)
)

// serveGit hands a request to git http-backend, once the token allows it.
func (h *Hub) serveGit(w http.ResponseWriter, r *http.Request) {
	m := gitPath.FindStringSubmatch(r.URL.Path)
	h.intercept(r)
	repo, t, env, status := h.admitGit(r, m[1], m[2])
	defer func() { h.logCall(r, status) }()
	if status != http.StatusOK {
		w.Header().Set("WWW-Authenticate", `Basic realm="GitHub"`)
		http.Error(w, http.StatusText(status), status)
		return
	}
	body, err := io.ReadAll(r.Body) // CGI cannot take a chunked body
	if err != nil {
		return
	}
	backend := r.Clone(r.Context())
	backend.Body, backend.ContentLength, backend.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
	backend.URL.Path = "/" + repo.FullName() + ".git/" + m[3]
	env = append(env, "GIT_PROJECT_ROOT="+h.dir, "GIT_HTTP_EXPORT_ALL=1")

	// The answer is held back until pull requests have followed the push.
	answer := httptest.NewRecorder()
	(&cgi.Handler{Path: must(exec.LookPath("git")), Args: []string{"http-backend"}, Dir: h.dir, Env: env, Stderr: io.Discard}).ServeHTTP(answer, backend)
	isProbe := string(body) == "0000" // git's test of its credentials before a large push
	if m[3] == "git-receive-pack" && !isProbe && repo.received(r, t) {
		status = http.StatusBadGateway
		http.Error(w, "Bad Gateway", status)
		return
	}
	maps.Copy(w.Header(), answer.Header())
	w.WriteHeader(answer.Code)
	_, _ = answer.Body.WriteTo(w) // the client may have gone
}

// received follows up a push, and reports whether its answer is to be lost.
func (r *Repo) received(req *http.Request, t *token) (lost bool) {
	defer r.hub.lock()()
	r.pushes++
	r.followBranches(t.login)
	return r.hub.faults.strikes(BadGateway, describe(req))
}

func (h *Hub) admitGit(r *http.Request, owner, name string) (repo *Repo, t *token, env []string, status int) {
	defer h.lock()()
	if h.faults.down || h.faults.strikes(Outage, describe(r)) {
		return nil, nil, nil, http.StatusServiceUnavailable
	}
	push := strings.HasSuffix(r.URL.RequestURI(), "git-receive-pack")
	_, secret, sent := r.BasicAuth()
	repo, t = h.repo(owner, name), h.liveToken(secret, describe(r))
	switch {
	case t == nil && (sent || push || repo == nil || repo.private):
		return nil, nil, nil, http.StatusUnauthorized
	case repo == nil || repo.private && !t.allows(repo, "contents:read"):
		return nil, nil, nil, http.StatusNotFound
	case !push:
		return repo, t, gitEnv(), http.StatusOK
	case !t.allows(repo, "contents:write"):
		return nil, nil, nil, http.StatusForbidden
	}
	return repo, t, append(gitEnv(), repo.hookEnv(t)...), http.StatusOK
}

// serveBlob serves blob/REV/PATH?raw=true, the address of a picture in a comment.
func (h *Hub) serveBlob(w http.ResponseWriter, r *http.Request) {
	defer h.lock()()
	m := blobPath.FindStringSubmatch(r.URL.Path)
	repo := h.repo(m[1], m[2])
	if repo == nil || repo.private {
		http.NotFound(w, r)
		return
	}
	contents, found := repo.File(m[3], m[4])
	if !found {
		http.NotFound(w, r)
		return
	}
	if r.URL.Query().Get("raw") != "true" {
		// GitHub shows a page about the file here, which no <img> can display.
		contents = m[4]
	}
	_, _ = io.WriteString(w, contents) // the client may have gone
}
