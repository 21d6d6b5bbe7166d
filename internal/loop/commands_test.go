package loop_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"gauntlet/internal/config"
	"gauntlet/internal/git"
	"gauntlet/internal/loop"
	"gauntlet/internal/run"
	"gauntlet/internal/testbed/puppet"
	"gauntlet/internal/workbench"
)

func briefing(id, reply string) func(context.Context) (loop.Briefing, error) {
	return func(context.Context) (loop.Briefing, error) {
		return loop.Briefing{Replies: map[string][]string{id: {reply}}}, nil
	}
}

func TestRefusalsAreFreeAndSpendNoRound(t *testing.T) {
	t.Parallel()
	for name, tt := range map[string]struct {
		breaks files
		setUp  func(*world)
		want   string
	}{
		"no config":      {breaks: files{config.Path: ""}, want: "build:"},
		"an unknown key": {breaks: files{config.Path: settings + "ronds: 2\n"}, want: "rounds"},
		"no build":       {breaks: files{config.Path: "brief: {brand: [docs/brand.md]}\n"}, want: "build"},
		"an empty brief": {breaks: files{"docs/brand.md": "\n"}, want: "brief"},
		"a broken build": {breaks: files{"en.txt": ""}, want: "build gate fails"},
		"a failing test": {breaks: files{"tests/greet.sh": "echo THE-LOG; exit 1\n"}, want: "THE-LOG"},
		"a failed setup": {breaks: files{config.Path: settings + puppet.Config + "setup: echo THE-LOG; false\n"}, want: "THE-LOG"},
		"a huge change":  {breaks: files{"data.txt": strings.Repeat("line\n", 100_001)}, want: "too large"},
		"a huge line":    {breaks: files{"data.txt": strings.Repeat("x", git.MaxRead)}, want: "larger than 64 MB"},
		"no key": {breaks: files{config.Path: settings}, want: "ANTHROPIC_API_KEY",
			setUp: func(w *world) { w.loop.Operator.AnthropicKey = "" }},
		"a wrong key":         {setUp: func(w *world) { w.loop.Operator.AnthropicKey = "wrong" }, want: "ANTHROPIC_API_KEY"},
		"a branch in the way": {setUp: func(w *world) { w.git("branch", "gauntlet", "main") }, want: "Rename or delete"},
		"a fork": {want: "forks are off", setUp: func(w *world) {
			w.loop.Target.Subject.Fork, w.loop.Target.ForkHead = true, w.push("feature", files{config.Path: settings + "forks: true\n"})
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, "", nil, nil)
			w.push("feature", tt.breaks)
			if tt.setUp != nil {
				tt.setUp(w)
			}
			w.refused("start", tt.want)
			w.wantCalls("")
			w.refused("continue", "no run")
			if left := w.git("for-each-ref", "refs/gauntlet/lock", "refs/heads/gauntlet/pr-7"); left != "" {
				t.Errorf("left behind: %s", left)
			}
		})
	}
}

func TestARefusedContinueLeavesTheRunWaiting(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "repairs: 0\nrounds: 2", nil, cast{"critic": objects(finding("en.txt", "hello"))})
	w.do("start", "waiting continue: en=rejected")
	w.refused("start", "already under way")
	w.push("feature", files{"en.txt": "bye\n"})
	w.refused("continue", "tests gate fails")
	w.do("status", "waiting continue: en=rejected")
	w.push("feature", files{"en.txt": "hello\n"})
	w.recast(nil)
	w.do("continue", "won: en=landed")
}

func TestAChangeToItsOwnRulesIsTold(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "", nil, nil)
	w.push("feature", files{config.Path: settings + puppet.Config, "dist/app.min.js": "GENERATED-CODE"})
	w.do("start", "won: en=landed")
	w.wantReport("Gates removed: tests", "Generated files were left out")
	if strings.Contains(w.lastPrompt("lead"), "GENERATED-CODE") {
		t.Error("the lead was sent a generated file")
	}
}

