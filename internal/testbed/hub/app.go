package hub

import (
	"crypto/rand"
	"encoding/json"
	"html/template"
	"net/http"
	"net/url"
	"slices"
)

var appEvents = []string{"check_run", "issue_comment", "issues", "pull_request", "pull_request_review", "pull_request_review_comment"}

// appJSON describes the App behind a bot's login, and is nil for a person.
func (h *Hub) appJSON(login string) obj {
	id, isApp := map[string]int{Bot: AppID, ActionsBot: 15368, OtherBot: 7}[login]
	if !isApp {
		return nil
	}
	slug := login[:len(login)-len("[bot]")]
	return obj{
		"id": id, "node_id": nodeID("A", int64(id)), "slug": slug, "name": slug, "description": "", "owner": h.userJSON(Admin),
		"external_url": h.URL, "html_url": h.URL + "/apps/" + slug, "created_at": epoch, "updated_at": epoch,
		"permissions": h.permissions, "events": appEvents,
	}
}

func (h *Hub) installationJSON() obj {
	return obj{
		"id": InstallationID, "app_id": AppID, "app_slug": AppSlug, "account": h.userJSON(Admin).with(enterprise),
		"target_id": 1, "target_type": "Organization", "repository_selection": "all",
		"permissions": h.permissions, "events": appEvents, "created_at": epoch, "updated_at": epoch,
		"single_file_name": nil, "suspended_by": nil, "suspended_at": nil,
	}.withURLs(h.APIURL()+"/app/installations", "access_tokens repositories html")
}

func getApp(c *call) reply            { return ok(c.hub.appJSON(Bot)) }
func listInstallations(c *call) reply { return ok(paged(c, []obj{c.hub.installationJSON()})) }
func getRepo(c *call) reply           { return ok(c.repo.json()) }
func getUser(c *call) reply           { return ok(c.hub.userJSON(c.params["username"])) }

// enterprise holds what the description, which takes an account to be a user and an enterprise at once, adds to a user.
var enterprise = obj{"name": Admin, "slug": Admin, "created_at": epoch, "updated_at": epoch}

func getInstallation(c *call) reply {
	if c.repo.parent != nil {
		return notFound()
	}
	return ok(c.hub.installationJSON())
}

func listRepos(c *call) reply {
	repos := slices.DeleteFunc(slices.Clone(c.hub.repos), func(r *Repo) bool { return !c.token.covers(r) })
	return ok(obj{"total_count": len(repos), "repositories": each(paged(c, repos), (*Repo).json)})
}

func getPermission(c *call) reply {
	user := c.params["username"]
	role := c.repo.roles[user]
	if role == "" && !c.repo.private {
		role = "read"
	}
	permission := map[string]string{"admin": "admin", "maintain": "write", "write": "write", "triage": "read", "read": "read", "": "none"}[role]
	return ok(obj{"permission": permission, "role_name": role, "user": c.hub.userJSON(user).with(obj{"role_name": role})})
}

var manifestPage = template.Must(template.New("").Parse(`<!doctype html>
<html lang="en"><title>Create GitHub App</title>
<h1>Create GitHub App</h1><p>{{.Name}}, on a stand-in for GitHub.</p>
<a id="create" href="{{.Next}}">Create GitHub App</a></html>`))

// serveManifestForm is the page where a person confirms an App's manifest.
// Its one link, #create, leads back to the manifest's redirect_url.
func (h *Hub) serveManifestForm(w http.ResponseWriter, r *http.Request) {
	var manifest obj
	err := json.Unmarshal([]byte(r.PostFormValue("manifest")), &manifest)
	redirect, _ := manifest["redirect_url"].(string)
	next, badURL := url.Parse(redirect)
	if err != nil || badURL != nil || manifest["url"] == nil {
		http.Error(w, `Invalid GitHub App configuration: the manifest must be JSON with a "url"`, http.StatusUnprocessableEntity)
		return
	}
	defer h.lock()()
	code := rand.Text()
	h.manifests[code] = manifest
	query := next.Query()
	query.Set("code", code)
	query.Set("state", r.FormValue("state"))
	next.RawQuery = query.Encode()
	_ = manifestPage.Execute(w, obj{"Name": manifest["name"], "Next": next.String()}) // the client may have gone
}

// convertManifest turns the hub's App into the one the manifest describes. A code works once.
func convertManifest(c *call) reply {
	h := c.hub
	manifest, found := h.manifests[c.params["code"]]
	if !found {
		return notFound()
	}
	delete(h.manifests, c.params["code"])
	var in struct {
		Hook        struct{ URL string } `json:"hook_attributes"`
		Permissions Permissions          `json:"default_permissions"`
		Events      []string             `json:"default_events"`
	}
	if err := json.Unmarshal(must(json.Marshal(manifest)), &in); err != nil {
		return invalid(err.Error())
	}
	h.hooks.url, h.hooks.subscribed = in.Hook.URL, in.Events
	if in.Permissions != nil {
		h.permissions = in.Permissions
	}
	return created(h.appJSON(Bot).with(obj{
		"pem": string(h.PrivateKey()), "webhook_secret": WebhookSecret, "client_id": "Iv1.made-up", "client_secret": "made-up",
	}))
}
