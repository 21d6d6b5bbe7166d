package model

import (
	"fmt"
	"io"
	"net/http"
	"strconv"

	"github.com/tidwall/gjson"
)

// Usage is made up, in proportion to what was sent.
const (
	bytesPerToken    = 4
	tokensPerPicture = 1000
)

// A reply is a move with what the vendor would say about it.
type reply struct {
	move
	id, model             string
	stream                bool
	input, cached, output int // input leaves out cached
}

func newReply(id int, r Request, m move) reply {
	return reply{
		move: m, id: strconv.Itoa(id), model: r.Model, stream: gjson.GetBytes(r.Body, "stream").Bool(),
		input:  1 + (r.TextBytes-r.CachedBytes)/bytesPerToken + len(r.Images)*tokensPerPicture,
		cached: r.CachedBytes / bytesPerToken, output: 1 + len(m.text)/bytesPerToken,
	}
}

// A dialect words a reply both as one object and as a stream of events.
type dialect func(reply) (whole object, events []object)

var dialects = map[string]dialect{"/v1/messages": messages, "/v1/responses": responses, "/v1/chat/completions": chat}

func (r reply) send(w http.ResponseWriter, speak dialect) {
	whole, events := speak(r)
	if !r.stream {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, encode(whole))
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		if kind, named := event["type"]; named {
			fmt.Fprintf(w, "event: %s\n", kind)
		}
		fmt.Fprintf(w, "data: %s\n\n", encode(event))
	}
	if whole["object"] == "chat.completion" {
		_, _ = io.WriteString(w, "data: [DONE]\n\n")
	}
}

func messages(r reply) (object, []object) {
	stop, empty := "end_turn", object{"type": "text", "text": ""}
	block, delta := object{"type": "text", "text": r.text}, object{"type": "text_delta", "text": r.text}
	if r.tool != "" {
		call := func(input any) object {
			return object{"type": "tool_use", "id": "toolu_" + r.id, "name": r.tool, "input": input}
		}
		stop, empty = "tool_use", call(object{})
		block, delta = call(gjson.Parse(r.text).Value()), object{"type": "input_json_delta", "partial_json": r.text}
	}
	message := func(content []object, stop any, output int) object {
		return object{
			"id": "msg_" + r.id, "type": "message", "role": "assistant", "model": r.model, "content": content, "stop_reason": stop,
			"usage": object{"input_tokens": r.input, "cache_read_input_tokens": r.cached, "output_tokens": output},
		}
	}
	return message([]object{block}, stop, r.output), []object{
		{"type": "message_start", "message": message([]object{}, nil, 1)},
		{"type": "content_block_start", "index": 0, "content_block": empty},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": object{"output_tokens": r.output}},
		{"type": "message_stop"},
	}
}

func responses(r reply) (object, []object) {
	item := object{"type": "message", "id": "msg_" + r.id, "role": "assistant", "content": []object{{"type": "output_text", "text": r.text}}}
	if r.tool != "" {
		item = object{"type": "function_call", "id": "fc_" + r.id, "call_id": "call_" + r.id, "name": r.tool, "arguments": r.text}
	}
	whole := object{"id": "resp_" + r.id, "object": "response", "status": "completed", "output": []object{item}, "usage": object{
		"input_tokens": r.input + r.cached, "input_tokens_details": object{"cached_tokens": r.cached},
		"output_tokens": r.output, "total_tokens": r.input + r.cached + r.output,
	}}
	return whole, []object{
		{"type": "response.created", "response": object{"id": whole["id"]}},
		{"type": "response.output_item.added", "output_index": 0, "item": item},
		{"type": "response.output_item.done", "output_index": 0, "item": item},
		{"type": "response.completed", "response": whole},
	}
}

func chat(r reply) (object, []object) {
	stop, message := "stop", object{"role": "assistant", "content": r.text}
	if r.tool != "" {
		stop, message = "tool_calls", object{"role": "assistant", "tool_calls": []object{
			{"index": 0, "id": "call_" + r.id, "type": "function", "function": object{"name": r.tool, "arguments": r.text}},
		}}
	}
	usage := object{"prompt_tokens": r.input + r.cached, "prompt_tokens_details": object{"cached_tokens": r.cached}, "completion_tokens": r.output}
	completion := func(kind string, usage any, choices ...object) object {
		return object{"id": "chat_" + r.id, "object": kind, "model": r.model, "choices": append([]object{}, choices...), "usage": usage}
	}
	return completion("chat.completion", usage, object{"index": 0, "message": message, "finish_reason": stop}), []object{
		completion("chat.completion.chunk", nil, object{"index": 0, "delta": message, "finish_reason": stop}),
		completion("chat.completion.chunk", usage),
	}
}
