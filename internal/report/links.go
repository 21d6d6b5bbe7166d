// Package report turns a run's record into what people read, and is the one place that escapes text.
//
// Values go in and strings come out. Whatever a model, a page or a person wrote
// passes through Text, Code or Fence on the way, so it can be read and searched
// but cannot mention, link, hide or command anything.
package report

import (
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
