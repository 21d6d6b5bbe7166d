package fence

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"gauntlet/internal/config"
)

var (
	helperFolders  = named(`scripts script tools tooling ci .ci hack`)
	helperWords    = named(`check checks test tests lint verify validate build size bench coverage`)
	productFolders = named(`src lib bin app`)
	shellEndings   = named(`.sh .bash`)
	words          = regexp.MustCompile(`[a-z]+`)
)

// isHelper tells a script's helper from the product that it tries out, which builders must be free to change.
// Nothing in `node cli.js` says which it is, so this goes by where the file is kept and what it is called.
func (t *tracer) isHelper(file string) bool {
	folder, name := path.Split(strings.ToLower(strings.TrimSuffix(strings.TrimPrefix(file, t.dir+"/"), "/*.go")))
	for part := range strings.SplitSeq(folder, "/") {
		if helperFolders.has(part) || productFolders.has(part) {
			return helperFolders.has(part) // The outermost decides: src/tools is product, and scripts/lib is not.
		}
	}
	// A project with a manifest is written in some other language than the shell's.
	return slices.ContainsFunc(words.FindAllString(name, -1), helperWords.has) || shellEndings.has(path.Ext(name)) && t.hasManifest()
}

var otherLanguage = regexp.MustCompile(`^#!.*\b(node|deno|bun|tsx|zx|python|ruby|perl|php)`)

// follow traces what file runs in turn, if it is a shell script.
func (t *tracer) follow(file, dir string) {
	if ending := path.Ext(file); ending != "" && !shellEndings.has(ending) || t.following[file] {
		return
	}
	if text := t.text(file); text != "" && !otherLanguage.MatchString(text) {
		t.following[file] = true
		t.inside(file, func() { t.shell(text, dir) })
		delete(t.following, file)
	}
}

// inside traces commands that are written in file.
func (t *tracer) inside(file string, trace func()) {
	caller, vars := t.caller, t.vars
	if caller == "" && t.spend(len(vars)) {
		t.vars = maps.Clone(vars) // Scripts share what they set, as sourced ones do, but not with the configuration.
	}
	t.caller = file
	trace()
	t.caller, t.vars = caller, vars
}

// text returns a file of the tree: nothing if there is none, or if the configuration lifts it and so calls it product.
func (t *tracer) text(file string) string {
	text, known := t.texts[file]
	if _, lifted := listed(t.protect, strings.ToLower(file)); !known && t.exists[file] && !lifted && t.spend(readCost) {
		if data, _ := t.read(file); len(data) <= longestCommand {
			text = config.Text(data)
		}
		t.texts[file] = text
	}
	return text
}
