package report

import (
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"
	xhtml "golang.org/x/net/html"
	"pgregory.net/rapid"
)

// hostile makes text from everything that Markdown, GitHub or a terminal would act on.
var hostile = rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{
	" ", " ", " ", "\n", "\n\n", "\r\n", "\t", "    ", "a", "word", "é", "1", "12", ".", ",", ":", ";", "!", "?", `"`, "'", "/",
	"`", "``", "```", "~", "~~", "~~~", "*", "**", "_", "__", `\`, "|", "#", "-", "---", "+", "=", ">", "<", "&", "$", "@", "^", "[", "]", "(", ")",
	"@org/team", "fixes #12", "GH-3", "o/r#4", "a@example.com", "https://example.com/x", "www.example.com", "mailto:", "![x](//example.com/p.png)",
	"[x]: /y", "[x]", "[ ]", "[^1]", "[!NOTE]", "</details>", "<img src=x>", "<!--", "-->", "<!-- gauntlet:progress -->", "&amp;", "&#64;",
	"/gauntlet continue", "::error::", "##[error]", "[skip ci]", "\x1b[2J", "\x00", "\u202e", "\u00a0", "\u200b", "\xff",
}), 0, 12), func(parts []string) string { return strings.Join(parts, "") })

// A rendering is what a reader gets from Markdown.
type rendering struct {
	// tags are the elements other than code spans. prose is the text outside code, which GitHub acts on.
	tags, text, prose string
	addresses         []string
}

var gfm = goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote), goldmark.WithRendererOptions(html.WithUnsafe()))

func render(markdown string) (r rendering) {
	var out strings.Builder
	must(gfm.Convert([]byte(markdown), &out))
	inCode := false
	for z := xhtml.NewTokenizer(strings.NewReader(out.String())); z.Next() != xhtml.ErrorToken; {
		switch t := z.Token(); {
		case t.Type == xhtml.TextToken:
			if r.text += t.Data; !inCode {
				r.prose += t.Data + "\n"
			}
		case t.Data == "code":
			inCode = t.Type == xhtml.StartTagToken
		case t.Type == xhtml.EndTagToken:
			r.tags += "</" + t.Data + ">"
		default:
			r.tags += "<" + t.Data + ">"
			for _, a := range t.Attr {
				if a.Key == "href" || a.Key == "src" {
					r.addresses = append(r.addresses, a.Val)
				}
			}
		}
	}
	return r
}

// actedOn matches what GitHub turns into a mention or a reference after rendering.
var actedOn = regexp.MustCompile(`(?i)@\w|#\d|\bgh-\d|://|www\.`)

func checkInert(t interface{ Fatalf(string, ...any) }, markdown string) rendering {
	got := render(markdown)
	if actedOn.MatchString(got.prose) || strings.Contains(markdown, "<!-- gauntlet") || strings.HasPrefix(markdown, "/gauntlet") || strings.ContainsAny(markdown, "\x1b\x00\r\u202e") {
		t.Fatalf("%q would be acted on", markdown)
	}
	return got
}

// ink is text without what a code span may add or take away.
func ink(text string) string {
	return strings.Join(strings.Fields(strings.NewReplacer("`", "", "\u200b", "").Replace(text)), "")
}

// checkStaysText puts text in each place that reports do, where it must read the same and change nothing around it.
func checkStaysText(t interface{ Fatalf(string, ...any) }, text string) {
	if ink(Clean(text)) == "" {
		return
	}
	for _, escape := range []func(string) string{Text, Code} {
		for _, place := range []func(string) string{
			func(s string) string { return s },
			func(s string) string { return "### " + s },
			func(s string) string { return "- " + s + "\n- end" },
			func(s string) string { return "> " + s },
			func(s string) string { return "**Next:** " + s + " · " + s + " *why:* [link](here)" },
			func(s string) string { return Table([]string{"A", "B"}, []string{Row(s, s)}) },
			func(s string) string { return fold("More", s) },
		} {
			markdown := place(escape(text))
			got, want := checkInert(t, markdown), render(place("§"))
			if got.tags != want.tags || ink(got.text) != ink(strings.ReplaceAll(want.text, "§", Clean(text))) {
				t.Fatalf("%q became %q, which reads %q in %s", text, markdown, got.text, got.tags)
			}
		}
	}
	markdown := fold("Log", Fence("text", text))
	if got := checkInert(t, markdown); got.tags != "<details><summary></summary><pre></pre></details>" || ink(got.text) != ink("Log"+Clean(text)) {
		t.Fatalf("%q became %q, which reads %q in %s", text, markdown, got.text, got.tags)
	}
}

func TestTextStaysText(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) { checkStaysText(t, hostile.Draw(t, "text")) })
}