func TestLandAskAndUndo(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "land: ask", nil, cast{"lead": plans(greeting("en"), greeting("fr"))})
	w.do("start", "waiting land: en=accepted fr=accepted")
	w.wantFile("en.txt", "hello")
	if held := w.git("show", "gauntlet/pr-7/run1-r1:fr.txt"); held != "bonjour!" {
		t.Errorf("the held branch has %q", held)
	}
	w.refused("continue", "has not landed")
	w.refused("undo", "Nothing")

	w.push("feature", files{"notes.txt": "More.\n"})
	w.moveMachine()
	w.do("land", "won: en=landed fr=landed")
	w.wantFile("notes.txt", "More.")
	w.wantCalls("lead=1 builder=2 critic=4") // The whole was judged again, with the new commit.
	w.refused("land", "No accepted work")

	w.refused("undo de", "fr, en")
	w.moveMachine()
	w.do("undo en", "won: en=dropped fr=landed")
	w.wantReport("Before the undo")
	w.wantFile("en.txt", "hello")
	w.push("feature", files{"fr.txt": "salut!\n"})
	w.refused("undo", "git revert")
}

func TestWorkThatLandsAfterAnUndoIsNotToldAsBeforeIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "land: ask", nil, cast{
		"lead":         inTurn(plans(greeting("en")), plans(greeting("fr"))),
		"critic whole": inTurn(does(act{Shell: "exit 1"}), passes),
	})
	w.do("start", "waiting land: en=accepted")
	w.do("land", "waiting continue: en=landed")
	w.do("continue", "waiting land: fr=accepted")
	w.do("undo en", "waiting land: fr=accepted")
	w.do("land", "won: fr=landed")
	if strings.Contains(w.reported, "efore the undo") {
		t.Errorf("the gates have seen the branch since:\n%s", w.reported)
	}
}

func TestTheAuthorMovesTheBranchDuringARound(t *testing.T) {
	t.Parallel()
	for name, tt := range map[string]struct {
		move      func(*world)
		want, log string
	}{
		"pushes":            {func(w *world) { w.push("feature", files{"fr.txt": "salut\n"}) }, "won: en=landed", "Finish en,AUTHORS-MESSAGE,AUTHORS-MESSAGE"},
		"rewinds":           {func(w *world) { w.git("update-ref", "refs/heads/feature", "main") }, "won: en=landed", "Finish en"},
		"changes that line": {func(w *world) { w.push("feature", files{"en.txt": "hello there\n"}) }, "waiting conflict: en=accepted", "AUTHORS-MESSAGE,AUTHORS-MESSAGE"},
		"adds a test that the work fails": {func(w *world) { w.push("feature", files{"tests/calm.sh": "! grep -q ! en.txt || exit 1\n"}) },
			"waiting conflict: en=accepted", "AUTHORS-MESSAGE,AUTHORS-MESSAGE"},
		"breaks a test": {func(w *world) { w.push("feature", files{"tests/x.sh": "exit 1\n"}) }, "waiting continue: en=landed", "Finish en,AUTHORS-MESSAGE,AUTHORS-MESSAGE"},
		"deletes it":    {func(w *world) { w.git("update-ref", "-d", "refs/heads/feature") }, "waiting conflict: en=accepted", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, "", nil, nil)
			w.recast(cast{"critic en": func(r request) act { tt.move(w); return passes(r) }})
			w.do("start", tt.want)
			log, _ := w.origin.Run(t.Context(), "log", "--format=%s", "main..feature")
			if got := strings.ReplaceAll(log, "\n", ","); got != tt.log {
				t.Errorf("the branch's log is %q, want %q", got, tt.log)
			}
			if work := w.git("show", "gauntlet/pr-7/run1-r1-en:en.txt"); work != "hello!" {
				t.Errorf("the paid work is now %q", work)
			}
			if name == "changes that line" {
				w.recast(nil)
				w.do("continue", "won: en=landed")
				w.wantFile("en.txt", "hello there!")
			}
		})
	}
}

