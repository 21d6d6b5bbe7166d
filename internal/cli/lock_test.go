package cli

import (
	"strings"
	"testing"
)

func TestWebAddress(t *testing.T) {
	for remote, want := range map[string]string{
		"git@example.com:owner/name.git":            "https://example.com/owner/name.git",
		"ssh://git@example.com:2222/owner/name.git": "https://example.com/owner/name.git",
		"https://old:secret@example.com/owner/name": "https://example.com/owner/name",
		"http://127.0.0.1:8080/owner/name.git":      "http://127.0.0.1:8080/owner/name.git",
		"origin":                                    "",
		"/srv/git/name.git":                         "",
	} {
		if got := webAddress(remote); got != want {
			t.Errorf("webAddress(%q) = %q, want %q", remote, got, want)
		}
	}
}

func TestInAnActionsJobTheLockIsGitHubs(t *testing.T) {
	env := &Env{Dir: t.TempDir(), Environ: []string{
		"GITHUB_ACTIONS=true", "GITHUB_SERVER_URL=https://git.example.com", "GITHUB_REPOSITORY=owner/name", "GITHUB_HEAD_REF=feat/x",
	}}
	if _, err := env.lockTarget(t.Context(), "", ""); err == nil || !strings.Contains(err.Error(), "GITHUB_TOKEN is not set") {
		t.Errorf("with no token: %v", err)
	}
	env.Environ = append(env.Environ, "GITHUB_TOKEN=made-up")
	target, err := env.lockTarget(t.Context(), "", "")
	if err != nil || target.Remote.URL != "https://git.example.com/owner/name.git" || target.Subject.Branch != "feat/x" {
		t.Fatalf("got %+v, %v", target, err)
	}
	if token, _ := target.Remote.Token(t.Context()); token != "made-up" {
		t.Errorf("the token is %q", token)
	}
}
