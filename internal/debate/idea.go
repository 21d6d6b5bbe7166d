package debate

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"gauntlet/internal/config"
	"gauntlet/internal/report"
	"gauntlet/internal/run"
)

// MaxIdea is the most bytes in an idea, which every agent of the debate is paid to read.
const MaxIdea = 64 << 10

// ReadIdea finds an idea's fields in text, under headings or on "Field: value" lines.
// A title, if one is given, outranks any in the text.
func ReadIdea(title string, text []byte) (run.Idea, error) {
	if len(text) > MaxIdea {
		return nil, &run.Refusal{Why: fmt.Sprintf("The idea is longer than %d KB.", MaxIdea>>10), Cure: "Say it in fewer words."}
	}
	lines := strings.Split(comment.ReplaceAllString(report.Clean(config.Text(text)), ""), "\n")
	// A sentence that happens to start "Purpose:" stays where it is, if the purpose has a heading of its own.
	idea := sift(lines, sift(lines, nil))
	if title = run.Normalise(title); title != "" {
		idea["title"] = title
	}
	return idea, nil
}

var (
	comment   = regexp.MustCompile(`(?s)<!--.*?-->`)
	hashes    = regexp.MustCompile(`^(#{1,6})\s*(.*?)[\s#]*$`)
	underline = regexp.MustCompile(`^\s*(?:={3,}|-{3,})\s*$`)
	bold      = regexp.MustCompile(`^(?:\*\*|__)[^*]+(?:\*\*|__)$`)
	labelled  = regexp.MustCompile(`^([^:：]{1,60})[:：](?:\*\*|__|[*_]\s)?(.*)$`)
	tableRow  = regexp.MustCompile(`^\|([^|]{1,60})\|(.*?)\|?$`)
	fenceMark = regexp.MustCompile("^(?:`{3,}|~{3,})")
	// blank is an issue form's word for an empty box, or a value with nothing to read.
	blank = regexp.MustCompile(`(?i)^[^\pL\pN]*(?:no response[^\pL\pN]*)?$`)
)

// A mark is a line that opens a section: a heading of some level, or with level 0 a label.
type mark struct {
	level        int
	field, value string
}

// boldLevel is the level of a bold line that serves as a heading.
const boldLevel = 7

func readMark(line, next string) (m mark, ok bool) {
	line = run.Normalise(line)
	if h := hashes.FindStringSubmatch(line); h != nil {
		m.level, line = len(h[1]), h[2]
	} else if underline.MatchString(next) && strings.Contains(next, "=") {
		m.level = 1
	} else if known := fieldNamed(line) != ""; known && underline.MatchString(next) {
		m.level = 2
	} else if known && bold.MatchString(line) {
		m.level = boldLevel
	}
	for _, form := range []*regexp.Regexp{labelled, tableRow} {
		if parts := form.FindStringSubmatch(line); parts != nil && fieldNamed(parts[1]) != "" {
			m.field, m.value = fieldNamed(parts[1]), strings.TrimSpace(parts[2])
			return m, true
		}
	}
	if m.field = fieldNamed(line); m.field == "" {
		m.value = line
	}
	return m, m.level > 0
}

// sift sorts lines into fields. Labels count only for the fields that headed lacks, and with no headed not at all.
func sift(lines []string, headed run.Idea) run.Idea {
	sections := map[string][]string{}
	at := mark{field: run.IdeaNotes}
	var fence, headline string
	var quoting bool
	for i, line := range lines {
		ticks := fenceMark.FindString(strings.TrimSpace(line))
		switch {
		case fence == "" && ticks != "" && strings.Count(line, ticks) == 1:
			// A fence that opens outside any field is wrapped around the idea, and quotes nothing.
			fence, quoting = ticks, at.field != run.IdeaNotes
		case fence != "" && strings.HasPrefix(ticks, fence):
			fence = ""
		default:
			ticks = ""
		}
		if ticks != "" && !quoting || fence == "" && underline.MatchString(line) {
			continue
		}
		var next string
		if i+1 < len(lines) {
			next = lines[i+1]
		}
		switch m, ok := readMark(line, next); {
		case !ok, fence != "" && quoting, m.level == 0 && m.field != at.field && (headed == nil || headed[m.field] != ""):
		case m.field != "":
			at, line = m, m.value
		case m.level == 1 && headline == "" && at.field == run.IdeaNotes:
			headline, line = m.value, ""
		case strings.HasPrefix(line, "#") && !strings.Contains(line, "# "): // An issue's number, or a tag.
		case at.level == 0 || m.level <= at.level:
			at = mark{field: run.IdeaNotes}
		}
		if run.Normalise(line) == "_No response_" {
			continue
		}
		sections[at.field] = append(sections[at.field], strings.TrimRightFunc(line, unicode.IsSpace))
	}
	idea := run.Idea{}
	for field, lines := range sections {
		if text := strings.TrimSpace(strings.Join(lines, "\n")); !blank.MatchString(text) {
			idea[field] = text
		}
	}
	if title := run.Normalise(cmp.Or(idea["title"], headline)); title != "" && headed != nil {
		idea["title"] = title
	}
	return idea
}

// fieldNames has each field under its letters alone, and under the forms that people slip into.
var fieldNames = func() map[string]string {
	names := map[string]string{"beneficiaries": "beneficiary", "capability": "capabilities", "constraint": "constraints", "successtests": "success_test"}
	for _, f := range run.IdeaFields {
		names[letters(f.Name)] = f.Name
	}
	return names
}()

func fieldNamed(label string) string { return fieldNames[letters(label)] }

// letters drops case, spacing, numbering and markup from a name.
func letters(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}
