package starter

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"gauntlet/internal/config"
)

// nodeSite works out how to serve what a package builds, if it has a UI.
func (p *Project) nodeSite(t tree, m manifest, pm manager) {
	builds := m.Scripts["build"] != ""
	page := len(t.matching(`^((src|public)/)?index\.html$`)) > 0
	switch {
	case builds && m.uses("next"):
		p.next(t, pm)
	case builds && m.uses("vite") && (page || m.uses("@sveltejs/kit")):
		p.vite(t, pm, page)
	case builds && m.uses("astro"):
		p.serve("Astro", config.Web{Static: t.path("dist")})
	case builds && page:
		// Whatever the tool, its output is the folder that git ignores.
		if out := t.find(`(?m)^/?(dist|build|out|_site)/?\s*$`, ".gitignore"); out != "" {
			p.serve("static site", config.Web{Static: t.path(out)})
		}
	case m.Scripts["start"] == "": // Pages that have a server of their own would be broken without it.
		p.staticSite(t)
	}
}

func (p *Project) serve(kind string, w config.Web) {
	if w.Routes == nil {
		w.Routes = []config.Route{{Path: "/"}}
	}
	p.Kinds, p.Web = append(p.Kinds, kind), &w
}

func (p *Project) next(t tree, pm manager) {
	p.Env["NEXT_TELEMETRY_DISABLED"] = "1"
	if strings.Contains(t.text(t.matching(`^(src/)?(app/(layout|fonts)|pages/(_app|index))\.[jt]sx?$`)...), "next/font/google") {
		p.Network = []string{"fonts.googleapis.com", "fonts.gstatic.com"} // The build downloads them.
	}
	if t.find(`(?m)^[^/\n]*\boutput:\s*['"](export)`, t.matching(`^next\.config\.\w+$`)...) != "" {
		p.serve("Next.js", config.Web{Static: t.path("out")})
		return
	}
	p.serve("Next.js", config.Web{Start: pm.exec + " next start --port 3000", Port: 3000})
}

func (p *Project) vite(t tree, pm manager, page bool) {
	configs := t.matching(`^vite\.config\.\w+$`)
	option := func(name string) string { return t.find(`(?m)^[^/\n]*\b`+name+`:\s*['"]([\w./-]+)['"]`, configs...) }
	base := path.Join("/", option("base"))
	out := t.path(path.Join(option("root"), cmp.Or(option("outDir"), "dist")))
	if page && base == "/" && !strings.HasPrefix(out, "..") {
		p.serve("Vite", config.Web{Static: out})
		return
	}
	p.serve("Vite", config.Web{
		Start: pm.exec + " vite preview --host 127.0.0.1 --port 4173", Port: 4173,
		Routes: []config.Route{{Path: strings.TrimSuffix(base, "/") + "/"}},
	})
}

// staticSite serves pages that need no build, and looks at the first few.
func (p *Project) staticSite(t tree) {
	folders := []string{".", "public", "site", "www", "src", "docs"}
	if len(p.Kinds) > 0 {
		folders = folders[:5] // Beside a package, docs is about it.
	}
	i := slices.IndexFunc(folders, func(folder string) bool { return t.has(folder + "/index.html") })
	if i < 0 {
		return
	}
	t.dir = t.path(folders[i])
	w := config.Web{Static: t.dir, Routes: []config.Route{{Path: "/"}}}
	for _, page := range t.matching(`^[A-Za-z][\w-]*\.html$`) {
		if page != "index.html" && len(w.Routes) < 4 {
			w.Routes = append(w.Routes, config.Route{Path: "/" + page})
		}
	}
	p.serve("static site", w)
}
