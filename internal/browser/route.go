package browser

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"gauntlet/internal/config"
	"gauntlet/internal/run"
)

// nonsense names a page that no app has. It is one word, so it survives being echoed in any style.
const nonsense = "zqxgauntletnowhere"

// A probe is what the app shows for an impossible path.
type probe struct {
	path   string
	once   sync.Once
	screen screen
	err    error
}

// impossiblePath returns the path to compare a route with, or "" if it needs no
// comparing: `expect` is better proof, and the home page is allowed to be the fallback.
func impossiblePath(r config.Route) string {
	path, fragment, _ := strings.Cut(r.Path, "#")
	if prefix, rest, ok := strings.Cut(fragment, "/"); ok && (prefix == "" || prefix == "!") && rest != "" && r.Expect == "" {
		return path + "#" + prefix + "/" + nonsense
	}
	if path, _, _ = strings.Cut(path, "?"); r.Expect != "" || path == "/" || path == "/index.html" {
		return ""
	}
	return "/" + nonsense
}

var (
	loginPath = regexp.MustCompile(`(?i)(^|[/.])(log[-_]?[io]n|sign[-_]?in|sso|o?auth(2|orize|enticate)?)($|[/.])`)
	notFound  = regexp.MustCompile(`(?i)^\W*((error )?404|(error )?(404\W*)?(\w+ )?not found(\W*404)?)\W*$`)
	// Times and request ids differ between two showings of one screen.
	fleeting = regexp.MustCompile(`\d+:\d\d(:\d\d(\.\d+)?)?|\b[0-9a-f][0-9a-f-]{11,}\b`)
)

func (w wrongTurn) finding() finding {
	return finding{Faults: []run.Fault{{Selector: "html", Text: string(w)}}}
}

func badStatus(status int) wrongTurn {
	return wrongTurn(strings.TrimSpace(fmt.Sprintf("The server answered %d %s", status, http.StatusText(status))) + ".")
}

// judgeLanding decides whether opening a route led to a screen of its own.
func (s Site) judgeLanding(r config.Route, shown screen, status int, nowhere *probe) (a arrival) {
	asked, landed := place(s.address(r.Path)), place(shown.URL)
	// A section may open on one of its own pages, such as the form for changing a password.
	deeper := asked != "" && strings.HasPrefix(landed, asked+"/")
	switch {
	case status >= 400:
		a.wrong = badStatus(status)
	case r.Expect != "":
	case loginPath.MatchString(asked) && shown.Password: // what every path shows to a stranger, and here rightly
	case landed != asked && !loginPath.MatchString(asked) && (shown.Password && !deeper || loginPath.MatchString(landed)):
		to, _, _ := strings.Cut(s.local(shown.URL), "?")
		a.wrong = wrongTurn(fmt.Sprintf("The route redirects to a login at %s. Give `web.login` steps that sign in.", shorten(to)))
	case notFound.MatchString(shown.Heading):
		a.wrong = wrongTurn(fmt.Sprintf("The page says %q. Check the route's spelling, or give it an `expect` if this is the right screen.", shown.Heading))
	case nowhere == nil || shown.Blank:
	case nowhere.err != nil:
		if _, refused := errors.AsType[wrongTurn](nowhere.err); !refused {
			a.Doubt = "could not learn what an impossible path shows: " + nowhere.err.Error()
		}
	case place(nowhere.screen.URL) == asked: // the app sends lost visitors here, so here exists
	case sameScreen(nowhere.screen.Content, shown.Content, r.Path):
		a.wrong = "The route shows the same screen as a path that cannot exist. Check its spelling, or give it an `expect` if this is the right screen."
	}
	return a
}

// place reduces an address to the part that names a screen.
func place(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return address
	}
	fragment, _, _ := strings.Cut(u.Fragment, "?")
	return strings.TrimSuffix(strings.TrimSuffix(u.Path, "/")+"/"+strings.Trim(fragment, "!/"), "/")
}

// sameScreen reports whether shown is the screen for an impossible path, with path wherever that one repeats its own.
func sameScreen(impossible, shown, path string) bool {
	plain := func(s string) string { return fleeting.ReplaceAllString(strings.ToLower(s), "0") }
	pieces := strings.Split(plain(impossible), nonsense)
	for i := range pieces {
		pieces[i] = regexp.QuoteMeta(pieces[i])
	}
	// The echo may be escaped, which makes three characters of one.
	echo := fmt.Sprintf(".{0,%d}", min(3*len(path), 1000))
	if len(pieces) == 1 {
		return plain(impossible) == plain(shown)
	}
	same, err := regexp.MatchString("^"+strings.Join(pieces, echo)+"$", plain(shown))
	return same && err == nil
}
