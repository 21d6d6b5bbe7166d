package browser

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/go-rod/rod/lib/proto"

	"gauntlet/internal/run"
)

var (
	// What fetch, XMLHttpRequest's wrappers and import() throw when a request gets no answer.
	noAnswer = regexp.MustCompile(`(?i)failed to fetch|network ?error`)
	// Content hashes in file names, numbers, and a minifier's names change with unrelated edits.
	fileHash = regexp.MustCompile(`[-.][\w-]{8,}(\.(?:m?js|css|woff2?|wasm))\b|[-.][0-9a-f]{8,}(\.\w+)\b`)
	numbers  = regexp.MustCompile(`\b[0-9a-f-]*\d[0-9a-f-]*\b`)
	minified = regexp.MustCompile(`(Error: )[\w$]{1,2}([. ])`)
)

// errorsIn is the errors gate. Its faults have no element, so their selector is the request or the message.
func (c camera) errorsIn(h history) finding {
	var f finding
	hosts, lostScript := map[string]bool{}, false
	blocked := c.browser.walled
	for _, r := range h.failed {
		u, err := url.Parse(r.url)
		switch {
		case err != nil || r.kind == "Other" && strings.Contains(u.Path, "icon"): // the browser's own idea, and only some browsers'
		case r.blocked || !c.site.owns(u):
			hosts[u.Host] = true
			lostScript = lostScript || r.kind == "Script"
			// A host that answers for itself was let through.
			blocked = r.blocked || blocked && r.status == 0
		default:
			outcome := "failed (" + r.failure + ")"
			if r.status != 0 {
				outcome = fmt.Sprintf("answered %d", r.status)
			}
			path := shorten(u.Path)
			f.Faults = append(f.Faults, run.Fault{
				Selector: r.method + " " + steady(path), Text: fmt.Sprintf("The request %s %s %s.", r.method, path, outcome),
			})
		}
	}
	if len(hosts) > 0 {
		list := shorten(strings.Join(slices.Sorted(maps.Keys(hosts)), ", "))
		f.Note = "requests to other hosts failed, which is not held against the app: " + list
		if blocked {
			f.Note = "blocked by Gauntlet's network rules, not the app's fault: " + list + " (allow hosts under `network`)"
		}
	}
	for _, message := range h.thrown {
		message = c.site.local(message)
		switch {
		case len(hosts) > 0 && noAnswer.MatchString(message):
		case lostScript && strings.Contains(message, "ReferenceError"):
			f.Doubt = max(f.Doubt, message+", perhaps for want of a script from another host")
		default:
			f.Faults = append(f.Faults, run.Fault{Selector: steady(message), Text: strings.TrimSuffix(message, ".") + "."})
		}
	}
	slices.SortFunc(f.Faults, func(a, b run.Fault) int {
		return cmp.Or(cmp.Compare(a.Selector, b.Selector), cmp.Compare(a.Text, b.Text))
	})
	return f
}

// owns reports whether u is the app's: its host, on any port.
func (s Site) owns(u *url.URL) bool {
	home, err := url.Parse(s.URL)
	return err == nil && home.Hostname() == u.Hostname()
}

// steady masks the parts of a message that differ between two builds with the same fault.
func steady(message string) string {
	message = fileHash.ReplaceAllString(message, "-*$1$2")
	return minified.ReplaceAllString(numbers.ReplaceAllString(message, "*"), "$1*$2")
}

// thrownText is the line that the console would show for an exception.
func thrownText(d *proto.RuntimeExceptionDetails) string {
	text := d.Text
	if e := d.Exception; e != nil {
		what := e.Description
		if what == "" && !e.Value.Nil() {
			what = e.Value.String()
		}
		if what, _, _ = strings.Cut(what, "\n"); !strings.Contains(text, what) {
			text += " " + what
		}
	}
	return shorten(text)
}

// shorten makes a page's words fit in a sentence of ours.
func shorten(s string) string {
	const most = 200
	short := fmt.Sprintf("%.*s", most, s)
	if short != s {
		short += "…"
	}
	return strings.Join(strings.Fields(short), " ")
}
