package config

import (
	"errors"
	"fmt"
	"math"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

// scalar is a single value. It is parsed from the text as typed, so that
// `build: true` is a command and `VERSION: 1.10` keeps its zero.
func scalar[T any](into *T, described schema, parse func(string) (T, error)) shape {
	return shape{described, func(v value) problems {
		switch {
		case v.Kind != yaml.ScalarNode:
			return v.wrong("expected a single value; join commands with &&, and put quotes around text that starts with [ or {")
		case v.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(v.Tag, "!!"):
			return v.wrong("YAML reads a leading ! as a tag; put quotes around the value")
		case strings.ContainsRune(v.Value, 0):
			return v.wrong("this holds a NUL character; remove it")
		}
		parsed, err := parse(v.Value)
		if err != nil {
			return v.wrong("%v", err)
		}
		*into = parsed
		return nil
	}}
}

var (
	anyScalar = schema{"type": []string{"string", "number", "boolean"}}
	aString   = schema{"type": "string"}
)

func verbatim(into *string) shape {
	return scalar(into, anyScalar, func(s string) (string, error) {
		if strings.Contains(s, "${{") {
			return "", errors.New("${{ }} is filled in only in workflows; write the value itself, and never a secret")
		}
		return s, nil
	})
}

func text(into *string) shape {
	return scalar(into, anyScalar, func(s string) (string, error) { return strings.TrimSpace(s), nil })
}

func oneOf[T ~string](into *T, choices ...string) shape {
	return scalar(into, schema{"enum": choices}, func(s string) (T, error) {
		choice := strings.ToLower(strings.TrimSpace(s))
		if !slices.Contains(choices, choice) {
			return "", fmt.Errorf("%.60q is not a choice; use one of %s", s, strings.Join(choices, ", "))
		}
		return T(choice), nil
	})
}

func boolean(into *bool) shape {
	return scalar(into, schema{"type": "boolean", "default": false}, func(s string) (bool, error) {
		switch strings.ToLower(strings.TrimSpace(s)) {
		case "true", "yes", "on":
			return true, nil
		case "false", "no", "off":
			return false, nil
		}
		return false, fmt.Errorf("%.60q is neither true nor false; use one of those", s)
	})
}

var thousands = regexp.MustCompile(`^-?[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]+)?$`)

func parseNumber(s string) (float64, error) {
	s = strings.TrimSpace(s)
	if thousands.MatchString(s) {
		s = strings.ReplaceAll(s, ",", "")
	}
	n, err := strconv.ParseFloat(strings.ReplaceAll(s, "_", ""), 64)
	if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
		return 0, fmt.Errorf("%.60q is not a number; write it in digits, with no unit", s)
	}
	return n, nil
}

// Numbers may also be strings, which is how an editor's YAML sees 750_000.
const digits = `^-?[0-9][0-9_,]*(\.[0-9]+)?$`

func number[T int | int64 | float64](into *T, least, most T) shape {
	described := schema{"type": []string{"integer", "string"}, "pattern": digits, "minimum": least, "maximum": most}
	kind := "a whole number"
	if _, fractional := any(least).(float64); fractional {
		described["type"], kind = []string{"number", "string"}, "a number"
	}
	if *into != 0 {
		described["default"] = *into
	}
	return scalar(into, described, func(s string) (T, error) {
		n, err := parseNumber(s)
		if err == nil && (n < float64(least) || n > float64(most) || float64(T(n)) != n) {
			err = fmt.Errorf("%.60s is out of range; use %s from %v to %v", s, kind, least, most)
		}
		return T(n), err
	})
}

func port(into *int) shape { return number(into, 1, 65535) }

func bound(into **float64) shape {
	return scalar(into, schema{"type": []string{"number", "string"}, "pattern": digits}, func(s string) (*float64, error) {
		n, err := parseNumber(s)
		return &n, err
	})
}

func folder(into *string) shape { return scalar(into, aString, cleanPath) }

func isURL(s string) bool { return strings.Contains(s, "://") }

// briefGlob lets a URL through, so that reports can say it was not looked at.
func briefGlob(into *string) shape {
	return scalar(into, aString, func(s string) (string, error) {
		if isURL(s) {
			return strings.TrimSpace(s), nil
		}
		return CleanGlob(s)
	})
}

func protectGlob(into *string) shape {
	return scalar(into, aString, func(s string) (string, error) {
		glob, lifts := strings.CutPrefix(strings.TrimSpace(s), "!")
		glob, err := CleanGlob(glob)
		if lifts {
			glob = "!" + glob
		}
		return glob, err
	})
}

var hostPattern = regexp.MustCompile(`^(\*\.)?[a-z0-9_]([a-z0-9_-]*[a-z0-9])?(\.[a-z0-9_]([a-z0-9_-]*[a-z0-9])?)*$`)

func host(into *string) shape {
	return scalar(into, aString, func(s string) (string, error) {
		name := strings.ToLower(strings.TrimSpace(s))
		if u, err := url.Parse(name); err == nil && u.Host != "" && strings.Trim(u.Path, "/") == "" {
			name = u.Host
		}
		name = strings.TrimSuffix(name, ".")
		if _, err := netip.ParseAddr(name); err != nil && !hostPattern.MatchString(name) {
			return "", fmt.Errorf(`%.80q is not a host; write one such as fonts.example.com or "*.example.com", with no port or path`, s)
		}
		return name, nil
	})
}

func route(into *string) shape { return scalar(into, aString, ParseRoute) }

// ParseRoute reads a path of the app, such as /cart.
func ParseRoute(s string) (string, error) {
	s = strings.TrimSpace(s)
	if u, err := url.Parse(s); err != nil || s == "" || u.Scheme != "" || strings.HasPrefix(s, "//") || strings.Contains(s, `\`) {
		return "", fmt.Errorf("%.80q is not a path of your app; write one such as /cart, with no host", s)
	}
	return "/" + strings.TrimPrefix(strings.TrimPrefix(s, "./"), "/"), nil
}

func viewport(into *Viewport) shape {
	return scalar(into, schema{"type": "string", "pattern": viewportPattern.String()}, ParseViewport)
}
