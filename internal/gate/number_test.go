package gate

import (
	"fmt"
	"math"
	"testing"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"pgregory.net/rapid"
)

func TestLastNumber(t *testing.T) {
	t.Parallel()
	for output, want := range map[string]float64{
		"250000\r\n":                             250000,
		"3 files\ntotal: 1,234,567 bytes.":       1234567,
		"1234 dist/app-3f2.min.js":               1234,
		"52\tdist/2024":                          52,
		"coverage: 87.5% of statements":          87.5,
		`{"files":3,"size":1200}`:                1200,
		"size=12kB (vite v8.3.4, 2027-01-02)":    12,
		"took 1.5e3ms":                           1500,
		"delta -3.":                              -3,
		"delta −0.5":                             -0.5,
		"ratio .75":                              0.75,
		"$1,299.00":                              1299,
		"250_000":                                250000,
		"1.234,5 €":                              1234.5,
		"0,125":                                  0.125,
		"87,5\u00a0%":                            87.5,
		"1.234":                                  1.234,
		"app.js,3,1200":                          1200,
		"score 87/100":                           87,
		"│ total │ 42 │":                         42,
		"900 req/s at p95 on x86_64, utf-8 only": 900,
	} {
		if got, ok := lastNumber(output); !ok || got != want {
			t.Errorf("lastNumber(%q) = %v, %v; want %v", output, got, ok, want)
		}
	}
	for _, output := range []string{"", "ok", "NaN", "Inf", "1e999", "v2", "1.2.3", "0x1F", "-", "…234"} {
		if got, ok := lastNumber(output); ok {
			t.Errorf("lastNumber(%q) = %v, want none", output, got)
		}
	}
}

func TestLastNumberReadsWhatLocalesPrint(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		want := float64(rapid.Int64Range(-1e12, 1e12).Draw(t, "cents")) / 100
		locale := rapid.SampledFrom([]string{"en", "de", "fr", "de-CH", "en-IN", "sv"}).Draw(t, "locale")
		output := fmt.Sprintf(rapid.SampledFrom([]string{"%s", "7 files: %s kB\n", "(%s%%)", "size=%s."}).Draw(t, "sentence"),
			message.NewPrinter(language.MustParse(locale)).Sprintf("%.2f", want))
		if got, ok := lastNumber(output); !ok || got != want {
			t.Fatalf("lastNumber(%q) = %v, %v; want %v", output, got, ok, want)
		}
	})
}

func FuzzLastNumber(f *testing.F) {
	f.Add("total: 1,234.5 kB")
	f.Fuzz(func(t *testing.T, output string) {
		if n, ok := lastNumber(output); ok && (math.IsNaN(n) || math.IsInf(n, 0)) {
			t.Errorf("lastNumber(%q) = %v, which a record cannot hold", output, n)
		}
		if n, ok := lastNumber(output + "\n42\n"); !ok || n != 42 {
			t.Errorf("%q hides the number after it", output)
		}
	})
}
