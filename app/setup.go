package app

import (
	"cmp"
	"crypto/rand"
	"crypto/subtle"
	_ "embed"
	"encoding/json"
	"html/template"
	"net"
	"net/http"
	"strconv"
	"sync"

	"github.com/gin-gonic/gin"

	"gauntlet/internal/github"
)

//go:embed setup.html
var setupHTML string

// setup creates the GitHub App from a manifest: a form here, a confirmation on
// GitHub, and a code that comes back to be traded for the App's credentials.
type setup struct {
	*server
	// token shows that a visitor can read the console. state goes by way of GitHub, so it is another secret.
	token, state string

	mu sync.Mutex
	// made is kept because GitHub hands it over once, and saving it may fail.
	made *github.Credentials
}

func newSetup(s *server) *setup { return &setup{server: s, token: rand.Text(), state: rand.Text()} }

func (s *setup) link(listening net.Addr) string {
	at, host := listening.(*net.TCPAddr), "localhost"
	if !at.IP.IsUnspecified() {
		host = at.IP.String()
	}
	return "http://" + net.JoinHostPort(host, strconv.Itoa(at.Port)) + "/setup?token=" + s.token
}

func (s *setup) mount(r *gin.Engine) {
	r.SetHTMLTemplate(template.Must(template.New("").Parse(setupHTML)))
	r.GET("/setup", s.guard("token", s.token), s.describe)
	r.POST("/setup", s.guard("token", s.token), s.review)
	r.GET("/setup/done", s.guard("state", s.state), s.finish)
}

func notice(c *gin.Context, status int, title, text string) {
	c.HTML(status, "notice", gin.H{"Title": title, "Text": text})
	c.Abort()
}

func closed(c *gin.Context) {
	notice(c, http.StatusNotFound, "Set-up is closed", "This server already has its GitHub App.")
}

// guard lets through a request that has the secret in the given field, while there is no App.
func (s *setup) guard(field, secret string) gin.HandlerFunc {
	return func(c *gin.Context) {
		c.Header("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'; base-uri 'none'")
		c.Header("Referrer-Policy", "strict-origin")
		c.Header("Cache-Control", "no-store")
		c.Request.Body = http.MaxBytesReader(c.Writer, c.Request.Body, 16<<10)
		switch {
		case s.account.Load() != nil:
			closed(c)
		case subtle.ConstantTimeCompare([]byte(c.Request.FormValue(field)), []byte(secret)) != 1:
			notice(c, http.StatusForbidden, "Open the link from the console",
				"Gauntlet printed a set-up link when it started. It holds a token, which changes at each start, so that nobody else can claim this server.")
		}
	}
}

func (s *setup) describe(c *gin.Context) {
	guess, _ := publicAddress(c.Request.Host, false) // None, if the visitor came by a private address.
	c.HTML(http.StatusOK, "describe", gin.H{"Token": s.token, "Address": guess})
}

func (s *setup) review(c *gin.Context) {
	address, badAddress := publicAddress(c.PostForm("address"), s.Host.Web != "https://github.com")
	page, badName := creationPage(s.Host.Web, c.PostForm("organisation"))
	if problem := cmp.Or(badAddress, badName); problem != nil {
		c.HTML(http.StatusUnprocessableEntity, "describe", gin.H{
			"Token": s.token, "Address": c.PostForm("address"), "Organisation": c.PostForm("organisation"), "Problem": problem.Error(),
		})
		return
	}
	// The browser comes back the way it came, for the public address may lead only to /webhook.
	here := cmp.Or(c.GetHeader("Origin"), "http://"+c.Request.Host)
	described, _ := json.Marshal(manifest(address, here+"/setup/done")) // Strings always encode.
	c.HTML(http.StatusOK, "create", gin.H{
		"Permissions": permissions, "Webhook": address + "/webhook", "Action": page + "?state=" + s.state, "Manifest": string(described),
	})
}

func (s *setup) finish(c *gin.Context) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.account.Load() != nil {
		closed(c)
		return
	}
	if s.made == nil {
		made, err := github.Convert(c.Request.Context(), s.Host, c.Query("code"))
		if err != nil {
			notice(c, http.StatusBadGateway, "GitHub did not hand over the App", "While "+err.Error()+". Reload this page, or begin again from the link in the console.")
			return
		}
		s.made = &made
	}
	account, err := newAccount(s.Host, *s.made)
	if err == nil {
		err = s.saveAccount(*s.made)
	}
	if err != nil {
		notice(c, http.StatusInternalServerError, "The App could not be saved", "Put this right and reload the page, without restarting Gauntlet: "+err.Error()+".")
		return
	}
	s.become(account)
	s.log.Info("set-up is done", "app", s.made.Slug, "id", s.made.ID)
	c.HTML(http.StatusOK, "install", gin.H{
		"Slug": s.made.Slug, "File": s.accountFile(), "Install": s.made.URL + "/installations/new", "Keyless": s.keyless(),
	})
}
