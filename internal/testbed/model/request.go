package model

import (
	"cmp"
	"encoding/base64"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"gauntlet/internal/run"
)

// A Request is what an agent asked, in no vendor's terms.
type Request struct {
	// Role, Round and Piece come from the prompt's first line. Piece is "" for the whole.
	Role  run.Role
	Round int
	Piece string

	Model string
	// System holds every system and developer message, and Prompt the text of the user's.
	System, Prompt string
	Images         []Image
	Tools          []string
	// Turn counts the model's earlier turns in this conversation, and Results what its tools returned.
	Turn    int
	Results []string

	// Route and Body are the request as it arrived.
	Route string
	Body  []byte
	// TextBytes counts everything that a model would read, pictures aside.
	// CachedBytes of those start the request as they started an earlier one.
	TextBytes, CachedBytes int

	// parts is that text in the order that vendors cache it: tools, then messages.
	parts []string
}

// An Image is an attached picture.
type Image struct {
	// Caption is the text just before it.
	Caption string
	Data    []byte
}

// Retry reports whether an earlier answer to this task was refused.
func (r Request) Retry() bool { return strings.Contains(r.Prompt, "<why_it_was_refused>") }

var heading = regexp.MustCompile(`(?m)^Role: (\w+)\. Round: (\d+)\.(?: Piece: (.*)\.)?$`)

// parse reads a request of any of the three APIs, which differ less than they seem to.
func parse(route string, body []byte) Request {
	doc := gjson.ParseBytes(body)
	r := Request{Route: route, Body: body, Model: doc.Get("model").String()}
	r.addTools(doc.Get("tools"))
	r.parts = append(r.parts, doc.Get("text.format.schema").Raw)
	r.addContent("system", doc.Get("system"))
	r.addContent("system", doc.Get("instructions"))
	speaker := ""
	for _, item := range append(doc.Get("messages").Array(), doc.Get("input").Array()...) {
		role := item.Get("role").String()
		switch kind := item.Get("type").String(); {
		case item.Type == gjson.String:
			r.addContent("user", item)
		case kind == "additional_tools":
			r.addTools(item.Get("tools"))
		case strings.HasSuffix(kind, "_call_output"):
			r.addContent("tool", item.Get("output"))
		case strings.HasSuffix(kind, "_call"):
			role, r.parts = "assistant", append(r.parts, item.Get("arguments").String()+item.Get("input").String())
		default:
			r.addContent(role, item.Get("content"))
			r.parts = append(r.parts, item.Get("tool_calls.0.function.arguments").String())
		}
		if role == "assistant" && speaker != role {
			r.Turn++
		}
		speaker = role
	}
	if m := heading.FindStringSubmatch(r.Prompt); m != nil {
		r.Role, r.Piece = run.Role(m[1]), m[3]
		r.Round, _ = strconv.Atoi(m[2]) // it is digits
	}
	return r
}

func (r *Request) addTools(tools gjson.Result) {
	for _, tool := range tools.Array() {
		if tool.Get("type").String() == "namespace" {
			r.addTools(tool.Get("tools"))
			continue
		}
		r.Tools = append(r.Tools, cmp.Or(tool.Get("name").String(), tool.Get("function.name").String(), tool.Get("type").String()))
		r.parts = append(r.parts, tool.Raw)
	}
}

// addContent takes a string or a list of blocks.
func (r *Request) addContent(role string, content gjson.Result) {
	caption := ""
	for _, block := range content.Array() {
		switch block.Get("type").String() {
		case "tool_result":
			r.addContent("tool", block.Get("content"))
		case "tool_use":
			r.parts = append(r.parts, block.Get("input").Raw)
		case "image", "input_image", "image_url":
			encoded := cmp.Or(block.Get("source.data").String(), block.Get("image_url.url").String(), block.Get("image_url").String())
			data, _ := base64.StdEncoding.DecodeString(encoded[strings.IndexByte(encoded, ',')+1:]) // a script sees a bad one as short
			r.Images = append(r.Images, Image{caption, data})
		default:
			caption = cmp.Or(block.Get("text").String(), block.Str)
			r.addText(role, caption)
		}
	}
}

func (r *Request) addText(role, text string) {
	r.parts = append(r.parts, text)
	switch role {
	case "system", "developer":
		r.System += text + "\n"
	case "user":
		r.Prompt += text + "\n"
	case "tool":
		r.Results = append(r.Results, text)
	}
}
