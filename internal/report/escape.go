package report

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"gauntlet/internal/run"
)

// secret matches what is shaped like a key or a token.
var secret = regexp.MustCompile(strings.Join([]string{
	`-----BEGIN [A-Z ]*PRIVATE KEY-----(?s:.*?)(?:-----END [A-Z ]*PRIVATE KEY-----|$)`,
	`gh[pousr]_[\w.-]{20,}\w`, `github_pat_\w{20,}`, `glpat-[\w-]{20,}`, `npm_[A-Za-z0-9]{30,}`,
	`sk-(?:ant|proj|or)-[\w-]{8,}`, `\bsk-[\w-]*[A-Za-z0-9]{20}[\w-]*`, `\b[sr]k_(?:live|test)_\w{16,}`,
	`\b(?:AKIA|ASIA)[A-Z0-9]{16}\b`, `AIza[\w-]{35}`, `xox[abeprs]-[\w-]{10,}`,
	`eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*`,
}, "|"))

// credential matches a secret that is known by what comes before it.
var credential = regexp.MustCompile(`(?i)(authorization: *(?:bearer|basic|token) +)[\w.~+/=-]{8,}|(://[^\s/:@]+:)[^\s/@]+(@)`)

// Clean returns text without secrets, escape sequences, or control and invisible
// characters. Its lines and tabs stay. It adds no markup, so it suits a terminal or a log.
func Clean(text string) string {
	text = strings.Map(func(r rune) rune {
		switch {
		case r == '\n', r == '\t', r == '\u200c', r == '\u200d': // Scripts and emoji need the joiners.
			return r
		case r == '\r', r == '\u2028', r == '\u2029':
			return '\n'
		case unicode.In(r, unicode.Cc, unicode.Cf):
			return -1
		}
		return r
	}, ansi.Strip(strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\r\n", "\n")))
	return credential.ReplaceAllString(secret.ReplaceAllString(text, "[redacted]"), "$1$2[redacted]$3")
}

// workflowCommand matches the two ways of commanding an Actions runner through a job's log.
var workflowCommand = regexp.MustCompile(`(?m)^([\s\pZ]*:)(:.*::)|(##)(\[)`)

// Console is Clean for text that is printed, where an Actions runner may be reading.
func Console(text string) string {
	text = Clean(text)
	for workflowCommand.MatchString(text) {
		text = workflowCommand.ReplaceAllString(text, "$1$3 $2$4")
	}
	return text
}

func oneLine(text string) string { return run.Normalise(Clean(text)) }

// hiddenKey matches the comment by which Gauntlet knows its own posts. That is
// looked for in the raw text, where a code span does not hide it.
var hiddenKey = regexp.MustCompile(`(?i)<(!--[^\w<]*gauntlet)`)

func breakKeys(text string) string { return hiddenKey.ReplaceAllString(text, "<\u200b$1") }

var backticks = regexp.MustCompile("`+")

// ticks returns a run of at least n backticks that is longer than any in text.
func ticks(text string, n int) string {
	for _, found := range backticks.FindAllString(text, -1) {
		n = max(n, len(found)+1)
	}
	return strings.Repeat("`", n)
}

// Code returns text as a code span on one line.
func Code(text string) string { return span(oneLine(text)) }

func span(text string) string {
	if text == "" {
		return ""
	}
	mark := ticks(text, 1)
	if len(mark) > 1 {
		text = " " + text + " "
	}
	return mark + breakKeys(text) + mark
}

// Fence returns text as a fenced block. The language is the caller's own word.
func Fence(language, text string) string {
	text = breakKeys(strings.Trim(Clean(text), "\n"))
	mark := ticks(text, 3)
	return mark + language + "\n" + text + "\n" + mark
}

// Text returns text as Markdown on one line, which reads the same and does nothing.
//
// A word that Markdown or GitHub would act on is put in a code span: that is
// the only thing that stops a mention or an autolink, and unlike a backslash it
// leaves the word whole for whoever searches. The text's own code spans are kept.
func Text(text string) string {
	text = oneLine(text)
	var out, code strings.Builder
	// Spans that touch would read as one run of backticks, so code is gathered until prose follows.
	prose := func(s string) {
		if s != "" {
			out.WriteString(span(code.String()) + s)
			code.Reset()
		}
	}
	for i, part := range splitSpans(text) {
		if i%2 == 1 {
			code.WriteString(part)
			continue
		}
		for word := range strings.SplitAfterSeq(part, " ") {
			if !active.MatchString(word) {
				prose(word)
				continue
			}
			start := len(word) - len(strings.TrimLeft(word, `("'“‘`))
			core := strings.TrimRight(word[start:], ` .,:!?"'”’`)
			if !strings.Contains(core, "(") {
				core = strings.TrimRight(core, ")")
			}
			prose(word[:start])
			code.WriteString(core)
			prose(word[start+len(core):])
		}
	}
	out.WriteString(span(code.String()))
	return blockStart.ReplaceAllString(out.String(), `$1\$2$3`)
}

// active matches a word, with the space after it, that would not stay text.
var active = regexp.MustCompile(`(?i)` + strings.Join([]string{
	`@\S`, `#\d`, `\bgh-\d`, // mentions, addresses and issues
	`://`, `www\.`, `\]\(`, // links and images
	`<(?:[^ =\d]|$)`, `<\S*@`, `&#?\w+;`, // HTML
	`[*\\` + "`]", `(?:^|[^\pL\pN_])_|_(?:[^\pL\pN_]|$)`, `.~|~(?:[^\pL\pN]|$)`, `\$(?:\D|$)`, // emphasis, escapes and maths
	`^#+ ?$`, `^/gauntlet\b`,
}, "|"))

// blockStart matches what would open a list, a rule, a quotation, a tick box or a link's definition.
var blockStart = regexp.MustCompile(`^(?:(\d+)([.)](?: |$))|([-+=]+(?: |$)|[>\[]))`)

// splitSpans cuts text at its code spans: even parts are prose and odd parts are code.
func splitSpans(text string) []string {
	runs := backticks.FindAllStringIndex(text, -1)
	closer, next := make([]int, len(runs)), map[int]int{}
	for i := len(runs) - 1; i >= 0; i-- {
		n := runs[i][1] - runs[i][0]
		closer[i], next[n] = next[n], i
	}
	var parts []string
	from := 0
	for i := 0; i < len(runs); i++ {
		if j := closer[i]; j > 0 {
			if code := strings.TrimSpace(text[runs[i][1]:runs[j][0]]); code != "" {
				parts = append(parts, text[from:runs[i][0]], code)
				from, i = runs[j][1], j
			}
		}
	}
	return append(parts, text[from:])
}

// Paragraphs is Text for something long: each of its lines becomes a paragraph.
func Paragraphs(text string) string {
	var paragraphs []string
	for line := range strings.Lines(Clean(text)) {
		paragraphs = append(paragraphs, Text(line))
	}
	return Blocks(paragraphs...)
}

// Row returns a table's row. Its cells are Markdown, as Text and Code return.
func Row(cells ...string) string {
	var row strings.Builder
	for _, cell := range cells {
		row.WriteString("| " + strings.ReplaceAll(cell, "|", `\|`) + " ")
	}
	return row.String() + "|"
}

// Table returns rows under a header, or nothing if there are none.
func Table(header []string, rows []string) string {
	if len(rows) == 0 {
		return ""
	}
	return Row(header...) + "\n" + strings.Repeat("|---", len(header)) + "|\n" + strings.Join(rows, "\n")
}

// Blocks puts a blank line between those of blocks that are not empty.
func Blocks(blocks ...string) string { return join("\n\n", blocks...) }

// join joins those of parts that are not empty.
func join(sep string, parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, sep)
}

// inCommit matches what GitHub acts on in a commit message, which has no code spans.
var (
	inCommit = regexp.MustCompile(`(?i)(@)(\w)|(#)(\d)|\b(gh-)(\d)|(/(?:issues|pull)/)(\d)`)
	skipCI   = regexp.MustCompile(`(?i)\[+ ?((?:skip|no)[ -]\w+|\w+[ -]skip) ?\]+|(skip-checks) ?:`)
)

// Plain returns text as one line of a commit message that mentions nobody, closes nothing and skips no CI.
func Plain(text string) string {
	text = skipCI.ReplaceAllString(oneLine(text), "($1$2)")
	for inCommit.MatchString(text) {
		text = inCommit.ReplaceAllString(text, "$1$3$5$7 $2$4$6$8")
	}
	return text
}
