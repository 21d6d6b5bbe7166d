package browser

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gauntlet/internal/run"
)

// Each page in testdata/gates holds faults and their sound look-alikes for the gate it is named after.
// The elements that must fail, and no others, have an id that starts with "bad-".
func TestGatesFindTheFaultsAndSpareTheLookAlikes(t *testing.T) {
	t.Parallel()
	root, err := os.OpenRoot("testdata/gates")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = root.Close() })
	badID := regexp.MustCompile(`id="(bad-[\w-]+)"`)
	for _, gate := range run.BrowserGates[2:] {
		t.Run(gate, func(t *testing.T) {
			t.Parallel()
			page, err := root.ReadFile(gate + ".html")
			if err != nil {
				t.Fatal(err)
			}
			var missed []string
			for _, match := range badID.FindAllStringSubmatch(string(page), -1) {
				missed = append(missed, "#"+match[1])
			}
			site := routes("/" + gate + ".html")
			site.Web.Routes[0].Expect = "Cases"
			m := measure(t, Static(root), site)
			expect(t, m, gate, site.Web.Routes[0].Path, run.Fail, "")
			for _, f := range m.Faults {
				if f.Gate != gate {
					continue
				}
				i := slices.IndexFunc(missed, func(id string) bool { return f.Selector == id || strings.HasSuffix(f.Selector, " >>> "+id) })
				if i < 0 || f.Box == nil {
					t.Errorf("false alarm, or no box, for %s: %s", f.Selector, f.Text)
					continue
				}
				missed = slices.Delete(missed, i, i+1)
			}
			if len(missed) > 0 {
				t.Errorf("missed %v", missed)
			}
		})
	}
}

func TestAnEnhancedTargetSizeHasNoSpacingException(t *testing.T) {
	t.Parallel()
	site := routes("/")
	site.Web.TargetSize = 44
	m := measure(t, pages{"/": `<p><button id="alone" style="width:32px;height:32px">A</button><p style="margin:60px 0">
		<button style="width:44px;height:44px;border-radius:50%">B</button>`}, site)
	expect(t, m, run.GateTargetSize, "/", run.Fail, "#alone: The button “A” is 32×32 px, under 44×44")
	if len(m.Faults) != 1 {
		t.Errorf("want one fault, got %v", m.Faults)
	}
}

// With nothing else in doubt, these are failed without axe-core.
func TestPlainlyMissingNames(t *testing.T) {
	t.Parallel()
	m := measure(t, pages{"/": `<input id="field"><button id="icon"><svg width="9" height="9"></svg></button><button>Named</button>`}, routes("/"))
	expect(t, m, run.GateNames, "/", run.Fail, "#field: The field has no accessible name")
	expect(t, m, run.GateNames, "/", run.Fail, "#icon: The button has no accessible name")
}

func TestHidingMoreInABoxThatAlreadyClipsIsWorse(t *testing.T) {
	t.Parallel()
	rows := func(n int) run.Measurement {
		list := `<ul id="list" style="height:40px;overflow:hidden">` + strings.Repeat("<li>Row", n)
		return measure(t, pages{"/": list}, routes("/"))
	}
	five, six := rows(5), rows(6)
	if worse := run.Worse(five, six); len(worse) != 1 || worse[0].After.Gate != run.GateClipping {
		t.Errorf("hiding another row gave %v, want clipping to be worse", worse)
	}
	if worse := run.Worse(six, five); len(worse) > 0 {
		t.Errorf("hiding one row fewer gave %v", worse)
	}
	if len(run.Inherit(five, six)) != 0 || len(run.Inherit(six, five)) != 1 {
		t.Error("a box should be inherited only if it hides no more than at the merge base")
	}
	r := run.Run{Measured: map[string]run.Measurement{"five": five, "six": six}}
	round := &run.Round{Head: run.Rev{Key: "five"}, Inherited: run.Inherit(five, five)}
	if worse := run.Worse(r.Counted(round, round.Head), r.Counted(round, run.Rev{Key: "six"})); len(worse) != 1 {
		t.Errorf("deepening an inherited fault gave %v, want clipping to be worse", worse)
	}
}

