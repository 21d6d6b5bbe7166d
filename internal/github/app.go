package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"
	gh "github.com/google/go-github/v62/github"
)

// An App is a GitHub App, known by its private key. It is safe for concurrent use.
type App struct {
	host     Host
	api      client
	identity atomic.Pointer[Identity]
	tokens   sync.Map // of *tokens, by installation and repository
}

// NewApp returns the App with this id and PEM key. It makes no call, so it works while GitHub is away.
func NewApp(host Host, id int64, key []byte) (*App, error) {
	signed, err := ghinstallation.NewAppsTransport(http.DefaultTransport, id, key)
	if err != nil {
		return nil, fmt.Errorf("reading the App's private key, which should be the whole .pem file from GitHub: %w", err)
	}
	api, err := newClient(host, patient{next: signed})
	return &App{host: host, api: api}, err
}

// Identity is what GitHub calls an App. Its owner chose the name.
type Identity struct {
	ID   int64  `json:"id"`
	Slug string `json:"slug"`
	URL  string `json:"html_url"`
}

// Identity asks GitHub who the App is, once.
func (a *App) Identity(ctx context.Context) (Identity, error) {
	if known := a.identity.Load(); known != nil {
		return *known, nil
	}
	identity, err := get[Identity](ctx, a.api, "app")
	if err != nil {
		return Identity{}, doing(err, "signing in as the App (check its id, its key and this machine's clock)")
	}
	a.identity.Store(&identity)
	return identity, nil
}

// Repo returns the client for the repository "owner/name", whose tokens open no other.
// With an installation of 0 it looks the installation up.
func (a *App) Repo(ctx context.Context, installation int64, name string) (*Repo, error) {
	identity, err := a.Identity(ctx)
	if err != nil {
		return nil, err
	}
	owner, repo, err := splitName(name)
	if err != nil {
		return nil, err
	}
	if installation == 0 {
		found, err := get[struct{ ID int64 }](ctx, a.api, "repos/"+name+"/installation")
		if err != nil {
			return nil, doing(err, "finding the App on %s (is it installed there?)", name)
		}
		installation = found.ID
	}
	shared, _ := a.tokens.LoadOrStore(fmt.Sprint(installation, "/", name), &tokens{
		mint: func(ctx context.Context) (string, time.Time, error) { return a.mint(ctx, installation, repo) },
	})
	return newRepo(a.host, owner, repo, identity.Slug+"[bot]", shared.(*tokens))
}

func (a *App) mint(ctx context.Context, installation int64, repo string) (string, time.Time, error) {
	var minted struct {
		Token   string    `json:"token"`
		Expires time.Time `json:"expires_at"`
	}
	path := fmt.Sprintf("app/installations/%d/access_tokens", installation)
	_, err := a.api.call(repeatable(ctx), http.MethodPost, path, gh.InstallationTokenOptions{Repositories: []string{repo}}, &minted)
	return minted.Token, minted.Expires, doing(err, "getting a token for %s", repo)
}

// A Delivery is one attempt to deliver a webhook. The attempts for one event share a GUID.
type Delivery struct {
	ID   int64     `json:"id"`
	GUID string    `json:"guid"`
	At   time.Time `json:"delivered_at"`
	// StatusCode is our answer, and 0 if there was none.
	StatusCode int    `json:"status_code"`
	Event      string `json:"event"`
	Action     string `json:"action"`
}

// Deliveries lists the attempts made since a time, newest first. It includes those that
// succeeded, because GitHub's own filter for failures may miss the ones that got no answer.
func (a *App) Deliveries(ctx context.Context, since time.Time) ([]Delivery, error) {
	var all []Delivery
	err := pages(ctx, a.api, "app/hook/deliveries", func(page []Delivery) bool {
		before := len(all)
		for _, d := range page {
			if !d.At.Before(since) {
				all = append(all, d)
			}
		}
		return len(all)-before == len(page)
	})
	return all, doing(err, "listing webhook deliveries")
}

// Redeliver asks for a delivery to be sent again.
func (a *App) Redeliver(ctx context.Context, id int64) error {
	_, _, err := a.api.Apps.RedeliverHookDelivery(ctx, id)
	if _, accepted := errors.AsType[*gh.AcceptedError](err); accepted {
		return nil
	}
	return doing(err, "asking for delivery %d again", id)
}

// Credentials are what GitHub hands over, once, for an App made from a manifest.
type Credentials struct {
	Identity
	Key           string `json:"pem"`
	WebhookSecret string `json:"webhook_secret"`
}

// Convert trades the code that ends the manifest flow for the new App's credentials.
func Convert(ctx context.Context, host Host, code string) (Credentials, error) {
	var made Credentials
	api, err := newClient(host, patient{next: http.DefaultTransport})
	if err == nil {
		_, err = api.call(ctx, http.MethodPost, "app-manifests/"+url.PathEscape(code)+"/conversions", nil, &made)
	}
	if Unsure(err) || err == nil {
		return made, doing(err, "collecting the new App's credentials")
	}
	return made, fmt.Errorf("collecting the new App's credentials: GitHub answered %d; its code works once, within an hour", Status(err))
}
