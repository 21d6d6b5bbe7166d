package app

import (
	"crypto/rand"
	"errors"
	"net/netip"
	"net/url"
	"regexp"
	"strings"
)

// permissions are all that the App asks for.
var permissions = []struct{ Name, Title, Level, Use string }{
	{"contents", "Contents", "write", "Push builders’ branches, landed work and the run’s record"},
	{"pull_requests", "Pull requests", "write", "Post reviews and reports"},
	{"checks", "Checks", "write", "Show the check run and its buttons"},
	{"issues", "Issues", "write", "Hear commands, react to them, and answer on issues"},
	{"metadata", "Metadata", "read", "See who has write access"},
}

var events = []string{"check_run", "issue_comment", "pull_request", "pull_request_review_comment"}

// manifest describes the App to GitHub, which then sends the browser to done.
func manifest(address, done string) map[string]any {
	levels := map[string]string{}
	for _, p := range permissions {
		levels[p.Name] = p.Level
	}
	return map[string]any{
		// A name must be unique across GitHub.
		"name":        "Gauntlet " + strings.ToLower(rand.Text()[:5]),
		"description": "Finishes pull requests with builders, measured gates and fresh critics.",
		"url":         address, "redirect_url": done, "hook_attributes": map[string]any{"url": address + "/webhook"},
		"public": false, "default_permissions": levels, "default_events": events,
	}
}

// publicAddress tidies the server's address as a person typed it. An Enterprise Server may reach what github.com cannot.
func publicAddress(typed string, enterprise bool) (string, error) {
	typed = strings.TrimSpace(typed)
	if !strings.Contains(typed, "://") {
		typed = "https://" + typed
	}
	u, err := url.Parse(typed)
	if err != nil || u.Hostname() == "" || u.User != nil || u.Scheme != "https" && u.Scheme != "http" {
		return "", errors.New("That is not a web address. Write one such as https://gauntlet.example.com.")
	}
	ip, _ := netip.ParseAddr(u.Hostname())
	if !enterprise && (strings.EqualFold(u.Hostname(), "localhost") || ip.IsLoopback() || ip.IsPrivate() || ip.IsUnspecified()) {
		return "", errors.New("GitHub cannot reach that address. Give the public one of this server, or of a tunnel to it.")
	}
	return u.Scheme + "://" + u.Host + strings.TrimSuffix(strings.TrimRight(u.EscapedPath(), "/"), "/webhook"), nil
}

var accountName = regexp.MustCompile(`^[\w-]{1,100}$`)

// creationPage returns where on GitHub an App is made for an organisation or, with none, for whoever is signed in.
func creationPage(web, organisation string) (string, error) {
	organisation = strings.Trim(strings.TrimPrefix(strings.TrimSpace(organisation), web), "@/")
	switch {
	case organisation == "":
		return web + "/settings/apps/new", nil
	case !accountName.MatchString(organisation):
		return "", errors.New("Write the organisation as it is in its address on GitHub, with no spaces.")
	}
	return web + "/organizations/" + organisation + "/settings/apps/new", nil
}
