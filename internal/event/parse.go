package event

import (
	"errors"
	"fmt"
	"hash/crc32"
	"strings"

	"github.com/tidwall/gjson"

	"gauntlet/internal/github"
	"gauntlet/internal/publish"
	"gauntlet/internal/run"
)

// A payload is the body of a delivery. Picking out a few fields is several
// times faster than decoding it, and most deliveries ask for nothing.
type payload struct{ gjson.Result }

func (p payload) text(path string) string { return p.Get(path).String() }

func (p payload) user(path string) github.User {
	u := p.Get(path)
	return github.User{Login: u.Get("login").String(), Type: u.Get("type").String()}
}

// parsers has an entry for each event and action that can ask for something.
var parsers = map[[2]string]func(payload) (Request, bool){
	{"pull_request", "labeled"}:                parseLabeled,
	{"pull_request", "unlabeled"}:              parseUnlabeled,
	{"pull_request", "closed"}:                 parseClosed,
	{"issue_comment", "created"}:               parseComment,
	{"issue_comment", "edited"}:                parseTick,
	{"pull_request_review_comment", "created"}: parseDiffComment,
	{"check_run", "requested_action"}:          parseButton,
}

// Matters reports whether an event with this name and action can ask for anything.
func Matters(name, action string) bool { return parser(name, action) != nil }

func parser(name, action string) func(payload) (Request, bool) {
	return parsers[[2]string{strings.TrimSuffix(name, "_target"), action}]
}

// Parse returns what the event called name asks for, or false if it asks for
// nothing. It does no I/O. An error is a payload that GitHub would not send.
func Parse(name string, body []byte) (Request, bool, error) {
	if !gjson.ValidBytes(body) {
		return Request{}, false, errors.New("the event is not JSON")
	}
	parse := parser(name, gjson.GetBytes(body, "action").String())
	if parse == nil {
		return Request{}, false, nil
	}
	p := payload{gjson.ParseBytes(body)}
	req, ok := parse(p)
	if !ok {
		return Request{}, false, nil
	}
	sender := p.user("sender")
	// Only a person asks, but a run ends whoever closes the pull request or takes the label off.
	if sender.Bot() && !req.ends() {
		return Request{}, false, nil
	}
	req.By, req.Repo, req.Installation = sender.Login, p.text("repository.full_name"), p.Get("installation.id").Int()
	if req.Repo == "" || req.Number <= 0 {
		return Request{}, false, fmt.Errorf("the %s event does not say which repository and pull request it is about", name)
	}
	return req, true, nil
}

func parseLabeled(p payload) (Request, bool)   { return parseLabel(p, run.Start) }
func parseUnlabeled(p payload) (Request, bool) { return parseLabel(p, run.Stop) }

func parseLabel(p payload, verb run.Verb) (Request, bool) {
	if !strings.EqualFold(p.text("label.name"), Label) {
		return Request{}, false
	}
	return pullRequest(p, verb, ViaLabel), true
}

func parseClosed(p payload) (Request, bool) { return pullRequest(p, run.Close, ViaClose), true }

// pullRequest names the request by its time and its commit, as these events carry no id. Times are only to the second.
func pullRequest(p payload, verb run.Verb, via Via) Request {
	pull := p.Get("pull_request")
	number, at := int(pull.Get("number").Int()), pull.Get("updated_at").Time()
	head := pull.Get("head.sha").String()
	return Request{
		ID:     fmt.Sprintf("%s-%d-%d-%.7s", p.text("action"), number, max(at.Unix(), 0), head),
		Number: number, Verb: verb, Via: via, At: at, Head: head,
	}
}

// requestID names a request after the comment, or the entry in the history, that it left on GitHub.
func requestID(via Via, id int64) string { return fmt.Sprintf("%s-%d", via, id) }

func typed(p payload, via Via) (Request, bool) {
	comment := p.Get("comment")
	verb, text, ok := parseCommand(comment.Get("body").String())
	if !ok {
		return Request{}, false
	}
	id := comment.Get("id").Int()
	return Request{
		ID: requestID(via, id), Verb: verb, Text: text, Via: via, Comment: id, At: comment.Get("created_at").Time(),
	}, !p.user("comment.user").Bot()
}

func parseComment(p payload) (Request, bool) {
	req, ok := typed(p, ViaComment)
	if ok {
		req.Number, req.OnIssue = issue(p)
	}
	return req, ok
}

func issue(p payload) (number int, onIssue bool) {
	i := p.Get("issue")
	return int(i.Get("number").Int()), !i.Get("pull_request").IsObject()
}

func parseDiffComment(p payload) (Request, bool) {
	req, ok := typed(p, ViaDiff)
	if ok {
		req.Number, req.Head = int(p.Get("pull_request.number").Int()), p.text("pull_request.head.sha")
		if req.Thread = p.Get("comment.in_reply_to_id").Int(); req.Thread == 0 {
			req.Thread = req.Comment
		}
	}
	return req, ok
}

func parseButton(p payload) (Request, bool) {
	check := p.Get("check_run")
	number, mark, ok := publish.ParseCheckKey(check.Get("external_id").String())
	verb := run.Verb(p.text("requested_action.identifier"))
	return Request{
		ID:     fmt.Sprintf("button-%d-%s", check.Get("id").Int(), verb),
		Number: number, Verb: verb, Via: ViaButton, Head: check.Get("head_sha").String(), Seen: mark,
	}, ok && (verb == run.Continue || verb == run.Stop || verb == run.Land)
}

// parseTick reads the one edit that counts: a box ticked in a comment that has a debate's key.
// Whether the comment is really ours is for Admit to say.
func parseTick(p payload) (Request, bool) {
	body := p.text("comment.body")
	if !publish.IsMenu(body) || !p.user("comment.user").Bot() {
		return Request{}, false
	}
	ticked := newlyTicked(p.text("changes.body.from"), body)
	id, at := p.Get("comment.id").Int(), p.Get("comment.updated_at").Time()
	req := Request{Verb: Decide, Text: ticked, Via: ViaTick, Comment: id, At: at}
	req.ID = fmt.Sprintf("tick-%d-%d-%08x", id, at.Unix(), crc32.ChecksumIEEE([]byte(ticked)))
	req.Number, req.OnIssue = issue(p)
	return req, ticked != ""
}

// newlyTicked returns the text of the boxes that were empty before and are ticked after, one to a line.
func newlyTicked(before, after string) string {
	was, is := strings.Split(newlines.Replace(before), "\n"), strings.Split(newlines.Replace(after), "\n")
	var ticked []string
	for i := range min(len(was), len(is)) {
		text, empty := strings.CutPrefix(strings.TrimSpace(was[i]), "- [ ] ")
		if empty && strings.EqualFold(strings.TrimSpace(is[i]), "- [x] "+text) {
			ticked = append(ticked, text)
		}
	}
	return strings.Join(ticked, "\n")
}
