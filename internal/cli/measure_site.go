package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"gauntlet/internal/browser"
)

// A servedSite is somewhere that a browser can be sent.
type servedSite struct {
	origin string
	// page is the route that the command line pointed at.
	page  string
	close func()
}

// bareAddress is a URL as people type it, such as localhost:3000/cart.
var bareAddress = regexp.MustCompile(`(?i)^(localhost|[\w.-]+:\d+)($|/)`)

// openSite checks that a URL answers, or serves a folder or a file's folder on loopback.
func (e *Env) openSite(ctx context.Context, target string, hasRoutes bool) (servedSite, error) {
	path, err := filepath.Abs(e.path(target))
	if err != nil {
		return servedSite{}, err
	}
	info, err := os.Stat(path)
	typed := strings.TrimSpace(target)
	switch {
	case strings.Contains(typed, "://"):
		return reach(ctx, typed)
	case err != nil && bareAddress.MatchString(typed):
		return reach(ctx, "http://"+typed)
	case errors.Is(err, fs.ErrNotExist) || typed == "":
		return servedSite{}, fmt.Errorf("there is no folder or file %q; build the site first, or give a URL that starts with http", target)
	case err != nil:
		return servedSite{}, err
	case info.IsDir():
		if _, err := os.Stat(filepath.Join(path, "index.html")); err != nil && !hasRoutes {
			return servedSite{}, fmt.Errorf("%q has no index.html; give the folder that your build writes, or name its pages with --route", target)
		}
		return serveFolder(ctx, path, "/")
	case !strings.HasPrefix(strings.ToLower(filepath.Ext(path)), ".htm"):
		return servedSite{}, fmt.Errorf("%q is not a page; give an .html file, a folder or a URL", target)
	}
	page := url.URL{Path: "/" + info.Name()}
	if info.Name() == "index.html" {
		page.Path = "/" // which is how an app's own router knows it
	}
	return serveFolder(ctx, filepath.Dir(path), page.EscapedPath())
}

// reach makes a server that is not running one clear error, rather than a failure for every view.
func reach(ctx context.Context, address string) (servedSite, error) {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return servedSite{}, fmt.Errorf("%q is not an http or https URL; for files, give their path", address)
	}
	// Behind a proxy, only the browser can tell.
	if proxy, _ := http.ProxyFromEnvironment(&http.Request{URL: u}); proxy == nil {
		dialer := net.Dialer{Timeout: 15 * time.Second}
		conn, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), u.Scheme)))
		if err != nil {
			return servedSite{}, fmt.Errorf("nothing answers at %s (%w); start the site first", u.Host, err)
		}
		_ = conn.Close()
	}
	origin := url.URL{Scheme: u.Scheme, User: u.User, Host: strings.ToLower(u.Host)}
	page := url.URL{Path: cmp.Or(u.Path, "/"), RawPath: u.RawPath, RawQuery: u.RawQuery, Fragment: u.Fragment}
	return servedSite{origin.String(), page.String(), func() {}}, nil
}

func serveFolder(ctx context.Context, dir, page string) (servedSite, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return servedSite{}, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return servedSite{}, errors.Join(fmt.Errorf("serving %s: %w", dir, err), root.Close())
	}
	server := &http.Server{Handler: browser.Static(root), ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }()
	return servedSite{"http://" + listener.Addr().String(), page, func() { _, _ = server.Close(), root.Close() }}, nil
}
