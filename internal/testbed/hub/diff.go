package hub

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A comparison is what a head adds to its merge base.
type comparison struct {
	commits []Commit
	files   []*fileDiff
}

type fileDiff struct {
	path, was, status, blob string
	patch                   string // empty for a binary file
	rows                    []row
}

// A row is one line of a patch. A side it is not on has the number zero.
type row struct {
	Text        string
	Left, Right int
	hunk        int // the index of its hunk's header
}

func (r *Repo) compare(base, head string) *comparison {
	span := base + "..." + head
	if d := r.diffs[span]; d != nil {
		return d
	}
	d := &comparison{commits: r.log(head, "^"+base)}
	patches := strings.Split("\n"+must(r.run("", nil, "diff", "-M", span)), "\ndiff --git ")[1:]
	fields := strings.Split(r.git("diff", "-M", "--raw", "-z", "--no-abbrev", span), "\x00")
	for len(fields) > 1 {
		meta := strings.Fields(fields[0])
		f := &fileDiff{path: fields[1], blob: meta[3], status: "modified"}
		fields = fields[2:]
		switch meta[4][0] {
		case 'A':
			f.status = "added"
		case 'D':
			f.status = "removed"
		case 'R':
			f.status, f.was, f.path, fields = "renamed", f.path, fields[0], fields[1:]
		case 'T': // git writes a change of type as two patches
			f.status, patches = "changed", patches[1:]
		}
		if at := strings.Index(patches[0], "\n@@ "); at >= 0 {
			f.patch = strings.TrimSuffix(patches[0][at+1:], "\n")
			f.rows = parseRows(f.patch)
		}
		d.files, patches = append(d.files, f), patches[1:]
	}
	r.diffs[span] = d
	return d
}

var hunkHeader = regexp.MustCompile(`^@@ -(\d+)(?:,\d+)? \+(\d+)`)

func parseRows(patch string) []row {
	var rows []row
	var left, right, hunk int
	for text := range strings.SplitSeq(patch, "\n") {
		if m := hunkHeader.FindStringSubmatch(text); m != nil {
			left, right, hunk = must(strconv.Atoi(m[1])), must(strconv.Atoi(m[2])), len(rows)
		}
		r := row{Text: text, hunk: hunk}
		if r.is(' ') || r.is('-') {
			r.Left, left = left, left+1
		}
		if r.is(' ') || r.is('+') {
			r.Right, right = right, right+1
		}
		rows = append(rows, r)
	}
	return rows
}

func (r row) is(mark byte) bool { return r.Text != "" && r.Text[0] == mark }

func (f *fileDiff) count(mark byte) (n int) {
	for _, r := range f.rows {
		if r.is(mark) {
			n++
		}
	}
	return n
}

func (d *comparison) file(path string) *fileDiff {
	return find(d.files, func(f *fileDiff) bool { return f.path == path })
}

// index returns the row that shows a line of one side, or -1.
func (f *fileDiff) index(side string, line int) int {
	return slices.IndexFunc(f.rows, func(r row) bool {
		return line > 0 && (side == "LEFT" && r.Left == line || side == "RIGHT" && r.Right == line)
	})
}

// hunkTo is a comment's diff_hunk: its hunk as far as its row.
func (f *fileDiff) hunkTo(index int) string {
	return strings.Join(each(f.rows[f.rows[index].hunk:index+1], func(r row) string { return r.Text }), "\n")
}

// shows reports whether the line that c was written on is still in the diff.
func (d *comparison) shows(c *Comment) bool {
	f := d.file(c.Path)
	return f != nil && slices.ContainsFunc(f.rows, func(r row) bool { return strings.HasSuffix(c.Hunk, "\n"+r.Text) })
}
