package hub

import (
	"math/rand/v2"
	"testing"
)

func TestPushMovesThePullRequest(t *testing.T) {
	c := setUp(t)
	w, before := c.clone(), c.pull.Head()
	large := make([]byte, 2<<20) // git sends this in chunks
	must(rand.NewChaCha8([32]byte{}).Read(large))
	after := w.commit("large.bin", string(large))
	w.push("", "HEAD:feature", "HEAD:refs/gauntlet/pr/1")

	c.equal(c.repo.Refs("refs/pull/")["refs/pull/1/head"], after)
	c.equal(c.repo.Pushes(), 1)
	events := c.hub.Events()
	last := answer{text: string(events[len(events)-1].Payload)}
	c.equal([]string{last.get("action"), last.get("before"), last.get("after"), last.get("sender.login")}, []string{"synchronize", before, after, Bot})
	w.push("hidden ref", "+HEAD~1:refs/pull/1/head")

	c.hub.Inject(StaleHead, "GET .*/pulls/1$")
	c.equal(c.want(200, "GET ~/pulls/1", nil).get("head.sha"), before)
	c.equal(c.want(200, "GET ~/pulls/1", nil).get("head.sha"), after)

	c.hub.Inject(BadGateway, "git-receive-pack")
	w.push("502", ":feature")
	c.equal(c.pull.State(), "closed")
}

func TestPushesObeyTokensAndRules(t *testing.T) {
	c := setUp(t)
	w := c.clone()
	w.commit("a.txt", "a")
	clone{c.as("wrong"), w.dir}.push("Authentication failed", "HEAD:feature")
	clone{c.as(c.repo.ActionsToken(Permissions{"contents": "read"})), w.dir}.push("403", "HEAD:feature")

	c.repo.SetRules(Rule{Type: RequireSignatures, Branches: "feature"}, Rule{Type: RestrictCreation, Branches: "gauntlet/*"})
	w.push("verified signatures", "HEAD:feature", "HEAD:refs/gauntlet/pr/1")
	c.equal(len(c.repo.Refs("refs/gauntlet/")), 0)
	w.push("creations being restricted", "HEAD:refs/heads/gauntlet/pr-1/x")
	c.equal(c.want(200, "GET ~/rules/branches/gauntlet/pr-1/x", nil).get("0.type"), "creation")
	c.equal(c.want(200, "GET ~/rules/branches/main", nil).get("#"), 0)

	w.commit(".github/workflows/ci.yml", "on: push")
	w.push("without `workflows` permission", "HEAD:refs/gauntlet/pr/1")
	c.hub.SetPermission("workflows", "write")
	clone{c.as(c.hub.Token()), w.dir}.push("", "HEAD:refs/heads/ci")
	c.repo.SetRules(Rule{Type: StaleWorkflows, Branches: "*"})
	w.push("without `workflows` permission", "HEAD:refs/heads/again")
}

func TestOnlyCommitsWithNoAuthorAreSigned(t *testing.T) {
	c := setUp(t)
	c.repo.SetRules(Rule{Type: RequireSignatures, Branches: "*"})
	head := c.pull.Head()
	blob := c.want(201, "POST ~/git/blobs", obj{"content": "aGk=", "encoding": "base64"}).get("sha")
	tree := c.want(201, "POST ~/git/trees", obj{"base_tree": c.want(200, "GET ~/git/commits/"+head, nil).get("tree.sha"), "tree": []obj{
		{"path": "deep/hi.txt", "mode": "100644", "type": "blob", "sha": blob},
		{"path": "other.txt", "mode": "100644", "type": "blob", "sha": nil},
	}}).get("sha")
	commit := obj{"message": "Say hi", "tree": tree, "parents": []string{head}}
	signed := c.want(201, "POST ~/git/commits", commit).get("sha")
	unsigned := c.want(201, "POST ~/git/commits", commit.with(obj{"author": obj{"name": "a", "email": "a@example.com"}})).get("sha")

	c.contains(c.want(422, "PATCH ~/git/refs/heads/feature", obj{"sha": unsigned}).text, "verified signatures")
	c.want(200, "PATCH ~/git/refs/heads/feature", obj{"sha": signed})
	c.want(422, "PATCH ~/git/refs/heads/feature", obj{"sha": head})
	c.equal(c.pull.Head(), signed)
	c.equal(c.want(200, "GET ~/contents/deep/hi.txt?ref=feature", nil).get("content"), "aGk=")
	c.want(404, "GET ~/contents/other.txt?ref=feature", nil)
	c.equal(c.want(200, "GET ~/branches/feature", nil).get("commit.commit.verification.verified"), true)

	c.want(201, "POST ~/git/refs", obj{"ref": "refs/gauntlet/pr/12", "sha": head})
	c.contains(c.want(422, "POST ~/git/refs", obj{"ref": "refs/gauntlet/pr/12", "sha": head}).text, "already exists")
	c.equal(c.want(200, "GET ~/git/matching-refs/gauntlet/pr/1", nil).get("#"), 1)
	c.want(404, "GET ~/git/ref/gauntlet/pr/1", nil)
	c.want(204, "DELETE ~/git/refs/gauntlet/pr/12", nil)
	c.want(422, "DELETE ~/git/refs/gauntlet/pr/12", nil)
}

func TestFilesComeFromTheMergeBase(t *testing.T) {
	c := setUp(t)
	c.repo.Push(Admin, DefaultBranch, "Move on", Files{"new.txt": "on main"})
	c.pull.Push(Writer, "Rename", Files{"other.txt": Deleted, `ödd "name".txt`: "untouched\n"})
	files := c.want(200, "GET ~/pulls/1/files", nil)
	c.equal([]string{files.get("#"), files.get("0.patch"), files.get("1.changes"), files.get("2.filename"), files.get("2.previous_filename")},
		[]string{"3", "<nil>", "4", `ödd "name".txt`, "other.txt"})
	c.equal(c.want(200, "GET ~/pulls/1/commits", nil).get("#"), 2)
	c.pull.ForcePush(Writer, "Start again", Files{"again.txt": "again"})
	c.equal(len(c.pull.Commits()), 1)
	c.pull.Merge(Admin)
	c.equal(c.want(200, "GET ~/pulls/1", nil).get("merged"), true)
}

func TestForks(t *testing.T) {
	c := setUp(t)
	p := c.repo.OpenPull(Proposal{Author: Outsider, Fork: true, Branch: "gift", Files: Files{"gift.txt": "1"}})
	head := p.Push(Outsider, "More", Files{"gift.txt": "2"})
	c.equal(c.repo.Refs("refs/pull/2/")["refs/pull/2/head"], head)
	c.equal(len(c.repo.Refs("refs/heads/gift")), 0)
	c.equal(c.want(200, "GET ~/pulls/2", nil).get("head.repo.full_name"), "outsider/recipes")
	c.want(403, "POST /repos/outsider/recipes/git/refs", obj{"ref": "refs/heads/x", "sha": head})
	p.DeleteFork()
	p.DeleteAuthor()
	c.equal(c.want(200, "GET ~/pulls/2", nil).get("head.repo"), nil)
	c.equal(answer{text: string(p.Label(Writer, "gauntlet").Payload)}.get("pull_request.user"), nil)
}
