package hub

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"html"
	"html/template"
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/microcosm-cc/bluemonday"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	render "github.com/yuin/goldmark/renderer/html"
)

// In comments, unlike in files, GitHub keeps every line break.
var gfm = goldmark.New(
	goldmark.WithExtensions(extension.Linkify, extension.Strikethrough, extension.TaskList,
		extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))),
	goldmark.WithRendererOptions(render.WithUnsafe(), render.WithHardWraps()))

// allowed is close to the HTML that GitHub lets through.
var allowed = func() *bluemonday.Policy {
	p := bluemonday.UGCPolicy()
	p.AllowElements("kbd")
	p.AllowAttrs("class").Matching(regexp.MustCompile(`^language-\w+$`)).OnElements("code")
	p.AllowAttrs("type").Matching(regexp.MustCompile(`^checkbox$`)).OnElements("input")
	p.AllowAttrs("checked", "disabled").OnElements("input")
	p.AllowAttrs("alt").OnElements("img")
	return p
}()

var (
	// Sanitised text has its quotes and brackets escaped, so these match only markup.
	address   = regexp.MustCompile(` (href|src)="([^"]*)"`)
	diffBlock = regexp.MustCompile(`(?s)<code class="language-diff">.*?</code>`)
	diffLine  = regexp.MustCompile(`(?m)(^|>)([+-])[^<\n]*`)
	alert     = regexp.MustCompile(`<blockquote>\n<p>\[!(NOTE|TIP|IMPORTANT|WARNING|CAUTION)\]<br>`)
)

// markdown renders a comment as GitHub would.
func (p *page) markdown(text string) template.HTML {
	var raw bytes.Buffer
	check(gfm.Convert([]byte(text), &raw))
	out := address.ReplaceAllStringFunc(allowed.Sanitize(raw.String()), p.relink)
	out = alert.ReplaceAllString(out, `<blockquote class="alert $1"><p><b>$1</b><br>`)
	out = diffBlock.ReplaceAllStringFunc(out, func(block string) string {
		return diffLine.ReplaceAllStringFunc(block, func(line string) string {
			rest := strings.TrimPrefix(line, ">")
			return fmt.Sprintf(`%s<span data-mark="%c">%s</span>`, line[:len(line)-len(rest)], rest[0], rest)
		})
	})
	return template.HTML(out) //nolint:gosec // sanitised above
}

// relink makes an address work once the hub has gone: pictures are copied
// beside the page, and a link with nowhere to go loses its target.
func (p *page) relink(attribute string) string {
	m := address.FindStringSubmatch(attribute)
	h := p.issue.Repo.hub
	u, err := url.Parse(html.UnescapeString(m[2]))
	if err != nil || u.Scheme+"://"+u.Host != h.URL {
		return attribute
	}
	if h.URL+u.Path == p.issue.URL() {
		return fmt.Sprintf(` %s="#%s"`, m[1], u.EscapedFragment())
	}
	blob := blobPath.FindStringSubmatch(u.Path)
	if blob == nil || path.Ext(u.Path) != ".png" {
		return ` title="` + m[2] + `"`
	}
	contents, found := cmp.Or(h.repo(blob[1], blob[2]), p.issue.Repo).File(blob[3], blob[4])
	if !found || m[1] == "src" && u.Query().Get("raw") != "true" {
		p.broken = append(p.broken, u.String())
		return attribute
	}
	name := fmt.Sprintf("%s/%.8x.png", picturesDir, sha256.Sum256([]byte(contents)))
	p.files[name] = contents
	return fmt.Sprintf(` %s="%s"`, m[1], name)
}
