package app

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"path/filepath"
	"reflect"
	"strings"
	"time"

	"github.com/caarlos0/env/v11"

	"gauntlet/internal/config"
	"gauntlet/internal/github"
)

// settings are what the App reads from the environment, besides the operator's.
type settings struct {
	AppID         int64      `env:"GAUNTLET_APP_ID"`
	KeyFile       string     `env:"GAUNTLET_PRIVATE_KEY_FILE"`
	WebhookSecret string     `env:"GAUNTLET_WEBHOOK_SECRET"`
	GitHubURL     string     `env:"GAUNTLET_GITHUB_URL"`
	Listen        string     `env:"GAUNTLET_LISTEN" envDefault:":8080"`
	DataDir       string     `env:"GAUNTLET_DATA_DIR"`
	DatabaseURL   string     `env:"GAUNTLET_DATABASE_URL"`
	LogLevel      slog.Level `env:"GAUNTLET_LOG_LEVEL"`
	// Rounds is how many long requests this worker carries out at once.
	Rounds int `env:"GAUNTLET_CONCURRENT_ROUNDS" envDefault:"4"`
	// Patience is how long a job may show no sign of life before the watchdog doubts its worker. Pauses between tries scale with it.
	Patience time.Duration `env:"GAUNTLET_WATCHDOG" envDefault:"30s"`
	// Recovery is the time between looks for missed deliveries.
	Recovery time.Duration `env:"GAUNTLET_RECOVER_EVERY" envDefault:"5m"`

	Host     github.Host     `env:"-"`
	Operator config.Operator `env:"-"`
}

func readSettings(environ []string) (settings, error) {
	vars := env.ToMap(environ)
	for name, v := range vars {
		vars[name] = strings.TrimSpace(v)
	}
	maps.DeleteFunc(vars, func(_, v string) bool { return v == "" })
	s, err := env.ParseAsWithOptions[settings](env.Options{Environment: vars})
	if bad, ok := errors.AsType[env.ParseError](err); ok {
		field, _ := reflect.TypeFor[settings]().FieldByName(bad.Name)
		return s, fmt.Errorf("%s: %w", field.Tag.Get("env"), bad.Err)
	} else if err != nil {
		return s, err
	}
	switch {
	case s.Rounds < 1 || s.Rounds > 1000:
		return s, errors.New("GAUNTLET_CONCURRENT_ROUNDS must be from 1 to 1000")
	case min(s.Patience, s.Recovery) < 100*time.Millisecond:
		return s, errors.New("GAUNTLET_WATCHDOG and GAUNTLET_RECOVER_EVERY must be 100ms or more")
	case s.DataDir == "" && vars["XDG_STATE_HOME"] == "" && vars["HOME"] == "":
		return s, errors.New("there is no home folder to keep data in: set GAUNTLET_DATA_DIR")
	}
	if s.Host, err = github.ParseHost(s.GitHubURL); err != nil {
		return s, fmt.Errorf("GAUNTLET_GITHUB_URL: %w", err)
	}
	if strings.Trim(s.Listen, "0123456789") == "" {
		s.Listen = ":" + s.Listen
	}
	state := cmp.Or(vars["XDG_STATE_HOME"], filepath.Join(vars["HOME"], ".local", "state"))
	if s.DataDir, err = filepath.Abs(cmp.Or(s.DataDir, filepath.Join(state, "gauntlet"))); err != nil {
		return s, fmt.Errorf("GAUNTLET_DATA_DIR: %w", err)
	}
	if s.Operator, err = config.FromEnv(environ); err != nil {
		return s, err
	}
	if vars["GAUNTLET_CACHE_DIR"] == "" {
		s.Operator.CacheDir = filepath.Join(s.DataDir, "cache")
	}
	return s, nil
}

func (s settings) keyless() bool { return s.Operator.AnthropicKey == "" && s.Operator.OpenAIKey == "" }
