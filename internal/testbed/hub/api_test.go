package hub

import (
	"fmt"
	"html"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"
)

func TestTokens(t *testing.T) {
	c := setUp(t)
	const mint = "POST /app/installations/9001/access_tokens"
	app := c.asApp(AppID, time.Minute)
	for _, wrong := range []client{c, c.asApp(1, time.Minute), c.asApp(AppID, time.Hour), c.asApp(AppID, -time.Minute)} {
		wrong.want(401, mint, nil)
	}
	c.equal(app.want(200, "GET /app", nil).get("slug"), AppSlug)
	c.equal(app.want(200, "GET /app/installations", nil).get("0.id"), app.want(200, "GET ~/installation", nil).get("id"))
	app.want(422, mint, obj{"permissions": obj{"workflows": "write"}})

	c.hub.NewRepo("kitchen/secret", Files{"a": "a"}).MakePrivate()
	narrow := c.as(app.want(201, mint, obj{"repositories": []string{"recipes"}, "permissions": obj{"pull_requests": "read"}}).get("token"))
	c.equal(len(narrow.token), 520)
	c.equal(narrow.want(200, "GET /installation/repositories", nil).get("total_count"), 1)
	c.equal(narrow.want(200, "GET ~", nil).get("custom_properties.teams.#"), 2)
	narrow.want(404, "GET /repos/kitchen/secret", nil)
	narrow.want(403, "POST ~/issues/1/comments", obj{"body": "hello"})
	narrow.want(204, "DELETE /installation/token", nil)
	narrow.want(401, "GET ~", nil)
	c.want(403, "GET /user", nil)
	c.hub.ExpireTokens()
	c.want(401, "GET ~", nil)
}

func TestManifestFlow(t *testing.T) {
	c := setUp(t)
	manifest := `{"name":"Mine","url":"http://app.test","redirect_url":"http://app.test/done","default_permissions":{"contents":"read"}}`
	resp, err := http.PostForm(c.hub.URL+"/settings/apps/new?state=s", url.Values{"manifest": {manifest}})
	check(err)
	defer resp.Body.Close()
	link := regexp.MustCompile(`href="(.*)"`).FindSubmatch(must(io.ReadAll(resp.Body)))[1]
	next := must(url.Parse(html.UnescapeString(string(link)))).Query()
	c.equal(next.Get("state"), "s")
	convert := "POST /app-manifests/" + next.Get("code") + "/conversions"
	c.equal(c.want(201, convert, nil).get("pem"), string(c.hub.PrivateKey()))
	c.want(404, convert, nil)
	c.as(c.hub.Token()).want(403, "POST ~/issues/1/comments", obj{"body": "hello"})
}

func TestPermissionIsNotAssociation(t *testing.T) {
	c := setUp(t)
	for user, want := range map[string]string{Admin: "admin", Maintainer: "write", HiddenWriter: "write", Triager: "read", Outsider: "read"} {
		c.equal(c.want(200, "GET ~/collaborators/"+user+"/permission", nil).get("permission"), want)
	}
	c.equal(answer{text: string(c.pull.Comment(HiddenWriter, "hi").Payload)}.get("comment.author_association"), "CONTRIBUTOR")
}

