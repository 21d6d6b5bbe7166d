package git

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Draft is a commit of files that Gauntlet writes itself, such as a record or a lock.
type Draft struct {
	// Parent's files are kept, except those that Files sets to nil.
	Parent  string
	Files   map[string][]byte
	Message string
}

// Write makes a commit of each draft, all through one git process.
func (r *Repo) Write(ctx context.Context, drafts ...Draft) ([]string, error) {
	if len(drafts) == 0 {
		return nil, nil
	}
	var script bytes.Buffer
	ref := "refs/drafts/" + rand.Text()
	for i, d := range drafts {
		fmt.Fprintf(&script, "commit %s\nmark :%d\ncommitter Gauntlet <gauntlet@noreply.invalid> %d +0000\ndata %d\n%s\n",
			ref, i+1, time.Now().Unix(), len(d.Message), d.Message)
		if d.Parent != "" {
			fmt.Fprintf(&script, "from %s\n", d.Parent)
		}
		for _, path := range slices.Sorted(maps.Keys(d.Files)) {
			if data := d.Files[path]; data == nil {
				fmt.Fprintf(&script, "D %s\n", strconv.Quote(path))
			} else {
				fmt.Fprintf(&script, "M %s inline %s\ndata %d\n%s\n", ModeFile, strconv.Quote(path), len(data), data)
			}
		}
		// The reset leaves no ref behind, and the next draft with no parent.
		fmt.Fprintf(&script, "\nget-mark :%d\nreset %s\n\n", i+1, ref)
	}
	out, err := r.run(ctx, call{stdin: &script}, "fast-import", "--quiet")
	return strings.Fields(out), err
}