func TestStopEndsARoundAndLeavesItsWorkLandable(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "", nil, nil)
	w.recast(cast{
		"lead": plans(greeting("en"), greeting("fr", obj{"after": []string{"en"}})),
		"builder fr": func(request) act {
			_, err := w.try(t.Context(), "continue")
			if _, stopErr := w.try(t.Context(), "stop"); stopErr != nil || !errors.As(err, new(*run.Refusal)) {
				t.Errorf("continue gave %v and stop %v, want a refusal and no error", err, stopErr)
			}
			return act{Shell: "sleep 1000"}
		},
	})
	w.do("start", "stopped user: en=accepted fr=pending")
	w.wantFile("en.txt", "hello")
	w.wantReport("topped")
	w.moveMachine()
	w.do("land", "stopped user: en=landed fr=pending")
	w.wantFile("en.txt", "hello!")
	w.do("close", "stopped user: en=landed fr=pending")
	if left := w.git("for-each-ref", "refs/heads/gauntlet"); left != "" {
		t.Errorf("closing left %s", left)
	}
}

func TestAStopWinsARaceWithLanding(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "", nil, nil)
	var stopped atomic.Bool
	// Branch rules are read just before the push that lands.
	w.loop.Target.Rules = func(ctx context.Context) (loop.Signer, error) {
		if len(w.agents.Requests("critic")) == 2 && !stopped.Swap(true) {
			must(w.try(context.WithoutCancel(ctx), "stop"))
		}
		return nil, nil
	}
	w.do("start", "stopped user: en=accepted")
	w.wantFile("en.txt", "hello")
}

func TestAnInterruptedRoundPaysForNothingTwice(t *testing.T) {
	t.Parallel()
	for at, calls := range map[string]string{
		"lead":         "lead=2 builder=1 critic=2",
		"builder":      "lead=1 builder=2 critic=2",
		"critic en":    "lead=1 builder=1 critic=3",
		"critic whole": "lead=1 builder=1 critic=3",
	} {
		t.Run(at, func(t *testing.T) {
			t.Parallel()
			ctx, interrupt := context.WithCancel(t.Context())
			w := newWorld(t, "", nil, cast{at: func(request) act { interrupt(); return act{Shell: "sleep 1000"} }})
			if result, err := w.try(ctx, "start"); !errors.Is(err, context.Canceled) || result.State != run.Running {
				t.Fatalf("got %s, %v; want it left running", result.State, err)
			}
			w.wantReport("Interrupted during round 1", "resumes it")
			w.refused("start", "interrupted")
			w.recast(nil)
			w.moveMachine()
			if result := w.do("continue", "won: en=landed"); len(result.Rounds) != 1 {
				t.Errorf("resuming made %d rounds", len(result.Rounds))
			}
			w.wantCalls(calls)
		})
	}
}

func TestARoundWithNoPlanCannotWinByBeingResumed(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "", nil, cast{"lead": does(act{Shell: "exit 1"})})
	ctx, interrupt := context.WithCancel(t.Context())
	w.loop.Progress = func(r workbench.Record) {
		if r.Round().Step == run.StepLand {
			interrupt()
		}
	}
	if _, err := w.try(ctx, "start"); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	w.do("continue", "waiting continue:")
	w.wantCalls("lead=1")
}

func TestBuildOutputIsNeverABuildersChange(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "gates: {tests: touch cache.tmp}", nil, cast{
		"builder": runs("touch cache.tmp; sed -i 's/$/!/' en.txt"), "critic whole": inTurn(objects(finding("en.txt", "hello")), passes),
	})
	w.do("start", "waiting continue: en=landed")
	w.do("continue", "won: en=landed")
}

