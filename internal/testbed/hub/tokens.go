package hub

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v4"
)

// Permissions maps a permission, such as "contents", to "read" or "write".
type Permissions map[string]string

func defaultPermissions() Permissions {
	return Permissions{"metadata": "read", "contents": "write", "pull_requests": "write", "checks": "write", "issues": "write"}
}

func (p Permissions) has(name, level string) bool {
	return p[name] == "write" || p[name] == level || name == "metadata" && level == "read"
}

// SetPermission changes what the installation's later tokens may do. The level "" removes it.
func (h *Hub) SetPermission(name, level string) {
	defer h.lock()()
	h.permissions[name] = level
	if level == "" {
		delete(h.permissions, name)
	}
}

var appKey = sync.OnceValue(func() *rsa.PrivateKey { return must(rsa.GenerateKey(rand.Reader, 2048)) })

// PrivateKey is the App's key in PEM form, made afresh for each process.
func (h *Hub) PrivateKey() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(appKey())})
}

// AppEnv writes the App's key in dir, and returns the settings that make `gauntlet serve` this hub's App.
func (h *Hub) AppEnv(dir string) []string {
	key := filepath.Join(dir, "app.pem")
	check(os.WriteFile(key, h.PrivateKey(), 0o600))
	return []string{
		"GAUNTLET_GITHUB_URL=" + h.URL, fmt.Sprint("GAUNTLET_APP_ID=", AppID),
		"GAUNTLET_PRIVATE_KEY_FILE=" + key, "GAUNTLET_WEBHOOK_SECRET=" + WebhookSecret,
	}
}

type token struct {
	secret      string
	login       string
	permissions Permissions
	repos       []*Repo // none means all
	expires     time.Time
}

// Token mints an installation token with all the App's permissions.
func (h *Hub) Token() string {
	defer h.lock()()
	return h.mint(Bot, h.permissions, nil, time.Hour).secret
}

// ActionsToken mints a job's GITHUB_TOKEN. Nil permissions mean the App's usual ones.
func (r *Repo) ActionsToken(p Permissions) string {
	defer r.hub.lock()()
	if p == nil {
		p = defaultPermissions()
	}
	t := r.hub.mint(ActionsBot, p, []*Repo{r}, 6*time.Hour)
	delete(t.permissions, "workflows") // it cannot be granted
	return t.secret
}

// ExpireTokens ends every token minted so far, as the passing of an hour would.
func (h *Hub) ExpireTokens() {
	defer h.lock()()
	for _, t := range h.tokens {
		t.expires = time.Time{}
	}
}

// Secrets lists every token ever minted, for tests that look for leaks.
func (h *Hub) Secrets() []string {
	defer h.lock()()
	return slices.Sorted(maps.Keys(h.tokens))
}

func (h *Hub) mint(login string, p Permissions, repos []*Repo, life time.Duration) *token {
	secret := fmt.Sprintf("ghs_%d_", AppID)
	for i := 0; len(secret) < 520; i++ {
		secret += rand.Text() + string("-._"[i%3])
	}
	t := &token{secret[:520], login, maps.Clone(p), repos, now().Add(life)}
	h.tokens[t.secret] = t
	return t
}

func (h *Hub) liveToken(secret, request string) *token {
	t := h.tokens[secret]
	// A GITHUB_TOKEN outlives its job's work, so it is spared the fault.
	if t != nil && t.login == Bot && h.faults.strikes(ExpiredToken, request) {
		t.expires = time.Time{}
	}
	if t == nil || time.Now().After(t.expires) {
		return nil
	}
	return t
}

func (t *token) covers(r *Repo) bool {
	return r.parent == nil && (len(t.repos) == 0 || slices.Contains(t.repos, r))
}

// allows reports whether t has one of needs, written "issues:write pull_requests:write".
func (t *token) allows(r *Repo, needs string) bool {
	return slices.ContainsFunc(strings.Fields(needs), func(need string) bool {
		name, level, _ := strings.Cut(need, ":")
		if !t.covers(r) {
			return level == "read" && !r.private
		}
		return t.permissions.has(name, level)
	})
}

// verifyJWT holds an App's token to GitHub's rules.
func verifyJWT(signed string) error {
	var claims jwt.RegisteredClaims
	key := func(*jwt.Token) (any, error) { return &appKey().PublicKey, nil }
	if _, err := jwt.ParseWithClaims(signed, &claims, key, jwt.WithValidMethods([]string{"RS256"})); err != nil {
		return err
	}
	if claims.Issuer != strconv.Itoa(AppID) {
		return fmt.Errorf("no App has the id %q", claims.Issuer)
	}
	if claims.IssuedAt == nil || claims.ExpiresAt == nil || time.Until(claims.ExpiresAt.Time) > 10*time.Minute {
		return fmt.Errorf("'iat' and an 'exp' at most ten minutes ahead are required")
	}
	return nil
}

func createToken(c *call) reply {
	var in struct {
		Repositories  []string
		RepositoryIDs []int64 `json:"repository_ids"`
		Permissions   Permissions
	}
	c.decode(&in)
	if c.id("installation_id") != InstallationID {
		return notFound()
	}
	repos := slices.DeleteFunc(slices.Clone(c.hub.repos), func(r *Repo) bool {
		return r.parent != nil || !slices.Contains(in.Repositories, r.Name) && !slices.Contains(in.RepositoryIDs, r.id)
	})
	if len(repos) < max(len(in.Repositories), len(in.RepositoryIDs)) {
		return failure(http.StatusUnprocessableEntity, "There is at least one repository that does not exist or is not accessible to the parent installation.")
	}
	for name, level := range in.Permissions {
		if !c.hub.permissions.has(name, level) {
			return failure(http.StatusUnprocessableEntity, "The permissions requested are not granted to this installation.")
		}
	}
	if len(in.Permissions) == 0 {
		in.Permissions = c.hub.permissions
	}
	t := c.hub.mint(Bot, in.Permissions, repos, time.Hour)
	out := obj{"token": t.secret, "expires_at": t.expires, "permissions": t.permissions, "repository_selection": "all"}
	if len(repos) > 0 {
		out["repository_selection"], out["repositories"] = "selected", each(repos, (*Repo).json)
	}
	return created(out)
}

func revokeToken(c *call) reply {
	c.token.expires = time.Time{}
	return reply{status: http.StatusNoContent}
}
