package config

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func load(b Brief, tree map[string]string) (Written, error) {
	return LoadBrief(b, slices.Sorted(maps.Keys(tree)), func(path string) ([]byte, error) {
		if path == "refs/locked.md" {
			return nil, errors.New("no")
		}
		return []byte(tree[path]), nil
	})
}

func pictures(t *testing.T) (asPNG, asJPEG string) {
	var a, b bytes.Buffer
	picture := image.NewGray(image.Rect(0, 0, 30, 20))
	if err := errors.Join(png.Encode(&a, picture), jpeg.Encode(&b, picture, nil)); err != nil {
		t.Fatal(err)
	}
	return a.String(), b.String()
}

func TestLoadBrief(t *testing.T) {
	t.Parallel()
	asPNG, asJPEG := pictures(t)
	got, err := load(Brief{
		Brand:      []string{"brand/*", "readme.md"},
		Standards:  []string{"docs", "STYLE.md"},
		Bans:       []string{"docs/bans.md", "bad.png"},
		References: []string{"refs", "https://example.com/a.png"},
	}, map[string]string{
		"brand/logo.png": asJPEG, "brand/tokens.css": "\ufeff:root {\r\n  --ink: #123;\r\n}\r\n", "README.md": "Hello",
		"docs/bans.md": "No gradients.", "docs/deep/code.md": "\xff\xfeH\x00i\x00", "docs/empty.md": "# Soon\n", "bad.png": asPNG,
		"STYLE.md": "elsewhere/style.md", "elsewhere/style.md": "Be brief.",
		"refs/a.png": asPNG, "refs/cut.png": asPNG[:len(asPNG)-20], "refs/lfs.png": "version https://git-lfs.github.com/spec/v1\noid sha256:0\n",
		"refs/locked.md": "", "refs/logo.svg": "<svg/>", "refs/notes.txt": "Like a ledger.", "refs/x.pdf": "%PDF-1.4 text",
		"refs/vast.gif": "GIF89a\xff\xff\xff\xff\x00\x00\x00",
	})
	if err != nil {
		t.Fatal(err)
	}
	want := Written{
		Sections: []Section{
			{KindBrand, "brand/tokens.css", ":root {\n  --ink: #123;\n}"}, {KindStandards, "docs/deep/code.md", "Hi"},
			{KindStandards, "elsewhere/style.md", "Be brief."}, {KindStandards, "refs/notes.txt", "Like a ledger."}, {KindBan, "docs/bans.md", "No gradients."},
		},
		References: []Reference{{"brand/logo.png", []byte(asJPEG), ".jpg", 30, 20}, {"refs/a.png", []byte(asPNG), ".png", 30, 20}},
		Uninspected: []string{
			"readme.md matches no file, though there is README.md.",
			"https://example.com/a.png is a URL, and only files in the repository are read.",
			"docs/empty.md has nothing in it besides headings and comments.",
			"bad.png is a picture, and bans and non-goals must be written.",
			"refs/cut.png is a damaged picture.",
			"refs/lfs.png is a Git LFS pointer, not the file itself.",
			"refs/locked.md could not be read.",
			"refs/logo.svg is not a PNG, JPEG, GIF or WebP picture.",
			"refs/vast.gif is larger than 10 MB or 40 megapixels.",
			"refs/x.pdf is neither plain text nor a picture.",
		},
		Paths: got.Paths,
	}
	if diff := cmp.Diff(want, got); diff != "" || len(got.Paths) != 16 {
		t.Error(diff, got.Paths)
	}
}

func TestWhatCountsAsWritten(t *testing.T) {
	t.Parallel()
	for text, written := range map[string]bool{
		"": false, " \r\n\t\u00a0": false, "# Brand\n\n## Colours\n- \n- [ ]\n---\n": false, "Brand\n=====\n": false,
		"<!-- what\ngoes here -->": false, "/* tokens */\n// soon": false, "# Brand\nTODO": false,
		"# Brand\nBlue.": true, "#fff only": true, "余白を広く": true, "/* ink */ :root{--a:1}": true, "- [ ] Fast": true,
		"- No gradients\n---\n": true, "Plain words,\nand few of them.\n---": true,
	} {
		if _, err := load(Brief{Brand: []string{"a"}}, map[string]string{"a": text}); (err == nil) != written {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

func TestNoBriefOrTooMuchSaysWhatToDo(t *testing.T) {
	t.Parallel()
	asPNG, _ := pictures(t)
	many := func(n int, content string) map[string]string {
		tree := map[string]string{}
		for i := range n {
			tree[fmt.Sprint("docs/", i)] = content
		}
		return tree
	}
	for want, tree := range map[string]map[string]string{
		"there is no brief: docs matches no file. Write down": nil,
		"more than 200 files":             many(201, "a"),
		"passes 200 KB of text at docs/2": many(3, strings.Repeat("a", 70<<10)),
		"more than 20 pictures":           many(21, asPNG),
	} {
		if _, err := load(Brief{Brand: []string{"docs"}}, tree); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if _, err := load(Brief{}, nil); err == nil || !strings.Contains(err.Error(), "there is no brief") {
		t.Errorf("got %v", err)
	}
}
