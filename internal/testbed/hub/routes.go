package hub

import (
	"net/url"
	"regexp"
	"strings"
)

// What a route needs, besides the permissions of token.allows.
const (
	needsNothing = "nothing"
	needsJWT     = "jwt"
	needsToken   = "token"

	readTalk  = "issues:read pull_requests:read"
	writeTalk = "issues:write pull_requests:write"
)

type route struct {
	method, path string // as GitHub's description spells them
	needs        string
	handle       func(*call) reply
	pattern      *regexp.Regexp
}

// In these paths "~" stands for /repos/{owner}/{repo}.
var routes = []route{
	on("GET /app", needsJWT, getApp),
	on("GET /app/installations", needsJWT, listInstallations),
	on("POST /app/installations/{installation_id}/access_tokens", needsJWT, createToken),
	on("GET /app/hook/deliveries", needsJWT, listDeliveries),
	on("GET /app/hook/deliveries/{delivery_id}", needsJWT, getDelivery),
	on("POST /app/hook/deliveries/{delivery_id}/attempts", needsJWT, redeliver),
	on("POST /app-manifests/{code}/conversions", needsNothing, convertManifest),
	on("GET /installation/repositories", needsToken, listRepos),
	on("DELETE /installation/token", needsToken, revokeToken),
	on("GET /user", needsToken, func(*call) reply { return forbidden() }),
	on("GET /users/{username}", needsToken, getUser),
	on("GET /search/issues", needsToken, searchIssues),
	on("POST "+graphQLPath, needsToken, graphQL),

	on("GET ~", "metadata:read", getRepo),
	on("GET ~/installation", needsJWT, getInstallation),
	on("GET ~/collaborators/{username}/permission", "metadata:read", getPermission),
	on("GET ~/rules/branches/{branch}", "metadata:read", listRules),

	on("GET ~/pulls", "pull_requests:read", listPulls),
	on("POST ~/pulls", "pull_requests:write", createPull),
	on("GET ~/pulls/{pull_number}", "pull_requests:read contents:read", getPull),
	on("PATCH ~/pulls/{pull_number}", "pull_requests:write", updatePull),
	on("GET ~/pulls/{pull_number}/files", "pull_requests:read", listFiles),
	on("GET ~/pulls/{pull_number}/commits", "pull_requests:read", listCommits),
	on("GET ~/pulls/{pull_number}/reviews", "pull_requests:read", listReviews),
	on("POST ~/pulls/{pull_number}/reviews", "pull_requests:write", createReview),
	on("PUT ~/pulls/{pull_number}/reviews/{review_id}", "pull_requests:write", updateReview),
	on("DELETE ~/pulls/{pull_number}/reviews/{review_id}", "pull_requests:write", deleteReview),
	on("GET ~/pulls/{pull_number}/reviews/{review_id}/comments", "pull_requests:read", listReviewComments),
	on("GET ~/pulls/{pull_number}/comments", "pull_requests:read", listReviewComments),
	on("POST ~/pulls/{pull_number}/comments", "pull_requests:write", createReviewComment),
	on("POST ~/pulls/{pull_number}/comments/{comment_id}/replies", "pull_requests:write", createReply),
	on("GET ~/pulls/comments/{comment_id}", "pull_requests:read", getComment),
	on("PATCH ~/pulls/comments/{comment_id}", "pull_requests:write", updateComment),
	on("GET ~/pulls/comments/{comment_id}/reactions", "pull_requests:read", listReactions),
	on("POST ~/pulls/comments/{comment_id}/reactions", "pull_requests:write", createReaction),

	on("GET ~/issues", readTalk, listIssues),
	on("POST ~/issues", "issues:write", createIssue),
	on("GET ~/issues/{issue_number}", readTalk, getIssue),
	on("PATCH ~/issues/{issue_number}", writeTalk, updateIssue),
	on("GET ~/issues/{issue_number}/events", readTalk, listIssueEvents),
	on("GET ~/issues/{issue_number}/comments", readTalk, listComments),
	on("POST ~/issues/{issue_number}/comments", writeTalk, createComment),
	on("GET ~/issues/comments/{comment_id}", readTalk, getComment),
	on("PATCH ~/issues/comments/{comment_id}", writeTalk, updateComment),
	on("DELETE ~/issues/comments/{comment_id}", writeTalk, deleteComment),
	on("GET ~/issues/comments/{comment_id}/reactions", "issues:read", listReactions),
	on("POST ~/issues/comments/{comment_id}/reactions", "issues:write", createReaction),
	on("POST ~/issues/{issue_number}/labels", writeTalk, addLabels),
	on("DELETE ~/issues/{issue_number}/labels/{name}", writeTalk, removeLabel),
	on("POST ~/labels", writeTalk, createLabel),

	on("POST ~/check-runs", "checks:write", createCheck),
	on("GET ~/check-runs/{check_run_id}", "checks:read", getCheck),
	on("PATCH ~/check-runs/{check_run_id}", "checks:write", updateCheck),
	on("GET ~/commits/{ref}/check-runs", "checks:read", listChecks),

	on("GET ~/branches/{branch}", "contents:read", getBranch),
	on("GET ~/contents/{path}", "contents:read", getContents),
	on("POST ~/git/blobs", "contents:write", createBlob),
	on("POST ~/git/trees", "contents:write", createTree),
	on("POST ~/git/commits", "contents:write", createCommit),
	on("GET ~/git/commits/{commit_sha}", "contents:read", getCommit),
	on("GET ~/git/ref/{ref}", "contents:read", getRef),
	on("GET ~/git/matching-refs/{ref}", "contents:read", listRefs),
	on("POST ~/git/refs", "contents:write", createRef),
	on("PATCH ~/git/refs/{ref}", "contents:write", updateRef),
	on("DELETE ~/git/refs/{ref}", "contents:write", deleteRef),
}

var placeholder = regexp.MustCompile(`\{\w+\}`)

func on(operation, needs string, handle func(*call) reply) route {
	method, path, _ := strings.Cut(strings.Replace(operation, "~", "/repos/{owner}/{repo}", 1), " ")
	pattern := placeholder.ReplaceAllStringFunc(path, func(p string) string {
		name, matches := strings.Trim(p, "{}"), `[^/]+`
		switch {
		case strings.HasSuffix(name, "_id"), strings.HasSuffix(name, "_number"):
			matches = `\d+`
		case name == "ref", name == "branch", name == "path":
			matches = `.+`
		}
		return "(?P<" + name + ">" + matches + ")"
	})
	return route{method, path, needs, handle, regexp.MustCompile("^" + pattern + "$")}
}

func match(method, escapedPath string) (*route, map[string]string) {
	for i, r := range routes {
		m := r.pattern.FindStringSubmatch(escapedPath)
		if m == nil || r.method != method {
			continue
		}
		params := map[string]string{}
		for j, name := range r.pattern.SubexpNames()[1:] {
			params[name] = must(url.PathUnescape(m[j+1]))
		}
		return &routes[i], params
	}
	return nil, nil
}