func TestAReviewIsRefusedWhole(t *testing.T) {
	c := setUp(t)
	with := func(comment obj) obj {
		good := obj{"path": "list.txt", "line": 5, "body": "fine"}
		return obj{"comments": []obj{good, obj{"path": "list.txt", "body": "hm"}.with(comment)}}
	}
	for _, tc := range []struct {
		review obj
		why    string
	}{
		{with(obj{"line": 9}), "Line could not be resolved"},
		{with(obj{"line": 30, "start_line": 5}), "same hunk"},
		{with(obj{"line": 5, "start_line": 5}), "must precede"},
		{with(obj{"line": 1, "path": "other.txt"}), "Path could not be resolved"},
		{with(obj{"line": 1, "path": "dot.png"}), "Line could not be resolved"},
		{with(obj{"line": 5, "subject_type": "file"}), "Field is not defined"},
		{obj{"commit_id": c.repo.Git("rev-parse", DefaultBranch)}, "commitOID"},
		{obj{"body": ""}, "blank"},
		{obj{"body": strings.Repeat("a", 65537)}, "too long"},
	} {
		c.contains(c.want(422, "POST ~/pulls/1/reviews", obj{"event": "COMMENT", "body": "verdict"}.with(tc.review)).get("errors.0"), tc.why)
	}
	c.as(c.repo.ActionsToken(nil)).want(422, "POST ~/pulls/1/reviews", obj{"event": "APPROVE"})
	c.equal(len(c.pull.Reviews())+len(c.pull.ReviewComments()), 0)

	pending := c.want(200, "POST ~/pulls/1/reviews", obj{}).get("id")
	c.contains(c.want(422, "POST ~/pulls/1/reviews", obj{}).text, "one pending review")
	c.want(200, "DELETE ~/pulls/1/reviews/"+pending, nil)
}

func TestThreads(t *testing.T) {
	c := setUp(t)
	review := c.want(200, "POST ~/pulls/1/reviews", obj{"event": "COMMENT", "body": "verdict", "comments": []obj{
		{"path": "list.txt", "start_line": 2, "line": 8, "body": "range"}, {"path": "list.txt", "line": 30, "side": "LEFT", "body": "old"},
	}}).get("id")
	c.want(200, "PUT ~/pulls/1/reviews/"+review, obj{"body": "edited"})
	first := c.want(200, "GET ~/pulls/1/reviews/"+review+"/comments", nil).get("0.id")
	c.want(201, "POST ~/pulls/1/comments/"+first+"/replies", obj{"body": "fixed"})
	c.want(201, "POST ~/pulls/1/comments", obj{"body": "file", "path": "dot.png", "subject_type": "file", "commit_id": c.pull.Head()})
	c.want(201, "POST ~/pulls/comments/"+first+"/reactions", obj{"content": "eyes"})
	c.want(404, "POST ~/issues/comments/"+first+"/reactions", obj{"content": "eyes"})
	c.equal(c.want(200, "GET ~/pulls/1/reviews", nil).get("0.body"), "edited")

	threads := c.want(200, "POST /api/graphql", obj{"variables": obj{"n": 1}, "query": `query($n: Int!) { repository(owner: "kitchen", name: "recipes") {
		pullRequest(number: $n) { reviewThreads(first: 2) { nodes { id comments(first: 9) { nodes { id } } } } } } }`})
	const page = "data.repository.pullRequest.reviewThreads."
	c.equal([]string{threads.get(page + "nodes.0.comments.nodes.#"), threads.get(page + "pageInfo.hasNextPage")}, []string{"2", "true"})
	resolve := func(c client, id string) string {
		return c.want(200, "POST /api/graphql", obj{"query": `mutation { resolveReviewThread(input: {threadId: "` + id + `"}) { thread { id } } }`}).text
	}
	c.contains(resolve(c, threads.get(page+"nodes.0.comments.nodes.0.id")), "NOT_FOUND")
	c.contains(resolve(c.as(c.repo.ActionsToken(Permissions{"pull_requests": "write"})), threads.get(page+"nodes.0.id")), "FORBIDDEN")
	resolve(c, threads.get(page+"nodes.0.id"))
	c.equal(c.pull.ReviewComments()[0].Resolved, true)

	c.pull.Push(Writer, "Take one back", Files{"list.txt": numbered(5)})
	comments := c.want(200, "GET ~/pulls/1/comments", nil)
	c.equal([]string{comments.get("0.line"), comments.get("1.line")}, []string{"8", "<nil>"})
}

