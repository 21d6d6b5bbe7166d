package meter

import (
	"strings"
	"testing"
	"testing/iotest"

	"gauntlet/internal/run"
)

var usages = []struct {
	name, route, answer string
	want                run.Spend
}{
	{"messages", messagesRoute, `{"usage": {"input_tokens": 10, "cache_creation_input_tokens": 5, "cache_read_input_tokens": 200, "output_tokens": 7}}`,
		run.Spend{Input: 15, Cached: 200, Output: 7}},
	{"messages, streamed with running totals", messagesRoute, "event: message_start\r\n" +
		`data: {"message": {"usage": {"input_tokens": 10, "cache_creation_input_tokens": 5, "cache_read_input_tokens": 200, "output_tokens": 1}}}` + "\r\n\r\n" +
		`data: {"delta": {"text": "\"usage\": {\"output_tokens\": 999}"}}` + "\n" + `data:{"usage": {"input_tokens": 10, "output_tokens": 7}}`,
		run.Spend{Input: 15, Cached: 200, Output: 7}},
	{"responses", responsesRoute, `{"usage": {"input_tokens": 100, "input_tokens_details": {"cached_tokens": 60}, "output_tokens": 7}}`,
		run.Spend{Input: 40, Cached: 60, Output: 7}},
	{"responses, streamed", responsesRoute, `data: {"response": {"usage": null}}` + "\n" + `data: {"response": {"usage": {"input_tokens": 100, "output_tokens": 7}}}`,
		run.Spend{Input: 100, Output: 7}},
	{"chat, streamed", chatRoute, `data: {"usage": {"prompt_tokens": 100, "prompt_tokens_details": {"cached_tokens": 60}, "completion_tokens": 7}}` + "\ndata: [DONE]\n",
		run.Spend{Input: 40, Cached: 60, Output: 7}},
	{"a server that reports nothing", chatRoute, `data: {"choices": [{"delta": {"content":"twenty-four bytes in all.."}}]}`,
		run.Spend{Input: 100 + tokensPerPicture, Output: 10}},
}

// request has 400 bytes of text and one picture.
var request = []byte(strings.Repeat("x", 400) + ";base64," + strings.Repeat("A", 9000))

func TestUsage(t *testing.T) {
	t.Parallel()
	for _, c := range usages {
		if got := measure(c.route, request, iotest.OneByteReader(strings.NewReader(c.answer)), c.answer[0] != '{'); got != c.want {
			t.Errorf("%s: got %+v, want %+v", c.name, got, c.want)
		}
	}
}

func FuzzNoAnswerIsFree(f *testing.F) {
	for _, c := range usages {
		f.Add(c.route, c.answer, c.answer[0] != '{')
	}
	f.Add(responsesRoute, `{"usage": {"input_tokens": -5, "output_tokens": 1e300}}`, false)
	f.Fuzz(func(t *testing.T, route, answer string, stream bool) {
		if got := measure(route, request, strings.NewReader(answer), stream); min(got.Input, got.Cached, got.Output) < 0 || got.Input+got.Cached == 0 {
			t.Errorf("charged %+v", got)
		}
	})
}
