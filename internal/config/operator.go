package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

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
	// SetupEnv names the variables of this process that setup is given, and SetupValues holds those that are set.
	SetupEnv    []string `env:"GAUNTLET_SETUP_ENV"`
	SetupValues map[string]string
	// Private lists the private addresses that sandboxes may reach.
	Private []netip.Prefix `env:"GAUNTLET_ALLOW_PRIVATE"`

	// CacheDir holds tools, mirrors, set-up results and workspaces. It is absolute.
	CacheDir string `env:"GAUNTLET_CACHE_DIR"`
	// Browser is the path of Chromium, if it is not on PATH.
	Browser string `env:"GAUNTLET_BROWSER"`
	// RefPrefix is where run records and locks are kept in the repository.
	RefPrefix string `env:"GAUNTLET_REF_PREFIX" envDefault:"refs/gauntlet"`
	// LockLease is how long a branch's lock lasts unless it is renewed.
	LockLease time.Duration `env:"GAUNTLET_LOCK_LEASE" envDefault:"3m"`
}

// FromEnv reads the operator's settings from environ, as os.Environ gives it.
// An empty variable is unset, which is what a workflow makes of a missing secret.
func FromEnv(environ []string) (Operator, error) {
	vars := env.ToMap(environ)
	for name, v := range vars {
		vars[name] = strings.TrimSpace(v)
	}
	maps.DeleteFunc(vars, func(_, v string) bool { return v == "" })

	op, err := env.ParseAsWithOptions[Operator](env.Options{Environment: vars, FuncMap: map[reflect.Type]env.ParserFunc{
		reflect.TypeFor[int64]():          parseCeiling,
		reflect.TypeFor[[]netip.Prefix](): parsePrefixes,
	}})
	if bad := (env.ParseError{}); errors.As(err, &bad) {
		f, _ := reflect.TypeFor[Operator]().FieldByName(bad.Name)
		return Operator{}, fmt.Errorf("%s: %w", f.Tag.Get("env"), bad.Err)
	} else if err != nil {
		return Operator{}, fmt.Errorf("reading settings from the environment: %w", err)
	}

	op.Mounts = slices.DeleteFunc(op.Mounts, func(m string) bool { return m == "" })
	op.SetupEnv = words(vars["GAUNTLET_SETUP_ENV"])
	op.SetupValues = maps.Clone(vars)
	maps.DeleteFunc(op.SetupValues, func(name, _ string) bool { return !slices.Contains(op.SetupEnv, name) })
	op.RefPrefix = strings.TrimRight(op.RefPrefix, "/")
	if op.CacheDir, err = filepath.Abs(cmp.Or(op.CacheDir, defaultCache(vars))); err != nil {
		return Operator{}, fmt.Errorf("GAUNTLET_CACHE_DIR: %w", err)
	}
	return op, op.check()
}

// Maskable reports whether a setting's value is long enough to hide in a log.
// A shorter one is a switch, and hiding it would garble the log and give it away.
func Maskable(value string) bool { return len(value) >= 8 }

func words(list string) []string { return strings.Fields(strings.ReplaceAll(list, ",", " ")) }

func parseCeiling(s string) (any, error) {
	n, err := parseNumber(s)
	if err != nil || n < 0 || n > 1e15 || n != float64(int64(n)) {
		return nil, fmt.Errorf("%.60q is not a number of tokens; use a whole number, or 0 for no ceiling", s)
	}
	return int64(n), nil
}

func parsePrefixes(list string) (any, error) {
	var prefixes []netip.Prefix
	for _, s := range words(list) {
		prefix, err := netip.ParsePrefix(s)
		if addr, bare := netip.ParseAddr(s); bare == nil {
			prefix, err = addr.Prefix(addr.BitLen())
		}
		if err != nil {
			return nil, fmt.Errorf("%.60q is not an address or a range; write one such as 10.1.2.3 or 10.1.0.0/16", s)
		}
		prefixes = append(prefixes, prefix.Masked())
	}
	return prefixes, nil
}

// defaultCache follows os.UserCacheDir, but from vars, which need not be this process's.
func defaultCache(vars map[string]string) string {
	switch xdg, home := vars["XDG_CACHE_HOME"], vars["HOME"]; {
	case filepath.IsAbs(xdg):
		return filepath.Join(xdg, "gauntlet")
	case !filepath.IsAbs(home) || home == "/": // A container gives / to a user it does not know.
		return filepath.Join(cmp.Or(vars["TMPDIR"], "/tmp"), fmt.Sprintf("gauntlet-%d", os.Getuid()))
	case runtime.GOOS == "darwin":
		return filepath.Join(home, "Library", "Caches", "gauntlet")
	default:
		return filepath.Join(home, ".cache", "gauntlet")
	}
}

var (
	refPrefixPattern = regexp.MustCompile(`^refs(/[A-Za-z0-9_][A-Za-z0-9_-]*)+$`)
	ownSecrets       = []string{"ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GITHUB_TOKEN", "GAUNTLET_WEBHOOK_SECRET", "GAUNTLET_DATABASE_URL"}
)

// check never repeats a key or a URL, which may hold a password.
func (op Operator) check() error {
	var errs []error
	for _, v := range []struct{ vendor, key, url string }{{"ANTHROPIC", op.AnthropicKey, op.AnthropicURL}, {"OPENAI", op.OpenAIKey, op.OpenAIURL}} {
		if u, err := url.Parse(v.url); err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
			errs = append(errs, fmt.Errorf("%s_BASE_URL is not a web address; start it with https://", v.vendor))
		}
		if strings.ContainsFunc(v.key, func(r rune) bool { return r <= ' ' || r > '~' }) {
			errs = append(errs, fmt.Errorf("%s_API_KEY holds a space or another character that no key has; copy it again", v.vendor))
		}
	}
	for _, m := range op.Mounts {
		if !filepath.IsAbs(m) {
			errs = append(errs, fmt.Errorf("GAUNTLET_MOUNTS: %q is not an absolute path; list full paths, with : between them", m))
		}
	}
	for _, name := range op.SetupEnv {
		if !variablePattern.MatchString(name) {
			errs = append(errs, errors.New("GAUNTLET_SETUP_ENV takes names without values, such as NPM_TOKEN,PIP_INDEX_URL"))
		} else if slices.Contains(ownSecrets, name) {
			errs = append(errs, fmt.Errorf("GAUNTLET_SETUP_ENV: %s never enters a sandbox; give setup a token of its own, under another name", name))
		}
	}
	if !refPrefixPattern.MatchString(op.RefPrefix) {
		errs = append(errs, fmt.Errorf("GAUNTLET_REF_PREFIX: %q is not a place for refs; write one such as refs/gauntlet", op.RefPrefix))
	}
	if op.LockLease < time.Second {
		errs = append(errs, errors.New("GAUNTLET_LOCK_LEASE is under a second; write a time such as 3m"))
	}
	return errors.Join(errs...)
}
