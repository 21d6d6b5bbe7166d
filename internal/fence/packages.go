package fence

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"gauntlet/internal/config"
)

var (
	packageManagers = named(`npm pnpm yarn bun turbo lerna run-s run-p npm-run-all`)
	folderFlags     = named(`--prefix -C --dir --cwd`)
	workspaceFlags  = named(`-w --workspace --filter -F workspace`)
	everyWorkspace  = named(`-r --recursive -ws --workspaces workspaces foreach`)
	installs        = named(`ci install i`)
)

// packageManager follows npm and its like into package.json.
func (t *tracer) packageManager(program string, args []string, dir string) {
	if program == "concurrently" {
		for _, arg := range args {
			t.shell(strings.Replace(arg, "npm:", "npm run ", 1), dir)
		}
	}
	if program == "node" && len(args) > 1 && args[0] == "--run" {
		t.packageScript(args[1], dir)
	}
	if !packageManagers.has(program) {
		return
	}
	var words []string
	all := program == "turbo" || program == "lerna"
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		flag, value, joined := strings.Cut(args[i], "=")
		if !joined && i+1 < len(args) && (folderFlags.has(flag) || workspaceFlags.has(flag)) {
			i++
			value = args[i]
		}
		switch {
		case folderFlags.has(flag):
			dir = resolve(dir, value)
		case workspaceFlags.has(flag) || everyWorkspace.has(flag):
			all = true
		case flag == "exec" || flag == "dlx":
			t.command(unwrap(args[i+1:]), dir)
			return
		case !isFlag(flag) && flag != "run" && flag != "run-script":
			words = append(words, flag)
		}
	}
	switch {
	case len(words) == 0 || installs.has(words[0]):
		words = []string{"install", "prepare"}
	case words[0] == "t":
		words = []string{"test"}
	case program == "yarn" || program == "pnpm":
		t.command(words, dir) // yarn node x.js
	}
	// A command finds the nearest package.json above it. Which workspaces a filter picks is not worked out: all count.
	for !t.exists[path.Join(dir, "package.json")] && dir != path.Dir(dir) {
		dir = path.Dir(dir)
	}
	for _, folder := range t.folders {
		for _, name := range words {
			if folder == dir || all && config.Matches(dir, folder) {
				t.packageScript(name, folder)
			}
		}
	}
}

// packageScript traces the scripts that name matches, with their pre and post scripts.
func (t *tracer) packageScript(name, dir string) {
	scripts, known := t.packages[dir]
	if !known {
		var manifest struct{ Scripts map[string]string }
		data, _ := t.read(path.Join(dir, "package.json"))
		_ = json.Unmarshal([]byte(config.Text(data)), &manifest) // npm runs nothing of a broken manifest.
		scripts, t.packages[dir] = manifest.Scripts, manifest.Scripts
	}
	wanted := named("pre" + name + " " + name + " post" + name)
	for _, script := range slices.Sorted(maps.Keys(scripts)) {
		if wanted.has(script) {
			t.shell(scripts[script], dir)
		}
	}
}
