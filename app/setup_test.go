package app

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/launcher"
	"github.com/go-rod/rod/lib/proto"

	"gauntlet/internal/browser"
	"gauntlet/internal/testbed/hub"
)

func (s *site) setupLink() (link string) {
	await(s.T, "the set-up link", func() bool {
		link = regexp.MustCompile(`http://\S+/setup\?token=\w+`).FindString(s.console.String())
		return link != ""
	})
	return link
}

func openBrowser(t *testing.T) *rod.Page {
	path, err := browser.Find(os.Getenv("GAUNTLET_BROWSER"))
	if err != nil {
		t.Skip(err)
	}
	chromium := launcher.New().Bin(path).Leakless(false).NoSandbox(os.Geteuid() == 0)
	b := rod.New().ControlURL(chromium.MustLaunch()).MustConnect().Timeout(2 * time.Minute)
	t.Cleanup(func() {
		chromium.Kill()
		chromium.Cleanup()
	})
	return b.MustPage().MustSetViewport(900, 760, 1, false)
}

// With -artifacts, the test keeps a picture of each page.
func TestSetUpInABrowser(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	stop := s.start()
	link, page := s.setupLink(), openBrowser(t)
	see := func(name, selector, text string) {
		t.Helper()
		page.MustElementR(selector, text)
		page.MustWaitLoad().MustScreenshot(filepath.Join(t.ArtifactDir(), name+".png"))
	}
	click := func(selector string) {
		loaded := page.WaitNavigation(proto.PageLifecycleEventNameLoad)
		page.MustElement(selector).MustClick()
		loaded()
	}

	for _, path := range []string{"/setup", "/setup?token=guess", "/setup/done?code=any", "/setup/done?code=any&state=" + link[strings.Index(link, "=")+1:]} {
		if status, _ := s.get(path); status != http.StatusForbidden {
			t.Errorf("%s got %d, want it forbidden", path, status)
		}
	}
	early := s.pull.Comment(hub.Writer, "/gauntlet help")
	if status := s.deliver(early); status != http.StatusServiceUnavailable {
		t.Errorf("a delivery before set-up got %d", status)
	}

	page.MustNavigate(link)
	see("1-describe", "h1", "Set up your GitHub App")
	page.MustElement("#address").MustInput(" " + s.url + "/webhook/")
	page.MustElement("#organisation").MustInput(`"><b>our kitchen`)
	click("button")
	see("1-mistake", "[role=alert]", "no spaces")
	if typed := page.MustElement("#organisation").MustText(); typed != `"><b>our kitchen` {
		t.Errorf("what was typed came back as %q", typed)
	}
	page.MustElement("#organisation").MustSelectAllText().MustInput("@kitchen")
	click("button")
	see("2-create", "code", "^"+s.url+"/webhook$")
	click("button")
	if at := page.MustInfo().URL; !strings.HasPrefix(at, s.hub.URL+"/organizations/kitchen/settings/apps/new?") {
		t.Errorf("the manifest went to %s", at)
	}

	// A disk that fails must not cost the credentials, which GitHub hands over once.
	saved := filepath.Join(s.data, "app.json")
	if err := os.Mkdir(saved, 0o700); err != nil {
		t.Fatal(err)
	}
	click("#create")
	see("3-unsaved", "h1", "could not be saved")
	if err := os.Remove(saved); err != nil {
		t.Fatal(err)
	}
	page.MustReload()
	see("3-install", "h1", hub.AppSlug+" is ready")
	if to := *page.MustElement("a.button").MustAttribute("href"); to != s.hub.URL+"/apps/"+hub.AppSlug+"/installations/new" {
		t.Errorf("the button leads to %s", to)
	}
	if mode := must(os.Stat(saved)).Mode(); mode != 0o600 {
		t.Errorf("the credentials have mode %v", mode)
	}

	// The hub now sends only the manifest's events, and grants only its permissions.
	s.pull.Comment(hub.Writer, "/gauntlet help")
	s.awaitHelp(1)
	page.MustNavigate(link)
	see("4-closed", "h1", "Set-up is closed")
	if logs := s.logs.String(); strings.Contains(logs, "token=") || strings.Contains(logs, hub.WebhookSecret) {
		t.Error("a secret is in the log")
	}

	stop()
	s.start()
	s.deliver(early)
	s.awaitHelp(2)
	if said := s.console.String(); said != "" {
		t.Errorf("after a restart the console says %q", said)
	}
}

func TestPublicAddress(t *testing.T) {
	for typed, want := range map[string]string{
		" gauntlet.example.com/ ":               "https://gauntlet.example.com",
		"HTTP://example.com:8080/ci/webhook?a=": "http://example.com:8080/ci",
		"LocalHost:8080":                        "", "http://[::1]": "", "192.168.1.5": "",
		"": "", "ftp://example.com": "", "https://me:password@example.com": "", "two words": "",
	} {
		if got, err := publicAddress(typed, false); got != want || (err != nil) != (want == "") {
			t.Errorf("publicAddress(%q) = %q, %v; want %q", typed, got, err, want)
		}
	}
}
