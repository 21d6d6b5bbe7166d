package gate

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// numberForms are the ways a word can be a number, each with the rewriting that
// makes it plain. A currency may come before it and a unit after it.
var numberForms = []struct {
	word  *regexp.Regexp
	plain *strings.Replacer
}{
	{numberWord(`(?:\d+|\d*\.\d+)(?:[eE][-+]?\d+)?`), strings.NewReplacer()},
	{numberWord(`[1-9]\d{0,2}(?:(?:,\d\d)*[,_'’\x{a0}\x{202f}]\d{3})+(?:\.\d+)?`),
		strings.NewReplacer(",", "", "_", "", "'", "", "’", "", "\u00a0", "", "\u202f", "")},
	{numberWord(`[1-9]\d{0,2}(?:[.\x{a0}\x{202f}]\d{3})+(?:,\d+)?|\d+,\d+`),
		strings.NewReplacer(".", "", "\u00a0", "", "\u202f", "", ",", ".")},
}

func numberWord(digits string) *regexp.Regexp {
	return regexp.MustCompile(`^([-+−]?)\p{Sc}?(` + digits + `)[\x{a0}\x{202f}]?(?:[%\p{Sc}]|\pL[\pL/]*)?$`)
}

// lastNumber returns the last word of output that is a number. Digits in a file
// name, a version or a date are not one, and a unit is ignored, not converted.
func lastNumber(output string) (float64, bool) {
	words := strings.FieldsFunc(output, func(r rune) bool {
		return r < unicode.MaxASCII && unicode.IsSpace(r) || strings.ContainsRune("=:;()[]{}<>|│~≈*`\"", r)
	})
	for _, word := range slices.Backward(words) {
		word = strings.TrimLeft(strings.TrimRight(word, ".,!?'"), "'")
		if n, ok := number(word); ok {
			return n, true
		}
		// The last field of a row, as in "size,1200".
		if n, ok := number(word[strings.LastIndexByte(word, ',')+1:]); ok {
			return n, true
		}
		if score, total, ok := strings.Cut(word, "/"); ok {
			// "87/100" means 87.
			if n, ok := number(score); ok && total != "" && strings.Trim(total, "0123456789") == "" {
				return n, true
			}
		}
	}
	return 0, false
}

func number(word string) (float64, bool) {
	for _, form := range numberForms {
		if m := form.word.FindStringSubmatch(word); m != nil {
			n, err := strconv.ParseFloat(strings.Replace(m[1], "−", "-", 1)+form.plain.Replace(m[2]), 64)
			return n, err == nil
		}
	}
	return 0, false
}
