package config

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

func TestFromEnv(t *testing.T) {
	t.Parallel()
	op, err := FromEnv([]string{
		"ANTHROPIC_API_KEY= made-up\n", "ANTHROPIC_BASE_URL=", "GAUNTLET_MAX_ROUND_TOKENS= ", "GAUNTLET_MAX_DAY_TOKENS=2_000_000",
		"GAUNTLET_MOUNTS=/opt/a::/opt/b", "GAUNTLET_ALLOW_PRIVATE=10.0.0.1, 10.2.3.4/16 fd00::1", "XDG_CACHE_HOME=/var/cache",
		"GAUNTLET_SETUP_ENV=NPM_TOKEN, UNSET", "NPM_TOKEN=a=b", "OTHER=c",
	})
	got := fmt.Sprintln(op.AnthropicKey, op.AnthropicURL, op.RoundTokens, op.DayTokens, op.Mounts, op.Private, op.SetupValues, op.CacheDir, op.RefPrefix, err)
	want := "made-up https://api.anthropic.com 0 2000000 [/opt/a /opt/b] [10.0.0.1/32 10.2.0.0/16 fd00::1/128] map[NPM_TOKEN:a=b] /var/cache/gauntlet refs/gauntlet <nil>\n"
	if got != want {
		t.Errorf("got  %swant %s", got, want)
	}
	for variable, want := range map[string]string{"HOME=/home/writer": "/home/writer/", "HOME=/": "/tmp/gauntlet-", "TMPDIR=/scratch": "/scratch/gauntlet-", "GAUNTLET_CACHE_DIR=here": "/config/here"} {
		if op, _ := FromEnv([]string{variable}); !filepath.IsAbs(op.CacheDir) || !strings.Contains(op.CacheDir, want) {
			t.Errorf("with %s the cache is %s", variable, op.CacheDir)
		}
	}
}

func TestBadSettingsAreNamedAndSecretsAreNot(t *testing.T) {
	t.Parallel()
	for _, variable := range []string{
		"GAUNTLET_MAX_DAY_TOKENS=-1", "GAUNTLET_MAX_ROUND_TOKENS=lots", "GAUNTLET_ALLOW_PRIVATE=db.internal", "GAUNTLET_MOUNTS=tools",
		"OPENAI_BASE_URL=user:hidden@host", "ANTHROPIC_API_KEY=hidden key", "GAUNTLET_SETUP_ENV=A=hidden", "GAUNTLET_SETUP_ENV=OPENAI_API_KEY",
		"GAUNTLET_REF_PREFIX=gauntlet", "GAUNTLET_REF_PREFIX=refs/../x",
	} {
		name, _, _ := strings.Cut(variable, "=")
		if _, err := FromEnv([]string{variable}); err == nil || !strings.HasPrefix(err.Error(), name) || strings.Contains(err.Error(), "hidden") {
			t.Errorf("%s gave %v", variable, err)
		}
	}
}
