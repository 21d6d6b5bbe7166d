package loop_test

import (
	"fmt"
	"strings"
	"testing"
)

const (
	site = "repairs: 0\nweb: {static: site, viewports: [400x300]}"
	// The base's footer is already too faint.
	page = `<!doctype html><html lang="en"><title>Hello</title><link rel="stylesheet" href="/app.css"><h1>Hello</h1><footer style="color:#ccc">Since always</footer>`
)

var sitePlan = plans(greeting("look", obj{"paths": []string{"site/app.css"}}))

func TestWhatEachKindOfChangeToAScreenCosts(t *testing.T) {
	t.Parallel()
	// A judge knows the work by the size of its picture, since a painted heading takes more bytes than a plain one.
	prefers := func(comparison string) func(request) act {
		return func(r request) act {
			return act{Shell: fmt.Sprintf(`test -z "$(ls)"; w=b; if [ $(wc -c <%s) %s $(wc -c <%s) ]; then w=a; fi; echo "{\"winner\": \"$w\"}"`,
				r.Images[0].Path, comparison, r.Images[1].Path)}
		}
	}
	paint := runs("echo 'h1 { background: linear-gradient(37deg, #fed, #def) }' >site/app.css")
	for name, tt := range map[string]struct {
		cast              cast
		want, calls, told string
	}{
		"no pixel changes": {cast{"builder": runs("echo '/* tidy */' >>site/app.css")},
			"won: look=landed", "lead=1 builder=1 critic=2", "1 fault inherited"},
		"a new fault": {cast{"builder": runs("echo 'h1 { color: #ddd }' >site/app.css")},
			"waiting continue: look=rejected", "lead=1 builder=1", "contrast gate got worse"},
		"blind judges prefer the work": {cast{"builder": paint, "judge": prefers("-gt")},
			"won: look=landed", "lead=1 builder=1 critic=2 visual=1 judge=2", ".png"},
		"blind judges prefer what was there": {cast{"builder": paint, "judge": prefers("-lt")},
			"waiting continue: look=rejected", "lead=1 builder=1 critic=1 visual=1 judge=2", "preferred the screen as it was"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tt.cast["lead"] = sitePlan
			w := newWorld(t, site, files{"site/index.html": page, "site/app.css": "h1 { color: #000 }\n"}, tt.cast)
			w.do("start", tt.want)
			w.wantCalls(tt.calls)
			w.wantReport(tt.told)
			if !strings.Contains(w.lastPrompt("lead"), "Since always") {
				t.Error("the lead was not offered the inherited fault")
			}
			for _, r := range w.agents.Requests("visual") {
				if strings.Contains(r.Prompt, "gradient(") || len(r.Images) == 0 {
					t.Errorf("the visual critic was given code, or no picture:\n%s", r.Prompt)
				}
			}
		})
	}
}
