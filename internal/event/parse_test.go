package event

import (
	"encoding/json"
	"fmt"
	"testing"

	"gauntlet/internal/github"
	"gauntlet/internal/run"
	"gauntlet/internal/testbed/hub"
)

func TestWhatEachEventAsksFor(t *testing.T) {
	s := newScene(t, nil)
	pull, issue := s.pull, s.pull.Repo.OpenIssue(hub.Writer, "An idea", "")
	chat := pull.Comment(hub.Writer, "Looks good")
	menu := issue.Comment(hub.Bot, "- [ ] **1a** Soup\n- [ ] **1b** Stew\n\n<!-- gauntlet:debate -->")
	copied := issue.Comment(hub.Outsider, "- [ ] Soup\n\n<!-- gauntlet:debate -->")
	check := github.Check{Name: "gauntlet", Key: "pr-1/run2-r3", Commit: pull.Head(), Conclusion: "action_required", Title: "t", Summary: "s"}
	check.Buttons = []github.Button{{ID: "continue", Label: "Continue", Description: "d"}, {ID: "start", Label: "Other", Description: "d"}}
	must(s.app.Repo.SetCheck(t.Context(), check))

	for i, tt := range []struct {
		event hub.Event
		want  string
	}{
		{pull.Label(hub.Writer, "Gauntlet"), "#1 start label long"},
		{pull.Unlabel(hub.Triager, "Gauntlet"), "#1 stop label"},
		{pull.Comment(hub.Writer, "/gauntlet undo soup"), "#1 undo comment soup long"},
		{pull.CommentOnLine(hub.Writer, "soup.md", 1, "/gauntlet status"), "#1 status diff"},
		{pull.Click(hub.Writer, "Continue"), "#1 continue button run2-r3 long"},
		{issue.Comment(hub.Writer, "/gauntlet debate"), "#2 debate comment issue long"},
		{issue.Tick(hub.Writer, menu.CommentID, "Stew"), "#2 decide tick **1b** Stew issue long"},
		{pull.Close(hub.OtherBot), "#1 close close"},

		{chat, ""},
		{pull.Reopen(hub.Writer), ""},
		{pull.Edit(hub.Writer, chat.CommentID, "/gauntlet continue"), ""},
		{pull.Comment(hub.OtherBot, "/gauntlet continue"), ""},
		{pull.Label(hub.Writer, "gauntlet:greenlight"), ""},
		{pull.Label(hub.OtherBot, "gauntlet"), ""},
		{pull.Unlabel(hub.OtherBot, "gauntlet"), "#1 stop label"},
		{pull.Click(hub.Writer, "Other"), ""},
		{issue.Label(hub.Writer, "gauntlet"), ""},
		{issue.Tick(hub.Writer, copied.CommentID, "Soup"), ""},
		{issue.Edit(hub.Writer, menu.CommentID, "- [x] **1a** Reworded\n- [ ] **1b** Stew\n\n<!-- gauntlet:debate -->"), ""},
	} {
		req, ok, err := Parse(tt.event.Name, tt.event.Payload)
		got := ""
		if ok {
			got = fmt.Sprintf("#%d %s %s %s", req.Number, req.Verb, req.Via, req.Text)
			for _, part := range []struct {
				text string
				is   bool
			}{{req.Seen.String(), req.Seen.Run > 0}, {"issue", req.OnIssue}, {"long", req.Long()}} {
				if part.is {
					got += " " + part.text
				}
			}
			var stored Request
			must(0, json.Unmarshal(must(json.Marshal(req)), &stored))
			if stored != req || req.Repo != "kitchen/recipes" || req.Installation != hub.InstallationID || req.By == "" || req.ID == "" {
				t.Errorf("%d: %+v was stored as %+v", i, req, stored)
			}
		}
		if run.Normalise(got) != tt.want || err != nil {
			t.Errorf("%d, %s %s: got %q, %v; want %q", i, tt.event.Name, tt.event.Action, got, err, tt.want)
		}
	}
}

func TestALabelOnAnotherCommitIsAnotherRequestWhateverTheTime(t *testing.T) {
	id := func(head string) string {
		req, _, _ := Parse("pull_request", []byte(`{"action": "labeled", "label": {"name": "gauntlet"},
			"repository": {"full_name": "a/b"}, "pull_request": {"number": 1, "head": {"sha": "`+head+`"}}}`))
		return req.ID
	}
	if first, second := id("1111111"), id("2222222"); first == second {
		t.Errorf("both are %q", first)
	}
}

func TestPayloadsThatGitHubWouldNotSend(t *testing.T) {
	for _, body := range []string{"", `{"action":`, `{"action":"closed"}`} {
		if _, ok, err := Parse("pull_request", []byte(body)); ok || err == nil {
			t.Errorf("%q: %v, %v", body, ok, err)
		}
	}
	if _, ok, err := Parse("an_event_of_next_year", []byte(`{"action":"closed"}`)); ok || err != nil {
		t.Errorf("an unknown event: %v, %v", ok, err)
	}
}

func BenchmarkParse(b *testing.B) {
	pull := hub.New(b).NewRepo("kitchen/recipes", hub.Files{"a": "a"}).OpenPull(hub.Proposal{Files: hub.Files{"a": "b"}})
	for name, e := range map[string]hub.Event{"other label": pull.Label(hub.Writer, "bug"), "our label": pull.Label(hub.Writer, Label)} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(e.Payload)))
			for b.Loop() {
				if _, _, err := Parse(e.Name, e.Payload); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
