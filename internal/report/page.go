package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"gauntlet/internal/run"
)

// PageFile is the name under which Page belongs beside the record's files.
const PageFile = "progress.html"

var (
	//go:embed page.html
	pageHTML string
	//go:embed page.css
	pageCSS string
)

// A card is one post on the page.
type card struct {
	ID, Class string
	HTML      template.HTML
}

// Page is the whole run as an HTML page, which reloads itself while a round is running.
// It shows the same Markdown as a pull request would, so there is one set of words and one escaping.
func Page(r *run.Run) string {
	l := Links{onePage: true}
	top := newBody(r, l)
	top.overview()
	top.add(top.next())
	if r.Round() != nil {
		top.open()
	}
	cards := []card{{"progress", string(r.State), toHTML(top.finish(""))}}
	for i := range slices.Backward(r.Rounds) {
		rd := &r.Rounds[i]
		if rd.Step == run.StepDone {
			b := newBody(r, l)
			b.past(rd)
			cards = append(cards, card{fmt.Sprintf("round-%d", rd.Number), "round", toHTML(b.finish(""))})
		}
		for _, v := range r.Reviews(rd) {
			cards = append(cards, card{v.Key, "review " + string(v.Verdict.Status), toHTML(Review(r, v, l, nil))})
		}
	}
	title, _ := Headline(r)
	var page strings.Builder
	must(template.Must(template.New("").Parse(pageHTML)).Execute(&page, map[string]any{
		"Title": title, "Run": r, "Running": r.State == run.Running, "Cards": cards, "CSS": template.CSS(pageCSS),
	}))
	return page.String()
}

// toHTML renders Markdown that this package wrote, in which the only HTML is its own.
func toHTML(markdown string) template.HTML {
	var out strings.Builder
	md := goldmark.New(goldmark.WithExtensions(extension.Table), goldmark.WithRendererOptions(html.WithUnsafe()))
	must(md.Convert([]byte(markdown), &out))
	return template.HTML(out.String())
}

// must is for writing to memory from embedded templates, which only a mistake in them can fail.
func must(err error) {
	if err != nil {
		panic(err)
	}
}
