package starter

import (
	"regexp"
	"strings"

	"gauntlet/internal/config"
)

const prose = `\.(md|mdx|txt|rst|adoc)$`

// The usual names of a brief's files, in lower case. A bare tokens.json or
// tokens.ts counts only among styles: elsewhere it is a lexer's, or a secret.
var (
	brandFiles = regexp.MustCompile(`(^|/)(brand([-_]?(guide|guidelines|book)|ing)?|design([-_]?(system|guide|guidelines|principles)))` + prose +
		`|^design\.md$|(^|/)(_?(design[-_]?)?tokens\.(css|scss|less)|(design[-_]?|[^/]*\.)tokens\.(json|ya?ml|[jt]s))$` +
		`|(^|/)(styles?|theme|design|design-system)/tokens\.(json|[jt]s)$`)
	standardFiles = regexp.MustCompile(`(^|/)(contributing|brief|gauntlet-brief|((code|coding|ui)[-_]?)?(style([-_]?guide)?|standards|conventions|guidelines))` + prose)
	banFiles      = regexp.MustCompile(`(^|/)(bans|banned|anti[-_]?patterns)` + prose)
	nonGoalFiles  = regexp.MustCompile(`(^|/)non[-_]?goals` + prose)
	pictureFiles  = regexp.MustCompile(`^(docs?|design)/(references?|mockups?)/[^/]+\.(png|jpe?g|gif|webp)$`)
)

// findBrief lists the files that look like a brief, as far as they have something in them and fit.
func (p *Project) findBrief(t tree) {
	const (
		mostOfAKind = 4
		mostText    = 100 << 10
	)
	text, b := 0, &p.Brief
	for _, kind := range []struct {
		names *regexp.Regexp
		into  *[]string
	}{{brandFiles, &b.Brand}, {standardFiles, &b.Standards}, {banFiles, &b.Bans}, {nonGoalFiles, &b.NonGoals}, {pictureFiles, &b.References}} {
		tried := 0
		for _, file := range t.files {
			if clean, _ := config.CleanGlob(file); tried == mostOfAKind || clean != file || !kind.names.MatchString(strings.ToLower(file)) {
				continue
			}
			tried++
			written, err := config.LoadBrief(config.Brief{Standards: []string{file}}, t.files, t.read)
			size := 0
			for _, section := range written.Sections {
				size += len(section.Text)
			}
			if err == nil && text+size <= mostText {
				*kind.into, text = append(*kind.into, file), text+size
			}
		}
	}
	if p.Drafted = len(b.Globs()) == 0; p.Drafted {
		b.Standards = []string{DraftPath}
	}
}
