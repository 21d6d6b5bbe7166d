package meter

import (
	"bufio"
	"bytes"
	"io"
	"regexp"

	"github.com/tidwall/gjson"

	"gauntlet/internal/run"
)

// For answers that report no usage.
const (
	bytesPerToken    = 4
	tokensPerPicture = 1500
)

// measure reads an answer to its end and returns what it used. Whatever the vendor
// has not reported by then is estimated, so hanging up early buys nothing for free.
func measure(route string, request []byte, answer io.Reader, stream bool) run.Spend {
	u := usage{route: route}
	if stream {
		lines := bufio.NewScanner(answer)
		lines.Buffer(nil, mostBytes)
		for lines.Scan() {
			if data, ok := bytes.CutPrefix(lines.Bytes(), []byte("data:")); ok {
				u.read(data)
			}
		}
	} else {
		whole, _ := io.ReadAll(io.LimitReader(answer, mostBytes)) // a part is estimated
		u.read(whole)
		u.written = len(whole)
	}
	if u.Input+u.Cached == 0 {
		u.Input = estimate(request)
	}
	if !u.final {
		u.Output = max(u.Output, int64(u.written/bytesPerToken))
	}
	return u.Spend
}

// usage gathers the figures in the events of one answer.
type usage struct {
	run.Spend
	route string
	// fresh and stored are the two parts of Anthropic's input, which an event may report apart.
	fresh, stored int64
	final         bool
	written       int // bytes, for the estimate
}

func (u *usage) read(data []byte) {
	event := gjson.ParseBytes(data)
	u.written += len(event.Get("delta").Raw) + len(event.Get("choices.0.delta").Raw)
	for _, path := range []string{"usage", "message.usage", "response.usage"} {
		if figures := event.Get(path); figures.IsObject() {
			u.take(figures)
			u.final = path != "message.usage"
		}
	}
}

// take keeps the highest of each figure, since a stream reports running totals.
func (u *usage) take(figures gjson.Result) {
	// The cap keeps a faulty server's figures from overflowing a sum.
	get := func(path string) int64 { return min(max(figures.Get(path).Int(), 0), 1<<32) }
	if u.route == messagesRoute {
		u.fresh, u.stored = max(u.fresh, get("input_tokens")), max(u.stored, get("cache_creation_input_tokens"))
		u.Input, u.Cached = u.fresh+u.stored, max(u.Cached, get("cache_read_input_tokens"))
		u.Output = max(u.Output, get("output_tokens"))
		return
	}
	in, out := "input_tokens", "output_tokens"
	if u.route == chatRoute {
		in, out = "prompt_tokens", "completion_tokens"
	}
	// OpenAI counts cached reads within the input.
	cached := min(get(in+"_details.cached_tokens"), get(in))
	u.Input, u.Cached, u.Output = get(in)-cached, cached, max(u.Output, get(out))
}

var picture = regexp.MustCompile(`("data": ?"|;base64,)[A-Za-z0-9+/=]+`)

func estimate(request []byte) int64 {
	text, pictures := len(request), picture.FindAllIndex(request, -1)
	for _, at := range pictures {
		text -= at[1] - at[0]
	}
	return int64(text/bytesPerToken + len(pictures)*tokensPerPicture)
}
