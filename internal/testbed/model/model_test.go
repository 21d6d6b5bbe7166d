package model

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// The real CLIs meet this server's streams in package agent's tests. These are its plain answers.
func TestAScriptPlaysAlikeInEveryDialect(t *testing.T) {
	const prompt = `{"role": "user", "content": "Role: critic. Round: 2. Piece: touch-targets.\n\nJudge."}`
	for _, c := range []struct{ route, conversation, text, cached string }{
		{"/v1/messages", `{"messages": [` + prompt + `, {"role": "assistant", "content": [{"type": "tool_use"}]},
			{"role": "user", "content": [{"type": "tool_result", "content": "read"}]}]}`, "content.0.text", "usage.cache_read_input_tokens"},
		{"/v1/responses", `{"input": [` + prompt + `, {"type": "function_call"}, {"type": "function_call_output", "output": "read"}]}`,
			"output.0.content.0.text", "usage.input_tokens_details.cached_tokens"},
		{"/v1/chat/completions", `{"messages": [` + prompt + `, {"role": "assistant"}, {"role": "tool", "content": "read"}]}`,
			"choices.0.message.content", "usage.prompt_tokens_details.cached_tokens"},
	} {
		server := Start(func(r Request) []Step {
			return []Step{Read("app.css"), Answer([]any{r.Role, r.Round, r.Piece, r.Results})}
		})
		defer server.Close()
		post := func(key string) gjson.Result {
			req, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL+c.route, strings.NewReader(c.conversation))
			req.Header.Set("Authorization", "Bearer "+key)
			answer, err := http.DefaultClient.Do(req)
			if err != nil {
				t.Fatal(err)
			}
			defer answer.Body.Close()
			body, _ := io.ReadAll(answer.Body)
			return gjson.ParseBytes(body)
		}
		wrong, first, again := post("wrong"), post(Key), post(Key)
		got := []string{wrong.Get("error.message").String(), first.Get(c.text).String(), first.Get(c.cached).Raw, again.Get(c.cached).Raw}
		if want := []string{"invalid API key", `["critic",2,"touch-targets",["read"]]`, "0", "14"}; !slices.Equal(got, want) || len(server.Requests()) != 2 {
			t.Errorf("%s: got %q, want %q", c.route, got, want)
		}
	}
}