func TestConversation(t *testing.T) {
	c := setUp(t)
	for i := range 31 {
		c.pull.Comment(Outsider, fmt.Sprint("comment ", i))
	}
	c.contains(c.want(200, "GET ~/issues/1/comments", nil).header.Get("Link"), `page=2>; rel="next"`)
	c.equal(c.want(200, "GET ~/issues/1/comments?page=2", nil).get("0.body"), "comment 30")

	own := "~/issues/comments/" + c.want(201, "POST ~/issues/1/comments", obj{"body": "mine"}).get("id")
	c.want(200, "PATCH "+own, obj{"body": "- [ ] soup\n- [ ] bread"})
	c.want(201, "POST "+own+"/reactions", obj{"content": "+1"})
	c.want(200, "POST "+own+"/reactions", obj{"content": "+1"})
	ticked := c.pull.Tick(Writer, c.pull.Comments()[31].ID, "bread")
	c.equal(answer{text: string(ticked.Payload)}.get("comment.body"), "- [ ] soup\n- [x] bread")
	c.pull.Delete(Admin, ticked.CommentID)
	c.want(404, "GET "+own, nil)

	c.want(200, "POST ~/issues/1/labels", []string{"a/b"})
	c.want(200, "DELETE ~/issues/1/labels/a%2Fb", nil)
	c.equal(c.want(200, "GET ~/issues/1/events", nil).get("1.event"), "unlabeled")
	c.want(201, "POST ~/labels", obj{"name": "debt"})
	c.want(422, "POST ~/labels", obj{"name": "Debt"})
	c.want(201, "POST ~/issues", obj{"title": "Pay later", "labels": []string{"debt"}})
	c.equal(c.want(200, "GET ~/issues?labels=debt", nil).get("#"), 1)
	c.equal(c.want(200, "GET /search/issues?q="+url.QueryEscape(`repo:kitchen/recipes is:issue "pay later"`), nil).get("items.0.number"), 2)
	c.want(200, "PATCH ~/issues/2", obj{"state": "closed"})
	c.equal(c.want(200, "GET ~/issues", nil).get("#"), 1)

	c.repo.Push(Writer, "second", "Second", Files{"b": "b"})
	c.want(201, "POST ~/pulls", obj{"title": "Second", "head": "second", "base": DefaultBranch})
	c.equal(c.want(200, "GET ~/pulls?head=kitchen:second", nil).get("0.number"), 3)
	c.want(422, "POST ~/pulls/3/reviews", obj{"event": "APPROVE"})
}

func TestCheckRuns(t *testing.T) {
	c := setUp(t)
	note := obj{"path": "list.txt", "start_line": 1, "end_line": 1, "annotation_level": "notice", "message": "hm"}
	output := obj{"title": "Running", "summary": "so far", "annotations": []obj{note}}
	run := "~/check-runs/" + c.want(201, "POST ~/check-runs", obj{"name": "gauntlet", "head_sha": c.pull.Head(), "status": "in_progress", "output": output}).get("id")
	c.contains(c.want(422, "PATCH "+run, obj{"output": obj{"title": "t", "summary": strings.Repeat("é", 40000)}}).text, "bytesize")
	c.as(c.repo.ActionsToken(nil)).want(403, "PATCH "+run, obj{"conclusion": "success"})
	c.want(200, "PATCH "+run, obj{"conclusion": "action_required", "output": output, "actions": []obj{{"label": "Continue", "identifier": "go", "description": "Next"}}})

	got := c.want(200, "GET ~/commits/feature/check-runs?check_name=gauntlet", nil)
	c.equal([]string{got.get("check_runs.0.status"), got.get("check_runs.0.output.annotations_count")}, []string{"completed", "2"})
	c.equal(answer{text: string(c.pull.Click(Writer, "Continue").Payload)}.get("requested_action.identifier"), "go")
}

func TestDeparturesFromTheDescriptionAreCaught(t *testing.T) {
	c := setUp(t)
	c.want(404, "GET ~/invented", nil)
	c.equal(len(c.hub.TakeViolations()), 1)
	if !Validating() {
		t.Skip("GitHub's REST description is absent")
	}
	c.want(200, "GET ~/issues?state=sideways", nil)
	c.want(422, "POST ~/issues/1/comments", obj{"text": "misnamed"})
	c.equal(len(c.hub.TakeViolations()), 2)
}
