package fence

import (
	"strings"

	"gauntlet/internal/config"
)

// SetupInputs returns those of files that are dependency manifests or lock
// files, and the scripts that the setup command runs, with their helpers.
func SetupInputs(cfg config.Config, files []string, read func(path string) ([]byte, error)) []string {
	t := newTracer(cfg, files, read)
	t.shell(cfg.Setup, t.dir)
	inputs := among(files, t.found)
	for _, file := range files {
		if manifests.has(strings.ToLower(file)) {
			inputs = append(inputs, file)
		}
	}
	return inputs
}
