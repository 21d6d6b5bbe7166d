package app

import (
	"context"
	"io"
	"log/slog"
	"net/url"
	"strings"

	"gauntlet/internal/config"
	"gauntlet/internal/report"
)

// newLog returns a logger of JSON lines. It hides the secrets of s, and anything shaped like a key or a token.
func newLog(w io.Writer, s settings) *slog.Logger {
	secrets := []string{s.WebhookSecret, s.Operator.AnthropicKey, s.Operator.OpenAIKey}
	if address, err := url.Parse(s.DatabaseURL); err == nil {
		password, _ := address.User.Password()
		secrets = append(secrets, password)
	}
	for _, value := range s.Operator.SetupValues {
		secrets = append(secrets, value)
	}
	var pairs []string
	for _, secret := range secrets {
		if config.Maskable(secret) {
			pairs = append(pairs, secret, "[redacted]")
		}
	}
	known := strings.NewReplacer(pairs...)
	return slog.New(slog.NewJSONHandler(w, &slog.HandlerOptions{Level: s.LogLevel, ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		if kind := a.Value.Kind(); kind == slog.KindString || kind == slog.KindAny {
			a.Value = slog.StringValue(report.Clean(known.Replace(a.Value.String())))
		}
		return a
	}}))
}

// troubleOnly passes on a library's warnings and errors, and not its diary.
type troubleOnly struct{ slog.Handler }

func (h troubleOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}