func TestAFailedReportIsMadeByTheNextCommand(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "", nil, nil)
	report := w.loop.Report
	w.loop.Report = func(context.Context, workbench.Record) error { return errors.New("GitHub is down") }
	if _, err := w.try(t.Context(), "start"); err == nil {
		t.Fatal("the failure was not passed on")
	}
	w.loop.Report = report
	w.do("status", "won: en=landed")
	w.wantReport("Finish en")
	w.wantCalls("lead=1 builder=1 critic=2")
}

func TestSimultaneousCommandsBuyOneRound(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "repairs: 0\nrounds: 5", nil, cast{"critic": objects(finding("en.txt", "hello"))})
	for round, commands := range [][]run.Command{
		{{Verb: run.Start, ID: "label"}, {Verb: run.Start, ID: "label"}, {Verb: run.Start, ID: "comment"}},
		{{Verb: run.Continue, ID: "a", Seen: &run.Mark{Run: 1, Round: 1}}, {Verb: run.Continue, ID: "b", Seen: &run.Mark{Run: 1, Round: 1}}, {Verb: run.Start, ID: "label"}},
	} {
		var all sync.WaitGroup
		for _, c := range commands {
			all.Go(func() {
				l := w.loop
				if _, err := l.Do(t.Context(), c); err != nil && !errors.As(err, new(*run.Refusal)) && !errors.As(err, new(*workbench.Busy)) {
					t.Error(err)
				}
			})
		}
		all.Wait()
		w.wantCalls(fmt.Sprintf("lead=%[1]d builder=%[1]d critic=%[1]d", round+1))
	}
}

func TestAnotherJobsLockKeepsARoundOut(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "", nil, nil)
	if err := w.loop.Locked(t.Context(), "the deploy", func(context.Context) error { w.refused("start", "the deploy"); return nil }); err != nil {
		t.Fatal(err)
	}
	w.do("start", "won: en=landed")
}

func TestTheOperatorsCeilingStopsTheRun(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "", nil, nil)
	w.loop.Operator.DayTokens = 50
	w.do("start", "stopped budget: en=rejected")
	w.refused("start", "GAUNTLET_MAX_DAY_TOKENS")
	w.wantCalls("lead=1")
}

func TestAFlakyGateBlamesAndCreditsNobody(t *testing.T) {
	t.Parallel()
	for failing, want := range map[int32]string{1: "", 2: "waiting continue: en=landed"} {
		t.Run(fmt.Sprint("on run ", failing), func(t *testing.T) {
			t.Parallel()
			var runs atomic.Int32
			coin := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				if runs.Add(1) == failing {
					w.WriteHeader(http.StatusTeapot)
				}
			}))
			defer coin.Close()
			w := newWorld(t, "network: [127.0.0.1]\ngates:\n  tests: curl -fsS --noproxy '' "+coin.URL, nil, nil)
			w.loop.Operator.Private = []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}
			if want == "" {
				w.refused("start", "flaky")
				return
			}
			w.do("start", want)
			w.wantReport("flaky")
			w.wantCalls("lead=1 builder=1 critic=1")
		})
	}
}

func TestAForkIsOfferedAPatchAndNoBranch(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "forks: true", nil, nil)
	seen := w.push("feature", files{config.Path: "build: echo STRANGERS-BUILD; false\n"})
	w.push("feature", files{"en.txt": "unseen\n"})
	w.loop.Target.Subject.Fork, w.loop.Target.ForkHead = true, seen
	result := w.do("start", "waiting land: en=accepted")
	if patch := must(result.File(t.Context(), result.Round().Hold.Patch)); !strings.Contains(string(patch), "-hello\n+hello!") {
		t.Errorf("the patch is:\n%s", patch)
	}
	if branches := w.git("for-each-ref", "refs/heads/gauntlet"); branches != "" {
		t.Errorf("a fork's code is on %s", branches)
	}
	w.wantReport("The base's were used")
	w.refused("land", "fork")
}
