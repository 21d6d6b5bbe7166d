package config

import (
	"fmt"
	"net/netip"

	"github.com/caarlos0/env/v11"
)

// Operator holds the settings of whoever pays for and hosts the work.
type Operator struct {
	AnthropicKey string `env:"ANTHROPIC_API_KEY"`
	AnthropicURL string `env:"ANTHROPIC_BASE_URL" envDefault:"https://api.anthropic.com"`
	OpenAIKey    string `env:"OPENAI_API_KEY"`
	OpenAIURL    string `env:"OPENAI_BASE_URL" envDefault:"https://api.openai.com/v1"`

	// RoundTokens and DayTokens are ceilings; zero is none.
	RoundTokens int64 `env:"GAUNTLET_MAX_ROUND_TOKENS"`
	DayTokens   int64 `env:"GAUNTLET_MAX_DAY_TOKENS"`

	// Mounts are folders that every sandbox may read, besides the toolchains on PATH.
	Mounts []string `env:"GAUNTLET_MOUNTS" envSeparator:":"`
	// SetupEnv names the variables of this process that setup is given.
	SetupEnv []string `env:"GAUNTLET_SETUP_ENV"`
	// Private lists the private addresses that sandboxes may reach.
	Private []netip.Prefix `env:"GAUNTLET_ALLOW_PRIVATE"`

	// CacheDir holds tools, mirrors, set-up results and workspaces.
	CacheDir string `env:"GAUNTLET_CACHE_DIR"`
	// Browser is the path of Chromium, if it is not on PATH.
	Browser string `env:"GAUNTLET_BROWSER"`
	// RefPrefix is where run records and locks are kept in the repository.
	RefPrefix string `env:"GAUNTLET_REF_PREFIX" envDefault:"refs/gauntlet"`
}

// FromEnv reads the operator's settings from environ, as os.Environ gives it.
func FromEnv(environ []string) (Operator, error) {
	op, err := env.ParseAsWithOptions[Operator](env.Options{Environment: env.ToMap(environ)})
	if err != nil {
		return op, fmt.Errorf("reading settings from the environment: %w", err)
	}
	return op, nil
}
