package browser

import (
	"io/fs"
	"net/http"
	"os"
	"path"
	"strings"
)

// Static serves a folder as a static host would. /about finds about,
// about/index.html or about.html. Any other page gets index.html, if there is
// one, so that a single-page app can route it; a missing asset is a 404.
// Links that leave root are not followed, and dotfiles are not served.
func Static(root *os.Root) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet && r.Method != http.MethodHead {
			http.Error(w, "a static site answers only GET and HEAD", http.StatusMethodNotAllowed)
			return
		}
		name := path.Clean("/" + r.URL.Path)
		index := path.Join(name, "index.html")
		candidates := []string{name, index, name + ".html"}
		if wantsPage(r) {
			candidates = append(candidates, "/index.html")
		}
		for _, candidate := range candidates {
			// Only regular files: opening a named pipe would wait for ever.
			info, err := fs.Stat(root.FS(), candidate[1:])
			if err != nil || !info.Mode().IsRegular() || strings.Contains(strings.TrimPrefix(candidate, "/.well-known"), "/.") {
				continue
			}
			if candidate == index && !strings.HasSuffix(r.URL.Path, "/") {
				// The page's relative links count on the slash.
				to := *r.URL
				to.Path, to.RawPath = strings.TrimSuffix(name, "/")+"/", ""
				http.Redirect(w, r, to.RequestURI(), http.StatusFound)
				return
			}
			if f, err := root.Open(candidate[1:]); err == nil {
				if !wantsPage(r) {
					// Every view loads the same scripts and styles, and no tab outlives its measurement.
					w.Header().Set("Cache-Control", "max-age=3600")
				}
				http.ServeContent(w, r, candidate, info.ModTime(), f)
				_ = f.Close()
				return
			}
		}
		http.NotFound(w, r)
	})
}

// wantsPage tells a visit to a route from a request for an asset or for data.
func wantsPage(r *http.Request) bool {
	if mode := r.Header.Get("Sec-Fetch-Mode"); mode != "" {
		return mode == "navigate"
	}
	return path.Ext(r.URL.Path) == ""
}