func FuzzText(f *testing.F) {
	for _, seed := range []string{"`a`@b", `a\|b`, "1. [x]: y", "``` `", "__tests__/a_b.js ~5px"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) { checkStaysText(t, text) })
}

func TestOrdinaryWritingIsLeftAlone(t *testing.T) {
	for _, text := range []string{
		"Let `.toc` grow or scroll (app.css:21).", "src/my_file.test.js and /book?page=2&sort=name", `nav > a[href="/cart"]:nth-child(2)`,
		"It's 18 px, < 44 px & “too small”; ~5% of #add costs $5.", "--brand-ink is -0.5em | C++", "app/[slug]/page.tsx", "task-list-item-checkbox-wrapper-element",
	} {
		if got := Text(text); got != text {
			t.Errorf("Text(%q) = %q", text, got)
		}
	}
}

func TestActiveWordsBecomeCode(t *testing.T) {
	for text, want := range map[string]string{
		"Ask (@org/team), fixes #12.":         "Ask (`@org/team`), fixes `#12`.",
		"See https://example.com/a_(b).":      "See `https://example.com/a_(b)`.",
		"__tests__/a.js closes </details>":    "`__tests__/a.js` closes `</details>`",
		"/gauntlet continue":                  "`/gauntlet` continue",
		"1. First\n2. Second":                 `1\. First 2. Second`,
		"\x1b[31mred\x1b[0m \u202eand\x07 ok": "red and ok",
	} {
		if got := Text(text); got != want {
			t.Errorf("Text(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestSecretsAreRedacted(t *testing.T) {
	filler := strings.Repeat("Zq9", 12)
	for _, secret := range []string{
		"ghp_" + filler, "ghs_12345_eyJhbGciOi." + filler + ".a-b", "github_pat_" + filler, "sk-ant-api03-" + filler, "sk-" + filler, "npm_" + filler,
		"Authorization: Basic " + filler, "postgres://app:" + filler + "@db/x", "ghp_\u200b" + filler, "gh\x1b[0mp_" + filler,
		"-----BEGIN RSA PRIVATE" + " KEY-----\n" + filler + "\n",
	} {
		text := "key=" + secret
		for _, got := range []string{Text(text), Code(text), Fence("", text), Plain(text), Console(text), Paragraphs(text)} {
			if strings.Contains(got, "Zq9") || !strings.Contains(got, "[redacted]") {
				t.Errorf("%q became %q", text, got)
			}
		}
	}
}

func TestCommitLinesAndLogsDoNothing(t *testing.T) {
	inCommit := regexp.MustCompile(`(?i)@\w|#\d|\bgh-\d|/issues/\d|\[(skip ci|ci skip|no ci|skip actions|actions skip)\]|skip-checks:|\pC`)
	inLog := regexp.MustCompile(`(?m)^[\s\pZ]*::.*::|##\[|\x1b`)
	rapid.Check(t, func(t *rapid.T) {
		text := hostile.Draw(t, "text") + rapid.SampledFrom([]string{"", "[CI SKIP]", "[no\nci]", "skip-checks: true", "closes https://github.com/o/r/issues/4"}).Draw(t, "end")
		if got := Plain(text); inCommit.MatchString(got) {
			t.Fatalf("Plain(%q) = %q", text, got)
		}
		if got := Console(text); inLog.MatchString(got) {
			t.Fatalf("Console(%q) = %q", text, got)
		}
	})
}

func TestSuggestionIsExactOrNotOffered(t *testing.T) {
	got, ok := Suggestion("Docs", []string{"\t```", "", "@a <b>"})
	if want := "````suggestion\n\t```\n\n@a <b>\n````"; !ok || !strings.HasSuffix(got, want) {
		t.Errorf("got %q, %v", got, ok)
	}
	if got, _ := Suggestion("Delete", nil); !strings.HasSuffix(got, "```suggestion\n```") {
		t.Errorf("a deletion is %q", got)
	}
	for _, line := range []string{"ghp_" + strings.Repeat("a", 36), "<!-- gauntlet:progress -->", "a\u202eb", strings.Repeat("a", Limit)} {
		if _, ok := Suggestion("Docs", []string{line}); ok {
			t.Errorf("%.40q was offered", line)
		}
	}
}
