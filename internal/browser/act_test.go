package browser

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gauntlet/internal/config"
	"gauntlet/internal/run"
)

// The W3C's ACT test cases are not ours to ship, so they are looked for beside
// the checkout, with an expected.tsv of file, gate, viewport and outcome.
func TestACTCases(t *testing.T) {
	t.Parallel()
	const dir = "../../../shared/data/act"
	table, err := os.ReadFile(filepath.Join(dir, "expected.tsv"))
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip("the ACT test cases are not beside the checkout, in ../shared/data/act")
	}
	if err != nil {
		t.Fatal(err)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer root.Close()
	cases := map[string][][]string{}
	for _, line := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		row := strings.Split(line, "\t")
		cases[row[2]] = append(cases[row[2]], row)
	}
	right, all := 0, 0
	for size, rows := range cases {
		viewport, err := config.ParseViewport(size)
		if err != nil {
			t.Fatal(err)
		}
		site := Site{Web: config.Web{Viewports: []config.Viewport{viewport}}}
		for _, row := range rows {
			site.Web.Routes = append(site.Web.Routes, config.Route{Path: "/" + row[0]})
		}
		m := measure(t, Static(root), site)
		for _, row := range rows {
			want := run.Pass
			if row[3] == "failed" {
				want = run.Fail
			}
			all++
			if got := check(t, m, row[1], "/"+row[0]); got.Status == want {
				right++
			} else {
				t.Logf("%s: %s is %s %s", row[0], row[1], got.Status, got.Reason)
			}
		}
	}
	t.Logf("%d of %d right", right, all)
	if right*100 < all*95 {
		t.Error("fewer than 95% are right")
	}
}
