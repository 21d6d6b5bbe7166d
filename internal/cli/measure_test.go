package cli

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gauntlet/internal/run"
	"gauntlet/internal/testbed"
)

// measureIn runs gauntlet measure in dir.
func measureIn(t *testing.T, dir string, args ...string) (code int, stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	env := &Env{Out: &out, Err: &errs, Dir: dir, Environ: []string{"GAUNTLET_CACHE_DIR=" + testbed.Cache(t), "GAUNTLET_BROWSER=" + os.Getenv("GAUNTLET_BROWSER")}}
	code = env.Execute(t.Context(), Root(env), append([]string{"measure"}, args...))
	return code, out.String(), errs.String()
}

func siteToMeasure(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	for name, page := range map[string]string{
		"index.html":     `<!doctype html><h1>Home</h1>`,
		"pale page.html": `<!doctype html><p id="note" style="color:#ccc">&lt;script&gt;Pale&#27;[2J</p>`,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(page), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestMeasureShowsFaultsInTheTerminalAndTheReport(t *testing.T) {
	t.Parallel()
	dir := siteToMeasure(t)
	code, out, progress := measureIn(t, dir, "pale page.html", "--viewport", "400x300")
	if code != 1 || !strings.Contains(progress, "Measured 1 of 1") || strings.Contains(out, "\x1b") {
		t.Errorf("exit code %d, with:\n%s%q", code, progress, out)
	}
	for _, want := range []string{"✗ contrast  #note  at 400", "contrast of 1.60:1", "1 fault in 1 view", ".gauntlet/measure/report.html"} {
		if !strings.Contains(out, want) {
			t.Errorf("no %q in:\n%s", want, out)
		}
	}
	page, err := os.ReadFile(filepath.Join(dir, ".gauntlet/measure/report.html"))
	pictures, _ := filepath.Glob(filepath.Join(dir, ".gauntlet/measure/pictures/*.png"))
	if err != nil || len(pictures) != 1 {
		t.Fatal(err, pictures)
	}
	for want, there := range map[string]bool{`src="pictures/` + filepath.Base(pictures[0]): true, `class="ring"`: true, "&lt;script&gt;Pale": true, "<script>": false, "ZgotmplZ": false} {
		if strings.Contains(string(page), want) != there {
			t.Errorf("%q in the report: want %t", want, there)
		}
	}
}

func TestMeasureAFolderAndAURLAsJSON(t *testing.T) {
	t.Parallel()
	dir := siteToMeasure(t)
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	defer server.Close()
	for _, c := range []struct {
		args    []string
		code    int
		failing []string
	}{
		{[]string{".", "--route", "/", "--route", " typo ", "--route", "/typo"}, 1, []string{"route /typo"}},
		{[]string{strings.TrimPrefix(server.URL, "http://")}, 0, nil},
	} {
		code, out, _ := measureIn(t, dir, append(c.args, "--json", "--viewport", "400X300", "--out", "out")...)
		var m run.Measurement
		if err := json.Unmarshal([]byte(out), &m); err != nil || m.Faults == nil {
			t.Fatalf("%v in:\n%s", err, out)
		}
		var failing []string
		for _, check := range m.Checks {
			if check.Status == run.Fail {
				failing = append(failing, check.Gate+" "+check.Route)
			}
		}
		if code != c.code || !slices.Equal(failing, c.failing) {
			t.Errorf("%v: exit code %d, failing %v", c.args, code, failing)
		}
	}
}

func TestMeasureNamesWhatIsWrongWithItsInput(t *testing.T) {
	t.Parallel()
	dir := siteToMeasure(t)
	stopped := httptest.NewServer(nil)
	stopped.Close()
	for want, args := range map[string][]string{
		"takes one folder":      {},
		"build the site first":  {"dist"},
		"has no index.html":     {t.TempDir()},
		"start the site first":  {stopped.URL},
		"not an http or https":  {"file:///index.html"},
		"write WIDTHxHEIGHT":    {".", "--viewport", "phone"},
		"not a path of your":    {".", "--route", "https://example.com/"},
		"is out of range":       {".", "--target-size", "0"},
		"choose another with -": {".", "--out", "index.html"},
	} {
		if code, _, said := measureIn(t, dir, args...); code != 2 || !strings.Contains(said, want) {
			t.Errorf("%v: exit code %d, and no %q in: %s", args, code, want, said)
		}
	}
}

func TestMeasureSaysWhatItIsInstalling(t *testing.T) {
	t.Setenv("PATH", t.TempDir()) // With no npm the install is announced, and fetches nothing.
	var errs strings.Builder
	env := &Env{Err: &errs, Environ: []string{"GAUNTLET_CACHE_DIR=" + t.TempDir(), "GAUNTLET_BROWSER=/bin/sh"}}
	if _, err := env.startBrowser(t.Context()); err == nil || !strings.HasPrefix(errs.String(), "Installing axe-core") {
		t.Errorf("got %v, having said %q", err, errs.String())
	}
}

func TestMeasureFollowsNoLinkOutOfTheFolder(t *testing.T) {
	t.Parallel()
	dir, outside := siteToMeasure(t), t.TempDir()
	if err := os.Symlink(outside, filepath.Join(dir, ownFolder)); err != nil {
		t.Fatal(err)
	}
	code, _, said := measureIn(t, dir, ".")
	if written, _ := os.ReadDir(outside); code != 2 || len(written) > 0 || !strings.Contains(said, "--out") {
		t.Errorf("exit code %d, having written %v and said %s", code, written, said)
	}
}