func TestTheWindowClipsToo(t *testing.T) {
	t.Parallel()
	const long = `<div style="height:900px">Top</div><p id="end">The end</p>`
	m := measure(t, pages{
		"/locked": `<style>body{overflow:hidden}</style>` + long,
		"/masked": `<style>body{overflow-x:hidden}</style><p id="wide" style="white-space:nowrap;margin-left:600px">Words past the edge</p>`,
		"/pinned": `<nav id="menu" style="position:fixed;top:0">` + long + `</nav>`,
		"/modal": `<style>body{overflow:hidden}</style>` + long + `<div style="position:fixed;inset:0;background:#0008">
			<p style="background:#fff">A dialog</p></div>`,
		"/shell": `<style>html,body{height:100%;margin:0;overflow:hidden}</style><main style="height:100%;overflow:auto">` + long +
			`<p id="pale" style="color:#bbb">Pale, and far down</p></main>`,
	}, routes("/locked", "/masked", "/pinned", "/modal", "/shell"))
	expect(t, m, run.GateClipping, "/locked", run.Fail, "#end")
	expect(t, m, run.GateClipping, "/masked", run.Fail, "#wide")
	expect(t, m, run.GateOverflow, "/masked", run.Pass, "")
	expect(t, m, run.GateClipping, "/pinned", run.Fail, "#menu")
	expect(t, m, run.GateClipping, "/modal", run.Pass, "")
	expect(t, m, run.GateContrast, "/modal", run.Pass, "")
	expect(t, m, run.GateClipping, "/shell", run.Pass, "")
	expect(t, m, run.GateContrast, "/shell", run.Fail, "#pale: The text “Pale, and far down” has a contrast of 1.91:1 (#bbbbbb on #ffffff)")
}

func TestABodyThatScrollsIsThePage(t *testing.T) {
	t.Parallel()
	const shell = `<style>html{overflow:hidden}html,body{height:100%;margin:0}body{overflow:auto}</style>`
	m := measure(t, pages{
		"/wide":  shell + `<p id="wide" style="width:900px">Wide</p><nav style="position:fixed;left:100%;width:200px">A drawer</nav>`,
		"/sound": shell + `<div style="overflow-x:auto"><p style="width:900px;height:900px">In a scroller</p></div>`,
	}, routes("/wide", "/sound"))
	expect(t, m, run.GateOverflow, "/wide", run.Fail, "#wide: The page is 900 px wide in a 640 px window")
	expect(t, m, run.GateOverflow, "/sound", run.Pass, "")
	if faults := m.Only(run.GateOverflow, "").Faults; len(faults) != 1 {
		t.Errorf("want one fault, got %v", faults)
	}
}

func TestSelectorsSurviveUnrelatedEdits(t *testing.T) {
	t.Parallel()
	const page = `<style>[data-pale]{color:#ccc}</style>EXTRA<main>EXTRA
		<nav class="toc css-HASH">EXTRA<a data-pale href="/one">One</a><a data-pale href="/two">Two</a></nav>
		<ul id="list">EXTRA<li data-pale class="row">A</li><li data-pale class="row">B</li></ul>
		<p data-pale class="_note_HASH_12">Note</p><b data-pale id=":rHASH:" class="PADDING price">9</b>
		<section class="Card_body__HASH">EXTRA<i data-pale>Fine print</i></section>
		<form id="order" data-pale>Order<input type="hidden" name="id"></form></main>`
	m := measure(t, pages{
		"/before": strings.NewReplacer("EXTRA", "", "HASH", "1x9k2", "PADDING", "px-2").Replace(page),
		"/after":  strings.NewReplacer("EXTRA", `<li class="new"><a href="/new">New</a></li>`, "HASH", "Zq7b4", "PADDING", "px-4").Replace(page),
	}, routes("/before", "/after"))
	selectors := map[string][]string{}
	for _, f := range m.Faults {
		if f.Gate == run.GateContrast {
			selectors[f.Route] = append(selectors[f.Route], f.Selector)
		}
	}
	if len(selectors["/before"]) != 8 || selectors["/before"][7] != "#order" || !slices.Equal(selectors["/before"], selectors["/after"]) {
		t.Errorf("want the same 8 selectors, got %q", selectors)
	}
}
