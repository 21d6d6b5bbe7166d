package hub

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"
)

// A Commit is a git commit.
type Commit struct {
	SHA, Tree     string
	Parents       []string
	Author, Email string
	Date          time.Time
	Message       string
	Signed        bool
}

// log lists commits, oldest first.
func (r *Repo) log(revs ...string) (commits []Commit) {
	out := r.git(append([]string{"log", "-z", "--reverse", "--format=%H%n%T%n%P%n%an%n%ae%n%aI%n%B"}, revs...)...)
	for entry := range strings.SplitSeq(out, "\x00") {
		if f := strings.SplitN(entry, "\n", 7); len(f) == 7 {
			date := must(time.Parse(time.RFC3339, f[5])).UTC()
			commits = append(commits, Commit{f[0], f[1], strings.Fields(f[2]), f[3], f[4], date, strings.TrimSpace(f[6]), r.signed(f[0])})
		}
	}
	return commits
}

func (r *Repo) objectJSON(kind, sha string) obj {
	return obj{"sha": sha, "url": fmt.Sprintf("%s/git/%ss/%s", r.apiURL(), kind, sha), "html_url": r.URL() + "/" + kind + "/" + sha}
}

// gitCommitJSON is a commit as the git data API shows it.
func (r *Repo) gitCommitJSON(k Commit) obj {
	person, reason := obj{"name": k.Author, "email": k.Email, "date": k.Date}, "unsigned"
	if k.Signed {
		reason = "valid"
	}
	return r.objectJSON("commit", k.SHA).with(obj{
		"node_id": "C_" + k.SHA, "message": k.Message, "author": person, "committer": person, "comment_count": 0,
		"tree": r.objectJSON("tree", k.Tree), "parents": each(k.Parents, func(sha string) obj { return r.objectJSON("commit", sha) }),
		"verification": obj{"verified": k.Signed, "reason": reason, "signature": nil, "payload": nil, "verified_at": nil},
	})
}

// commitJSON is a commit as the rest of the API shows it.
func (r *Repo) commitJSON(k Commit) obj {
	inner := r.gitCommitJSON(k)
	return r.objectJSON("commit", k.SHA).with(obj{
		"node_id": inner["node_id"], "commit": inner, "parents": inner["parents"], "author": nil, "committer": nil,
	}).withURLs(r.apiURL(), "comments")
}

func (r *Repo) writeBlob(contents string) string {
	return strings.TrimSpace(must(r.run(contents, nil, "hash-object", "-w", "--stdin")))
}

func createBlob(c *call) reply {
	var in struct{ Content, Encoding string }
	c.decode(&in)
	if in.Encoding == "base64" {
		data, err := base64.StdEncoding.DecodeString(in.Content)
		if err != nil {
			return invalid("content is not valid Base64")
		}
		in.Content = string(data)
	}
	return created(c.repo.objectJSON("blob", c.repo.writeBlob(in.Content)))
}

func createTree(c *call) reply {
	var in struct {
		Base string `json:"base_tree"`
		Tree []struct {
			Path, Mode   string
			SHA, Content *string
		}
	}
	c.decode(&in)
	r := c.repo
	var changes strings.Builder
	for _, e := range in.Tree {
		mode, sha := "0", noCommit
		if e.Content != nil {
			mode, sha = e.Mode, r.writeBlob(*e.Content)
		} else if e.SHA != nil {
			mode, sha = e.Mode, *e.SHA
		}
		fmt.Fprintf(&changes, "%s %s\t%s\x00", mode, sha, e.Path)
	}
	index := filepath.Join(r.Dir, "api-index")
	defer os.Remove(index)
	var out string
	for _, step := range [][]string{{"read-tree", cmp.Or(in.Base, "--empty")}, {"update-index", "-z", "--index-info"}, {"write-tree"}} {
		var err error
		if out, err = r.run(changes.String(), []string{"GIT_INDEX_FILE=" + index}, step...); err != nil {
			return invalid("Invalid tree info: " + err.Error())
		}
	}
	sha, entries := strings.TrimSpace(out), []obj{}
	for entry := range strings.SplitSeq(r.git("ls-tree", "-z", sha), "\x00") {
		if meta, name, found := strings.Cut(entry, "\t"); found {
			f := strings.Fields(meta)
			entries = append(entries, obj{"path": name, "mode": f[0], "type": f[1], "sha": f[2]})
		}
	}
	return created(r.objectJSON("tree", sha).with(obj{"tree": entries, "truncated": false}))
}

// createCommit signs a commit only if the request names no author, committer or signature.
func createCommit(c *call) reply {
	type person struct{ Name, Email, Date string }
	var in struct {
		Message, Tree, Signature string
		Parents                  []string
		Author, Committer        *person
	}
	c.decode(&in)
	author := cmp.Or(in.Author, &person{Name: c.token.login, Email: c.token.login + "@users.noreply.example.com"})
	args := []string{"commit-tree", in.Tree}
	for _, parent := range in.Parents {
		args = append(args, "-p", parent)
	}
	env := []string{
		"GIT_AUTHOR_NAME=" + author.Name, "GIT_AUTHOR_EMAIL=" + author.Email, "GIT_AUTHOR_DATE=" + author.Date,
		"GIT_COMMITTER_NAME=GitHub", "GIT_COMMITTER_EMAIL=noreply@example.com",
	}
	out, err := c.repo.run(in.Message, env, args...)
	if err != nil {
		return invalid("Tree or parent SHA does not exist")
	}
	sha := strings.TrimSpace(out)
	if in.Author == nil && in.Committer == nil && in.Signature == "" && !c.repo.hub.faults.strikes(Unsigned, describe(c.Request)) {
		c.repo.sign(sha)
	}
	return created(c.repo.gitCommitJSON(c.repo.log("-1", sha)[0]))
}

func getCommit(c *call) reply {
	sha := c.repo.resolve(c.params["commit_sha"])
	if sha == "" {
		return notFound()
	}
	return ok(c.repo.gitCommitJSON(c.repo.log("-1", sha)[0]))
}

// getContents serves files, not folders.
func getContents(c *call) reply {
	name, rev := c.params["path"], cmp.Or(c.query("ref"), DefaultBranch)
	contents, found := c.repo.File(rev, name)
	if !found {
		return notFound()
	}
	self := c.repo.apiURL() + "/contents"
	return ok(obj{
		"type": "file", "name": path.Base(name), "path": name, "sha": c.repo.git("rev-parse", rev+":"+name), "size": len(contents),
		"encoding": "base64", "content": []byte(contents), "url": self, "_links": obj{"self": self, "git": nil, "html": nil},
	}.withURLs(self, "git html download"))
}
