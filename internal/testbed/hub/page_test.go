package hub

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestPage(t *testing.T) {
	c := setUp(t)
	picture := c.repo.URL() + "/blob/" + c.pull.Head() + "/dot.png"
	c.pull.Label(Writer, "gauntlet")
	c.want(200, "POST ~/pulls/1/reviews", obj{
		"event": "COMMENT", "comments": []obj{{"path": "list.txt", "line": 5, "body": "on the line"}},
		"body": "| Gate |\n|---|\n| ![dot](" + picture + "?raw=true) |\n\n<details><summary>More</summary>\n\n- [x] done\n\n</details>",
	})
	c.pull.Reply(Writer, c.pull.ReviewComments()[0].ID, "a reply")
	c.pull.Comment(Outsider, "last <script>alert(1)</script><img src=x onerror=alert(1)><!-- hidden -->\n```diff\n-<b>\n```")

	dir := t.TempDir()
	check(Page(dir, "A stand-in", c.pull.Issue))
	page := string(must(os.ReadFile(filepath.Join(dir, "index.html"))))
	rest := page
	for _, want := range []string{"A stand-in", "added the", "<th>Gate", "<summary>More", "checked", "changed 5", "on the line", "a reply", "last", `"-">-&lt;b&gt;`} {
		c.contains(rest, want)
		_, rest, _ = strings.Cut(rest, want)
	}
	c.equal(regexp.MustCompile(`alert\(1\)|<!--|`+c.hub.URL).FindString(page), "")
	copied := regexp.MustCompile(`pictures/\w+\.png`).FindString(page)
	c.contains(string(must(os.ReadFile(filepath.Join(dir, copied)))), "PNG")

	c.pull.Comment(Writer, "![not raw]("+picture+")")
	if err := Page(dir, "", c.pull.Issue); err == nil {
		t.Error("a picture that GitHub would not show went unreported")
	}
}
