package run

import (
	"context"
	"strings"
	"unicode"
)

// Refuse makes a refusal of an error whose text names its cure, unless ctx ending caused it.
func Refuse(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil {
		return err
	}
	return &Refusal{Why: Sentence(err)}
}

// Sentence gives an error's text a capital and a full stop.
func Sentence(err error) string {
	text := []rune(strings.TrimSuffix(err.Error(), "."))
	if first, _, _ := strings.Cut(string(text), " "); first != "" && !strings.ContainsAny(first, "./_") {
		text[0] = unicode.ToUpper(text[0])
	}
	return string(text) + "."
}
