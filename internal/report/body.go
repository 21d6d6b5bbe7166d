package report

import (
	"fmt"
	"slices"
	"strings"

	"gauntlet/internal/run"
)

// Limit is the most bytes in a body for GitHub, leaving room for its hidden key.
const Limit = 60_000

// The most bytes of one thing in a body for GitHub, so that none can crowd out the verdict.
const (
	maxName  = 300
	maxText  = 1500
	maxFence = 6000
)

// A body is one post or file being written, block by block.
type body struct {
	Links
	r      *run.Run
	blocks []string
	// clipped is set once anything has been shortened.
	clipped bool
}

func newBody(r *run.Run, l Links) *body {
	l.Terminal = l.Terminal || r.Subject.PR == 0 && r.Subject.Branch != ""
	return &body{Links: l, r: r}
}

// add appends blocks. Empty ones are left out when the body is joined.
func (b *body) add(blocks ...string) { b.blocks = append(b.blocks, blocks...) }

// section adds a titled list, unless it is empty.
func (b *body) section(title string, items []string) {
	if len(items) > 0 {
		b.add("**"+title+"**", list(items))
	}
}

// finish returns the body. end is always kept, and file has whatever had to be left out.
func (b *body) finish(file string, end ...string) string {
	if b.Repo == "" {
		return Blocks(append(b.blocks, end...)...) + "\n"
	}
	rest := "*Shortened to fit.*"
	if b.Record != "" && file != "" {
		rest = "*Shortened to fit:* [read the rest](" + b.File(file) + ")."
	}
	last := Blocks(end...)
	kept, cut := fit(b.blocks, Limit-len(last)-len(rest)-len("\n\n\n\n"))
	if !cut && !b.clipped {
		rest = ""
	}
	return Blocks(kept, rest, last)
}

// fit cuts between blocks, or between the rows of a table or a list, so nothing is left open.
func fit(blocks []string, room int) (kept string, cut bool) {
	for i, block := range blocks {
		if len(block) <= room || block == "" {
			room -= len(block) + len("\n\n")
			continue
		}
		part := ""
		if strings.HasPrefix(block, "| ") || strings.HasPrefix(block, "- ") {
			part = block[:max(0, strings.LastIndexByte(block[:max(0, room)], '\n'))]
		}
		return Blocks(append(slices.Clone(blocks[:i]), part)...), true
	}
	return Blocks(blocks...), false
}

// clip cleans text before shortening it, since half a secret would not be recognised.
func (b *body) clip(text string, most int) string {
	if text = Clean(text); b.Repo == "" || len(text) <= most {
		return text
	}
	b.clipped = true
	return shorten(text, most)
}

func shorten(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + " …"
}

func (b *body) text(text string) string { return Text(b.clip(text, maxText)) }
func (b *body) name(text string) string { return Text(b.clip(text, maxName)) }
func (b *body) code(text string) string { return Code(b.clip(text, maxName)) }

// fence keeps the start of text.
func (b *body) fence(language, text string) string {
	if strings.TrimSpace(text) == "" {
		return ""
	}
	return Fence(language, b.clip(text, maxFence))
}

// log keeps the end of text, where a command says what went wrong.
func (b *body) log(text string) string {
	if text = Clean(text); strings.TrimSpace(text) == "" {
		return ""
	}
	if b.Repo != "" && len(text) > maxFence {
		b.clipped, text = true, "…"+strings.ToValidUTF8(text[len(text)-maxFence:], "")
	}
	return Fence("text", text)
}

// rules adds the notes that every report and review must carry.
func (b *body) rules(rd *run.Round) {
	for _, note := range b.notes(rd, run.NoteRules) {
		b.add("> ⚠️ " + note)
	}
}

func (b *body) notes(rd *run.Round, kind run.NoteKind) []string {
	var notes []string
	for _, n := range rd.Notes {
		if n.Kind == kind {
			notes = append(notes, b.text(n.Text))
		}
	}
	return notes
}

func list(items []string) string { return "- " + strings.Join(items, "\n- ") }

// fold hides blocks behind a summary, which is HTML and so must be Gauntlet's own words.
func fold(summary string, blocks ...string) string {
	inside := Blocks(blocks...)
	if inside == "" {
		return ""
	}
	return fmt.Sprintf("<details><summary>%s</summary>\n\n%s\n\n</details>", summary, inside)
}

// small is a line of details below the sentence that they are about.
func small(details ...string) string { return "<br><sub>" + join(" · ", details...) + "</sub>" }

// labelled puts a label in bold before text, if there is any.
func labelled(label, text string) string {
	if text == "" {
		return ""
	}
	return "**" + label + ":** " + text
}
