package hub

import (
	"fmt"
	"hash/crc32"
	"maps"
	"net/url"
	"strings"
	"time"
)

// An obj is a JSON object.
type obj map[string]any

func (o obj) with(more obj) obj {
	maps.Copy(o, more)
	return o
}

// withURLs adds NAME_url for each name: fields that GitHub always sends and nobody follows.
func (o obj) withURLs(base, names string) obj {
	for name := range strings.FieldsSeq(names) {
		o[name+"_url"] = base + "/" + name
	}
	return o
}

func links(href, names string) obj {
	o := obj{}
	for name := range strings.FieldsSeq(names) {
		o[name] = obj{"href": href}
	}
	return o
}

// orNull turns a zero value into JSON's null.
func orNull[T comparable](v T) any {
	var zero T
	if v == zero {
		return nil
	}
	return v
}

var epoch = time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)

// ghost is the account that takes over from a deleted one.
const ghost = "ghost"

func nodeID(kind string, id int64) string { return fmt.Sprintf("%s_%d", kind, id) }

func nameID(name string) int64 { return int64(crc32.ChecksumIEEE([]byte(name))) }

func isBot(login string) bool { return strings.HasSuffix(login, "[bot]") }

func (h *Hub) userJSON(login string) obj {
	kind, self := "User", h.APIURL()+"/users/"+url.PathEscape(login)
	if isBot(login) {
		kind = "Bot"
	}
	return obj{
		"login": login, "id": nameID(login), "node_id": nodeID("U", nameID(login)), "type": kind, "site_admin": false,
		"gravatar_id": "", "url": self, "html_url": h.URL + "/" + url.PathEscape(login),
	}.withURLs(self, "avatar followers following gists starred subscriptions organizations repos events received_events")
}

func (r *Repo) association(login string) string {
	switch {
	case login == HiddenWriter:
		return "CONTRIBUTOR"
	case r.roles[login] != "":
		return "MEMBER"
	}
	return "NONE"
}

func (r *Repo) json() obj {
	if r.deleted {
		return nil
	}
	o := obj{
		"id": r.id, "node_id": nodeID("R", r.id), "name": r.Name, "full_name": r.FullName(), "owner": r.hub.userJSON(r.Owner),
		"private": r.private, "fork": r.parent != nil, "default_branch": DefaultBranch,
		"url": r.apiURL(), "html_url": r.URL(), "clone_url": r.CloneURL(),
		"created_at": epoch, "updated_at": epoch, "pushed_at": r.pushed,
		// A multi-select property, which some client libraries cannot decode.
		"custom_properties": obj{"teams": []string{"design", "web"}},
	}
	for value, names := range map[any]string{
		nil:   "description homepage language license mirror_url",
		false: "archived disabled has_discussions has_downloads has_pages has_projects has_wiki",
		true:  "has_issues",
		0:     "forks forks_count network_count open_issues open_issues_count size stargazers_count subscribers_count watchers watchers_count",
	} {
		for name := range strings.FieldsSeq(names) {
			o[name] = value
		}
	}
	return o.withURLs(r.apiURL(), `archive assignees blobs branches collaborators comments commits compare contents contributors
		deployments downloads events forks git git_commits git_refs git_tags hooks issue_comment issue_events issues keys labels languages
		merges milestones notifications pulls releases ssh stargazers statuses subscribers subscription svn tags teams trees`)
}

func (r *Repo) labelJSON(name string) obj {
	return obj{
		"id": nameID(name), "node_id": nodeID("LA", nameID(name)), "url": r.apiURL() + "/labels/" + url.PathEscape(name),
		"name": name, "color": "5319e7", "description": "", "default": false, "archived_at": nil, "archived_by": nil,
	}
}
