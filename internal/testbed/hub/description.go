package hub

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
)

// descriptionFile is GitHub's OpenAPI description, too large to keep in the
// repository. It is looked for at start-up, before a test can change directory.
var descriptionFile = func() string {
	for dir, _ := os.Getwd(); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		file := filepath.Join(dir, "shared", "data", "github-rest.json")
		if _, err := os.Stat(file); err == nil {
			return file
		}
	}
	return ""
}()

var description = sync.OnceValue(func() *openapi3.T {
	return must(openapi3.NewLoader().LoadFromFile(descriptionFile))
})

// Validating reports whether traffic is checked against GitHub's REST description.
func Validating() bool { return descriptionFile != "" }

// TakeViolations returns, and forgets, the traffic that departed from GitHub's
// REST description or asked for an operation that the hub lacks.
func (h *Hub) TakeViolations() []string {
	defer h.lock()()
	taken := h.violations
	h.violations = nil
	return taken
}

func (h *Hub) validate(c *call, status int, answer []byte) {
	if !Validating() || c.route == nil {
		return
	}
	item := description().Paths.Value(c.route.path)
	if item == nil || item.GetOperation(c.Method) == nil {
		return
	}
	options := &openapi3filter.Options{AuthenticationFunc: openapi3filter.NoopAuthenticationFunc, SkipSettingDefaults: true}
	options.WithCustomSchemaErrorFunc(func(err *openapi3.SchemaError) string {
		return "/" + strings.Join(err.JSONPointer(), "/") + ": " + err.Reason
	})
	// GitHub takes a null body, and a bare list of labels, though it describes neither.
	body := bytes.TrimSpace(c.body)
	options.ExcludeRequestBody = string(body) == "null" || strings.HasSuffix(c.route.path, "/labels") && bytes.HasPrefix(body, []byte("["))
	request := &openapi3filter.RequestValidationInput{
		Request: c.Clone(c.Context()), PathParams: c.params, Options: options,
		Route: &routers.Route{Spec: description(), Path: c.route.path, PathItem: item, Method: c.Method, Operation: item.GetOperation(c.Method)},
	}
	request.Request.Body = io.NopCloser(bytes.NewReader(c.body))
	err := openapi3filter.ValidateRequest(c.Context(), request)

	// Nor does it describe its real errors, or the null left by a deleted fork.
	if err == nil && status < 300 && !bytes.Contains(answer, []byte(`"repo":null`)) {
		response := &openapi3filter.ResponseValidationInput{RequestValidationInput: request, Status: status, Header: c.header, Options: options}
		err = openapi3filter.ValidateResponse(c.Context(), response.SetBodyBytes(answer))
	}
	if err != nil {
		defer h.lock()()
		h.violations = append(h.violations, fmt.Sprintf("%s: %.600s", describe(c.Request), err))
	}
}
