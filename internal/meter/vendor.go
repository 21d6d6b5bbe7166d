package meter

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"gauntlet/internal/config"
)

// ErrKey says that a vendor does not accept the operator's key.
var ErrKey = errors.New("the model key was refused")

// A Vendor is a model API and the operator's key to it.
type Vendor struct {
	name     string // as in the operator's settings
	url, key string
	// routes maps the paths that an agent may post to onto the vendor's own, below url.
	routes map[string]string
	// header carries the key, after scheme.
	header, scheme string
}

// Anthropic returns the vendor that speaks the messages API.
func Anthropic(op config.Operator) Vendor {
	return Vendor{
		name: "ANTHROPIC", url: op.AnthropicURL, key: op.AnthropicKey,
		routes: map[string]string{messagesRoute: "v1/messages"}, header: "X-Api-Key",
	}
}

// OpenAI returns the vendor that speaks the responses and chat completions APIs.
func OpenAI(op config.Operator) Vendor {
	return Vendor{
		name: "OPENAI", url: op.OpenAIURL, key: op.OpenAIKey,
		routes: map[string]string{responsesRoute: "responses", chatRoute: "chat/completions"}, header: "Authorization", scheme: "Bearer ",
	}
}

const (
	messagesRoute  = "/v1/messages"
	responsesRoute = "/v1/responses"
	chatRoute      = "/v1/chat/completions"
)

// Ready checks that the operator has a key to v.
func (v Vendor) Ready() error {
	if v.key == "" {
		return fmt.Errorf("%s_API_KEY is not set: set it where Gauntlet runs (to any word, for a local server that needs no key)", v.name)
	}
	return nil
}

// address returns where a request for one of v's routes goes.
func (v Vendor) address(r *http.Request) string {
	address := strings.TrimRight(v.url, "/") + "/" + v.routes[r.URL.Path]
	if r.URL.Query().Get("beta") == "true" {
		address += "?beta=true"
	}
	return address
}

// hideKey is for errors, in which some servers repeat the key that they were sent.
func (v Vendor) hideKey(text string) string {
	const shortestSecret = 8 // a stand-in such as "none" would match ordinary words
	if len(v.key) < shortestSecret {
		return text
	}
	return strings.ReplaceAll(text, v.key, "[key]")
}
