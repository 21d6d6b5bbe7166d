// Package sample is a small recipe book with a pull request that works but is
// not finished, and the scripted agents that finish it in two rounds.
//
// Its files are kept in txtar archives, where this repository's own linters,
// test runners and git settings do not see them. It needs Node and nothing else.
package sample

import (
	_ "embed"
	"maps"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/txtar"
)

// The repository and its pull request.
const (
	Repo   = "kitchen/salt-and-season"
	Branch = "contents-page"
	Title  = "Add a contents page, and put the pot on"
	Body   = "The book gets a proper table of contents, with a page for each of its 18 chapters, " +
		"and the pot on the home page now steams.\n\nIt builds and the tests pass. It could do with a last look."
)

var (
	//go:embed base.txtar
	base []byte
	//go:embed pull.txtar
	pull []byte
)

// Base returns the files of the default branch, by path.
func Base() map[string]string { return unpack(base) }

// Changes returns the files that the pull request adds or changes.
func Changes() map[string]string { return unpack(pull) }

// Head returns every file of the pull request's branch.
func Head() map[string]string {
	files := Base()
	maps.Copy(files, Changes())
	return files
}

// Write puts files under dir.
func Write(dir string, files map[string]string) error {
	for path, text := range files {
		file := filepath.Join(dir, path)
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}

func unpack(archive []byte) map[string]string {
	files := map[string]string{}
	for _, f := range txtar.Parse(archive).Files {
		files[f.Name] = string(f.Data)
	}
	return files
}
