// Package report turns a run's record into what people read, and is the one place that escapes text.
//
// Values go in and strings come out. Whatever a model, a page or a person wrote
// passes through Text, Code or Fence on the way, so it can be read and searched
// but cannot mention, link, hide or command anything.
package report

import (
	"fmt"
	"net/url"
	"strings"

	"gauntlet/internal/run"
)

// Links says where a body will be read, and so how it points at things.
//
// The zero Links is for the record's own files: links are relative and nothing
// is left out. With Repo set, a body fits Limit and links to those files for the rest.
type Links struct {
	// Repo is the repository's web address, such as https://github.com/owner/name.
	Repo string
	// Record is the commit that holds the record's files.
	Record string
	// Terminal spells commands "gauntlet continue", as a run with no pull request always does.
	Terminal bool

	// up leads from the file being written to the top of the record.
	up string
	// onePage is set when the reviews are further down the same page.
	onePage bool
}

// Command spells a command as its reader would type it, with no markup.
func (l Links) Command(verb run.Verb) string {
	switch {
	case !l.Terminal:
		return "/gauntlet " + string(verb)
	case verb == run.Start:
		return "gauntlet run"
	}
	return "gauntlet " + string(verb)
}

// File is the address of one of the record's files.
func (l Links) File(path string) string {
	if l.Repo == "" {
		return l.up + escapePath(path)
	}
	return l.Repo + "/blob/" + l.Record + "/" + escapePath(path)
}

func escapePath(path string) string {
	parts := strings.Split(path, "/")
	for i, part := range parts {
		parts[i] = strings.ReplaceAll(url.QueryEscape(part), "+", "%20")
	}
	return strings.Join(parts, "/")
}

// link points label at a place in the repository, where there is one to point at.
func (l Links) link(label, place string) string {
	const longest = 2000 // Browsers refuse an address much longer.
	if l.Repo == "" || label == "" || len(place) > longest {
		return label
	}
	return "[" + label + "](" + l.Repo + "/" + place + ")"
}

func (b *body) commit(commit string) string {
	return b.link(b.code(Short(commit)), "commit/"+escapePath(commit))
}

func (b *body) branch(name string) string { return b.link(b.code(name), "tree/"+escapePath(name)) }

// place names the line of f, linked to the commit that was judged. A fork's work is never pushed.
func (b *body) place(f run.Finding) string {
	label, anchor := f.Path, ""
	if f.Line > 0 {
		label, anchor = fmt.Sprintf("%s:%d", f.Path, f.Line), fmt.Sprintf("#L%d", f.Line)
	}
	if strings.HasSuffix(f.Path, ".md") {
		anchor = "?plain=1" + anchor // Rendered, it has no lines.
	}
	if f.Commit == "" || f.Path == "" || b.r.Subject.Fork {
		return b.code(label)
	}
	return b.link(b.code(label), "blob/"+escapePath(f.Commit+"/"+f.Path)+anchor)
}

// stored reports whether the record's files can be linked to.
func (l Links) stored() bool { return l.Repo == "" || l.Record != "" }

// critique links label to the whole of a review.
func (l Links) critique(label string, v run.Review) string {
	switch {
	case l.onePage:
		return "[" + label + "](#" + escapePath(v.Key) + ")"
	case l.stored():
		return "[" + label + "](" + l.File(v.File()) + ")"
	}
	return label
}

// picture shows p inside a link to it, which still works where a private repository's images do not load.
func (l Links) picture(alt string, p run.Picture) string {
	if p == "" || !l.stored() {
		return ""
	}
	file, raw := l.File(p.File()), ""
	if l.Repo != "" {
		raw = "?raw=true"
	}
	return fmt.Sprintf("[![%s](%s%s)](%s)", alt, file, raw, file)
}
