package hub

import (
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

var (
	//go:embed page.html
	pageHTML string
	//go:embed page.css
	pageCSS string
)

const picturesDir = "pictures"

type page struct {
	issue  *Issue
	files  map[string]string
	broken []string // pictures that GitHub could not show
}

// An entry is one item of the timeline. One of its pointers is set.
type entry struct {
	id        int64
	Comment   *Comment
	Review    *Review
	Threads   [][]*Comment // of Review
	Happening *happening
}

// Page writes the conversations of a repository's issues or pull requests to dir/index.html, with
// their pictures beside it, under a banner that says notice. It writes the page
// even if a picture is broken, and then says which.
func Page(dir string, notice string, issues ...*Issue) error {
	i := issues[0]
	p := &page{issue: i, files: map[string]string{}}
	if err := p.render(notice, issues); err != nil {
		return fmt.Errorf("rendering #%d: %w", i.Number, err)
	}
	if err := os.MkdirAll(filepath.Join(dir, picturesDir), 0o755); err != nil {
		return err
	}
	for name, contents := range p.files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(contents), 0o644); err != nil {
			return err
		}
	}
	if len(p.broken) > 0 {
		return fmt.Errorf("#%d has broken pictures: %s", i.Number, strings.Join(p.broken, ", "))
	}
	return nil
}

// shown is what the page's template needs of i.
func (i *Issue) shown() obj {
	data := obj{
		"Number": i.Number, "Title": i.title, "State": i.state(), "Labels": i.labels, "Timeline": i.timeline(), "Pull": i.pull,
		"Opening": &Comment{ID: i.id, User: i.author, Body: cmp.Or(i.body, "*No description provided.*"), Created: i.created, Updated: i.created},
	}
	if pull := i.pull; pull != nil {
		data["Commits"], data["Checks"] = len(pull.diff(pull.head).commits), i.Repo.checksOn(pull.head, false)
		if !pull.merged.IsZero() {
			data["State"] = "merged"
		}
	}
	return data
}

func (p *page) render(notice string, issues []*Issue) error {
	repo := p.issue.Repo
	defer repo.hub.lock()()
	data := obj{"CSS": template.CSS(pageCSS), "Notice": notice, "Repo": repo, "Issues": each(issues, (*Issue).shown)} //nolint:gosec // our own file
	t, err := template.New("").Funcs(template.FuncMap{
		"markdown": p.markdown,
		"isBot":    isBot,
		"name":     func(login string) string { return strings.TrimSuffix(login, "[bot]") },
		"hue":      func(login string) int64 { return nameID(login) % 360 },
		"emoji":    func(name string) string { return emoji[name] },
		"words":    func(s string) string { return strings.ReplaceAll(s, "_", " ") },
		"subject":  func(message string) string { return strings.SplitN(message, "\n", 2)[0] },
		"rows":     shownRows,
	}).Parse(pageHTML)
	if err != nil {
		return err
	}
	var out strings.Builder
	err = t.Execute(&out, data)
	p.files["index.html"] = out.String()
	return err
}

// shownRows is the end of a comment's hunk: its range of lines, and at least four.
func shownRows(c *Comment) []row {
	if c.Hunk == "" {
		return nil
	}
	rows := parseRows(c.Hunk)[1:]
	return rows[max(0, len(rows)-max(4, c.Line-cmp.Or(c.StartLine, c.Line)+1)):]
}

func (i *Issue) timeline() []entry {
	var entries []entry
	for _, c := range i.commentsOn(false) {
		entries = append(entries, entry{id: c.ID, Comment: c})
	}
	for _, h := range i.history {
		entries = append(entries, entry{id: h.ID, Happening: &h})
	}
	if i.pull != nil {
		for _, r := range i.pull.reviews {
			threads := slices.DeleteFunc(i.threads(), func(t []*Comment) bool { return t[0].ReviewID != r.ID })
			if r.State != "PENDING" && (r.Body != "" || len(threads) > 0) {
				entries = append(entries, entry{id: r.ID, Review: r, Threads: threads})
			}
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.id, b.id) })
	return entries
}
