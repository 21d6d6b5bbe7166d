package hub

import (
	"maps"
	"net/http"
	"slices"
	"strings"
)

const noCommit = "0000000000000000000000000000000000000000"

func (r *Repo) refJSON(name, sha string) obj {
	return obj{"ref": name, "node_id": "REF_" + sha, "url": r.apiURL() + "/git/refs", "object": r.objectJSON("commit", sha).with(obj{"type": "commit"})}
}

// ref returns the full name of the ref in the path, and its commit or "".
func (c *call) ref() (name, sha string) {
	name = "refs/" + c.params["ref"]
	return name, c.repo.Refs(name)[name]
}

func refProblem(why string) reply { return failure(http.StatusUnprocessableEntity, why) }

func getRef(c *call) reply {
	if name, sha := c.ref(); sha != "" {
		return ok(c.repo.refJSON(name, sha))
	}
	return notFound()
}

func listRefs(c *call) reply {
	refs := c.repo.Refs("refs/" + c.params["ref"])
	return ok(each(slices.Sorted(maps.Keys(refs)), func(name string) obj { return c.repo.refJSON(name, refs[name]) }))
}

func createRef(c *call) reply {
	var in struct{ Ref, SHA string }
	c.decode(&in)
	switch {
	case !strings.HasPrefix(in.Ref, "refs/") || strings.Count(in.Ref, "/") < 2:
		return refProblem("Reference name must start with 'refs/' and have at least two slashes.")
	case c.repo.Refs(in.Ref)[in.Ref] != "":
		return refProblem("Reference already exists")
	}
	return c.moveRef(in.Ref, noCommit, in.SHA, created(c.repo.refJSON(in.Ref, in.SHA)))
}

func updateRef(c *call) reply {
	var in struct {
		SHA   string
		Force bool
	}
	c.decode(&in)
	name, was := c.ref()
	if was != "" && !in.Force && !c.repo.isAncestor(was, in.SHA) {
		return refProblem("Update is not a fast forward")
	}
	return c.moveRef(name, was, in.SHA, ok(c.repo.refJSON(name, in.SHA)))
}

func deleteRef(c *call) reply {
	name, was := c.ref()
	return c.moveRef(name, was, noCommit, reply{status: http.StatusNoContent})
}

func (c *call) moveRef(name, from, to string, success reply) reply {
	r := c.repo
	switch {
	case from == "":
		return refProblem("Reference does not exist")
	case to != noCommit && r.resolve(to) == "":
		return refProblem("Object does not exist")
	case strings.HasPrefix(name, "refs/pull/"):
		return refProblem("refs/pull/* is read-only.")
	}
	if refused, is := r.refusal(c.token, name, from, to); is {
		return refused
	}
	if _, err := r.run("", nil, "update-ref", name, to, from); err != nil {
		return refProblem("Reference update failed")
	}
	r.followBranches(c.token.login)
	return success
}

func getBranch(c *call) reply {
	r, name := c.repo, c.params["branch"]
	sha := r.resolve("refs/heads/" + name)
	if sha == "" {
		return failure(http.StatusNotFound, "Branch not found")
	}
	return ok(obj{
		"name": name, "commit": r.commitJSON(r.log("-1", sha)[0]), "_links": obj{"html": r.URL(), "self": r.apiURL()},
		"protected": len(r.rulesFor(name)) > 0, "protection": obj{"enabled": false},
	}.withURLs(r.apiURL(), "protection"))
}
