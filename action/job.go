package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strconv"
	"strings"

	"gauntlet/internal/config"
	"gauntlet/internal/event"
	"gauntlet/internal/github"
)

// readEvent returns what the event that started the job asks for, or false if it asks for nothing.
func readEvent(r runner) (event.Request, bool, error) {
	name, path := r.getenv("GITHUB_EVENT_NAME"), r.getenv("GITHUB_EVENT_PATH")
	if name == "" || path == "" {
		return event.Request{}, false, errors.New("this command is for a job of GitHub Actions, which sets GITHUB_EVENT_NAME and GITHUB_EVENT_PATH; in a terminal, use `gauntlet run`")
	}
	body, err := os.ReadFile(path)
	if err != nil {
		return event.Request{}, false, fmt.Errorf("reading the event: %w", err)
	}
	req, asks, err := event.Parse(name, body)
	if err != nil {
		return req, false, fmt.Errorf("reading %s: %w", path, err)
	}
	return req, asks, nil
}

// inputs are those of action.yml. A token or a key that is not given comes from the job's environment.
type inputs struct {
	token, anthropicKey, openAIKey string
	appID, privateKey              string
}

// readInputs also masks the secrets, for one that the workflow did not take from GitHub's store is not masked yet.
func readInputs(r runner) inputs {
	secret := func(input, variable string) string {
		value := cmp.Or(r.GetInput(input), strings.TrimSpace(r.getenv(variable)))
		r.AddMask(value)
		return value
	}
	// A key is often stored on one line, with its line breaks spelt out.
	key := strings.ReplaceAll(r.GetInput("private-key"), `\n`, "\n")
	r.AddMask(key)
	return inputs{
		token:        secret("github-token", "GITHUB_TOKEN"),
		anthropicKey: secret("anthropic-api-key", "ANTHROPIC_API_KEY"),
		openAIKey:    secret("openai-api-key", "OPENAI_API_KEY"),
		appID:        r.GetInput("app-id"), privateKey: key,
	}
}

// operator returns the settings of the job's environment, with the inputs on top.
func (in inputs) operator(r runner, environ []string) (config.Operator, error) {
	op, err := config.FromEnv(slices.Concat(environ, []string{"ANTHROPIC_API_KEY=" + in.anthropicKey, "OPENAI_API_KEY=" + in.openAIKey}))
	for _, value := range op.SetupValues {
		if config.Maskable(value) {
			r.AddMask(value)
		}
	}
	op.Browser = cmp.Or(op.Browser, r.getenv("CHROME_BIN")) // Hosted runners name their Chrome there.
	return op, err
}

// signIn returns the repository as the App if there is one, and otherwise as the job.
func (in inputs) signIn(ctx context.Context, r runner, log *slog.Logger, name string) (*github.Repo, error) {
	host, err := github.ParseHost(r.getenv("GITHUB_SERVER_URL"))
	if err != nil {
		return nil, fmt.Errorf("GITHUB_SERVER_URL: %w", err)
	}
	host.API, host.GraphQL = cmp.Or(r.getenv("GITHUB_API_URL"), host.API), cmp.Or(r.getenv("GITHUB_GRAPHQL_URL"), host.GraphQL)
	switch {
	case in.appID == "" && in.privateKey == "" && in.token == "":
		return nil, errors.New("there is no token: give the input github-token, or set GITHUB_TOKEN")
	case in.appID == "" && in.privateKey == "":
		repo, err := github.NewRepo(host, name, in.token)
		if err != nil {
			return nil, err
		}
		if err := repo.Identify(ctx); err != nil {
			log.Info("taking the token for the job's own", "error", err)
		}
		return repo, nil
	case in.appID == "" || in.privateKey == "":
		return nil, errors.New("the inputs app-id and private-key go together: give both, or neither")
	}
	id, err := strconv.ParseInt(in.appID, 10, 64)
	if err != nil {
		return nil, errors.New("the input app-id must be a number: the App ID on the App's settings page, not its client ID")
	}
	app, err := github.NewApp(host, id, []byte(in.privateKey))
	if err != nil {
		return nil, err
	}
	return app.Repo(ctx, 0, name)
}
