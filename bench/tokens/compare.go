package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"

	"gauntlet/internal/run"
	"gauntlet/internal/sandbox"
	"gauntlet/internal/testbed"
	"gauntlet/internal/testbed/model"
	"gauntlet/internal/toolbox"
)

// all stands for every role together.
const all run.Role = "all"

// A tally counts bytes of text: ours, the stock CLI's, and those of ours that repeat the start of an earlier request.
type tally struct{ calls, requests, ours, stock, repeated int }

// compare gives the first request of each call to the stock CLI. Every turn sends
// the prompt and tools again, so the later ones are taken to differ by as much.
func compare(ctx context.Context, requests []model.Request) (map[run.Role]tally, error) {
	host, err := sandbox.Open(ctx, sandbox.Options{})
	if err != nil {
		return nil, err
	}
	defer host.Close()
	tallies, extra := map[run.Role]tally{}, map[string]int{}
	for _, r := range requests {
		calls := 0
		if r.Turn == 0 {
			stock, err := stockBytes(ctx, host, r)
			if err != nil {
				return nil, fmt.Errorf("giving the %s's task to the stock CLI: %w", r.Role, err)
			}
			calls, extra[r.Prompt] = 1, stock-r.TextBytes
		}
		for _, role := range []run.Role{r.Role, all} {
			t := tallies[role]
			tallies[role] = tally{t.calls + calls, t.requests + 1, t.ours + r.TextBytes, t.stock + r.TextBytes + extra[r.Prompt], t.repeated + r.CachedBytes}
		}
	}
	return tallies, nil
}

// stockBytes measures Claude Code's first request when it is given the same words and schema, and no other flag.
func stockBytes(ctx context.Context, host *sandbox.Host, ours model.Request) (int, error) {
	cache, err := testbed.CacheDir()
	if err != nil {
		return 0, err
	}
	claude, err := toolbox.Open(cache).Claude(ctx)
	if err != nil {
		return 0, err
	}
	server := model.Start(func(model.Request) []model.Step { return []model.Step{model.Say("Done.")} })
	defer server.Close()
	address, err := url.Parse(server.URL)
	if err != nil {
		return 0, err
	}
	const port = 8080
	instructions := gjson.GetBytes(ours.Body, "system.@reverse.0.text").String()
	schema := gjson.GetBytes(ours.Body, `tools.#(name=="StructuredOutput").input_schema`).Raw
	var said sandbox.Tail
	result, err := host.Run(ctx, sandbox.Spec{
		Argv: []string{"/claude/" + claude.Entry, "--print", "--json-schema", schema},
		Env: map[string]string{
			"ANTHROPIC_BASE_URL": fmt.Sprint("http://127.0.0.1:", port), "ANTHROPIC_API_KEY": model.Key,
			"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
		},
		Mounts:   []sandbox.Mount{{From: claude.Dir, To: "/claude"}},
		Handlers: map[int]http.Handler{port: httputil.NewSingleHostReverseProxy(address)},
		Stdin:    strings.NewReader(instructions + "\n\n" + ours.Prompt), Stdout: &said, Stderr: &said,
	})
	if err != nil {
		return 0, err
	}
	for _, r := range server.Requests() {
		if strings.Contains(r.Prompt, instructions) {
			return r.TextBytes, nil
		}
	}
	return 0, fmt.Errorf("it never sent the task (%s): %s", result.Reason, &said)
}
