package hub

import (
	"bytes"
	_ "embed"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// DefaultBranch is the default branch of every repository.
const DefaultBranch = "main"

// Files maps paths to contents. A file that begins with "#!" is executable.
type Files map[string]string

// Deleted stands for the contents of a file that is to be removed.
const Deleted = "\x00deleted"

// A Repo is a public repository.
type Repo struct {
	Owner, Name string
	Dir         string // the bare repository

	hub     *Hub
	id      int64
	parent  *Repo
	private bool
	deleted bool
	roles   map[string]string
	rules   []Rule
	issues  []*Issue
	checks  []*CheckRun
	labels  []string
	pushes  int
	pushed  time.Time // when a person last committed
	diffs   map[string]*comparison
}

//go:embed update.sh
var updateHook []byte

const repoConfig = `[http]
	receivepack = true
[receive]
	hideRefs = refs/pull
	autogc = false
[uploadpack]
	allowAnySHA1InWant = true
	allowFilter = true
[core]
	bare = true
	fsync = none
`

// NewRepo makes the repository "owner/name" with one commit of files.
func (h *Hub) NewRepo(fullName string, files Files) *Repo {
	defer h.lock()()
	owner, name, _ := strings.Cut(fullName, "/")
	r := h.initRepo(owner, name)
	r.commit(Admin, DefaultBranch, "", "Start the project", files)
	return r
}

func (h *Hub) initRepo(owner, name string) *Repo {
	r := &Repo{
		Owner: owner, Name: name, Dir: filepath.Join(h.dir, owner, name+".git"),
		hub: h, id: h.newID(), diffs: map[string]*comparison{},
		roles: map[string]string{Admin: "admin", Maintainer: "maintain", Writer: "write", HiddenWriter: "write", Triager: "triage"},
	}
	check(os.MkdirAll(filepath.Join(r.Dir, "hooks"), 0o755))
	r.git("init", "--bare", "--template=", "--initial-branch="+DefaultBranch)
	check(os.WriteFile(filepath.Join(r.Dir, "config"), []byte(repoConfig), 0o644))
	check(os.WriteFile(filepath.Join(r.Dir, "hooks", "update"), updateHook, 0o755))
	h.repos = append(h.repos, r)
	return r
}

// fork shares its objects with r, as a network of forks does on GitHub.
func (r *Repo) fork(owner string) *Repo {
	if f := r.hub.repo(owner, r.Name); f != nil {
		return f
	}
	f := r.hub.initRepo(owner, r.Name)
	f.parent = r
	objects := filepath.Join(f.Dir, "objects")
	check(os.RemoveAll(objects))
	check(os.Symlink(filepath.Join(r.Dir, "objects"), objects))
	return f
}

func (h *Hub) repo(owner, name string) *Repo {
	return find(h.repos, func(r *Repo) bool { return !r.deleted && strings.EqualFold(r.FullName(), owner+"/"+name) })
}

// FullName is "owner/name".
func (r *Repo) FullName() string { return r.Owner + "/" + r.Name }

// URL is the repository's web address.
func (r *Repo) URL() string { return r.hub.URL + "/" + r.FullName() }

// CloneURL is the repository's git address.
func (r *Repo) CloneURL() string { return r.URL() + ".git" }

func (r *Repo) apiURL() string { return r.hub.APIURL() + "/repos/" + r.FullName() }

// MakePrivate hides the repository from requests without a token.
func (r *Repo) MakePrivate() *Repo {
	defer r.hub.lock()()
	r.private = true
	return r
}

// Git runs git in the bare repository and returns its trimmed output.
// Pull requests follow any branch it moves.
func (r *Repo) Git(args ...string) string {
	defer r.hub.lock()()
	out := r.git(args...)
	r.followBranches(Writer)
	return out
}

// Refs maps the full names of the refs that begin with prefix to their commits.
func (r *Repo) Refs(prefix string) map[string]string {
	refs := map[string]string{}
	for line := range strings.Lines(r.git("for-each-ref", "--format=%(refname) %(objectname)")) {
		if name, sha, _ := strings.Cut(strings.TrimSpace(line), " "); strings.HasPrefix(name, prefix) {
			refs[name] = sha
		}
	}
	return refs
}

// File returns a file as it is at a branch, ref or commit.
func (r *Repo) File(rev, path string) (contents string, ok bool) {
	out, err := r.run("", nil, "cat-file", "blob", "--end-of-options", rev+":"+path)
	return out, err == nil
}

// Pushes counts the git pushes received, refused ones included.
func (r *Repo) Pushes() int {
	defer r.hub.lock()()
	return r.pushes
}

// resolve returns the commit that rev names, or "".
func (r *Repo) resolve(rev string) string {
	out, _ := r.run("", nil, "rev-parse", "--quiet", "--verify", "--end-of-options", rev+"^{commit}")
	return strings.TrimSpace(out)
}

// commit puts a person's signed commit on branch, on top of parent.
func (r *Repo) commit(user, branch, parent, message string, files Files) string {
	var in strings.Builder
	fmt.Fprintf(&in, "commit refs/heads/%s\nmark :1\ncommitter %s <%[2]s@example.com> now\ndata %d\n%s\n", branch, user, len(message), message)
	if parent != "" {
		fmt.Fprintf(&in, "from %s\n", parent)
	}
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace
	for _, path := range slices.Sorted(maps.Keys(files)) {
		text, mode := files[path], "644"
		if text == Deleted {
			fmt.Fprintf(&in, "D \"%s\"\n", quote(path))
			continue
		}
		if strings.HasPrefix(text, "#!") {
			mode = "755"
		}
		fmt.Fprintf(&in, "M %s inline \"%s\"\ndata %d\n%s\n", mode, quote(path), len(text), text)
	}
	in.WriteString("\nget-mark :1\n")
	sha := strings.TrimSpace(must(r.run(in.String(), nil, "fast-import", "--quiet", "--force", "--date-format=now")))
	r.sign(sha)
	r.pushed = now()
	return sha
}

func (r *Repo) git(args ...string) string { return strings.TrimSpace(must(r.run("", nil, args...))) }

func (r *Repo) run(stdin string, env []string, args ...string) (string, error) {
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env, cmd.Stdin = r.Dir, append(gitEnv(), env...), strings.NewReader(stdin)
	cmd.Env = append(cmd.Env, "GIT_DIR="+r.Dir)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s in %s: %w: %s", strings.Join(args, " "), r.FullName(), err, &stderr)
	}
	return string(out), nil
}

func gitEnv() []string {
	return []string{
		"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull,
		"GIT_AUTHOR_NAME=" + Writer, "GIT_AUTHOR_EMAIL=writer@example.com",
		"GIT_COMMITTER_NAME=" + Writer, "GIT_COMMITTER_EMAIL=writer@example.com",
	}
}
