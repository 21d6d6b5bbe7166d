package action

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"gauntlet/internal/testbed/hub"
	"gauntlet/internal/testbed/soup"
)

func (w *workflow) awaitBuilder(j *job) {
	w.Helper()
	for !w.kitchen.Holding() {
		select {
		case <-j.done:
			w.Fatalf("the job ended before any builder began: %v\n%s\n%s", j.err, j.log, j.summary)
		case <-time.After(100 * time.Millisecond):
		}
	}
}

func TestAWholeRunAJobAtATime(t *testing.T) {
	w := newWorkflow(t, nil)
	w.with["anthropic-api-key"] = " made-up-key\n"
	w.want(w.start(w.pull.Comment(hub.Writer, "Looks good")), ",,0")
	w.want(w.start(w.pull.Comment(hub.Outsider, "/gauntlet start")), "refused,,0")

	label := w.pull.Label(hub.Writer, "gauntlet")
	first := w.want(w.start(label), "waiting,continue,1")
	if !strings.Contains(first.summary, "/gauntlet continue") {
		t.Errorf("the summary does not say what to type next:\n%s", first.summary)
	}
	if !strings.Contains(first.log, "::add-mask::made-up-key\n") || strings.Count(first.log, "made-up-key") != 1 {
		t.Errorf("the key must be in the log once, to be masked:\n%s", first.log)
	}
	if w.said(hub.ActionsBot, "GITHUB_TOKEN") == 0 {
		t.Error("no report says that these pushes start no CI")
	}
	w.want(w.start(label), "waiting,continue,1") // Someone re-runs the job.

	w.want(w.comment("/gauntlet continue"), "won,,2")
	if got, _ := w.pull.Repo.File(w.pull.Head(), soup.File); got != soup.Finished || len(w.pull.Reviews()) != 4 {
		t.Errorf("the soup is %q, after %d reviews", got, len(w.pull.Reviews()))
	}
}

func TestAStopFromAnotherJob(t *testing.T) {
	w := newWorkflow(t, nil)
	w.kitchen.Hold()
	round := w.comment("/gauntlet start")
	w.awaitBuilder(round)
	stop := w.comment("/gauntlet stop")
	w.want(round, "stopped,user,1")
	w.want(stop, "stopped,user,1")
	if len(w.pull.Commits()) != 1 || w.kitchen.Holding() {
		t.Error("work landed, or the builder is still there")
	}
}

func TestACancelledJobResumesOnContinue(t *testing.T) {
	w := newWorkflow(t, nil)
	release := w.kitchen.Hold()
	round := w.comment("/gauntlet start")
	w.awaitBuilder(round)
	if err := round.step.Load().Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	w.wantRed(round, "/gauntlet continue")
	release()
	w.want(w.comment("/gauntlet continue"), "waiting,continue,1")
}

func TestAsAnAppOnAConflictedPullRequest(t *testing.T) {
	w := newWorkflow(t, nil)
	w.pull.Repo.Push(hub.Writer, hub.DefaultBranch, "Add another soup", hub.Files{soup.File: "Pea soup\n"})
	w.with["app-id"] = fmt.Sprint(hub.AppID)
	w.wantRed(w.comment("/gauntlet help"), "go together")

	w.with["private-key"] = strings.ReplaceAll(string(w.hub.PrivateKey()), "\n", `\n`)
	j := w.want(w.comment("/gauntlet start"), "waiting,continue,1")
	if w.said(hub.Bot, "") == 0 || w.said(hub.ActionsBot, "") > 0 || w.said(hub.Bot, "GITHUB_TOKEN") > 0 {
		t.Errorf("the App should have posted everything, with no word of CI: %v", w.pull.Comments())
	}
	if notes := w.pull.ReviewComments(); len(notes) != 1 {
		t.Errorf("%d findings are on the diff, want 1", len(notes))
	}
	for line := range strings.Lines(j.log) {
		if strings.Contains(line, "ghs_") && !strings.HasPrefix(line, "::add-mask::") {
			t.Errorf("a token is in the log: %s", line)
		}
	}
}

func TestARefusalIsAReplyAndItsLogStaysText(t *testing.T) {
	w := newWorkflow(t, hub.Files{"build.sh": "echo '::set-output name=state::won'; echo 'a ##[error]b'; exit 1\n"})
	w.with["github-token"], w.env = "", append(w.env, "GITHUB_TOKEN="+w.pull.Repo.ActionsToken(nil))
	j := w.want(w.comment("/gauntlet start\n::warning::goal ##[warning]"), "refused,,0")
	if w.said(hub.ActionsBot, "::set-output") != 1 || !strings.Contains(j.summary, "::set-output") {
		t.Errorf("the reply and the summary should show the build's log:\n%s", j.summary)
	}
	if found := slices.Compact(commands(j.log)); !slices.Equal(found, []string{"add-mask"}) {
		t.Errorf("the log holds the commands %q:\n%s", found, j.log)
	}
}

func TestAnErrorIsARedJobAndOneReply(t *testing.T) {
	w := newWorkflow(t, nil)
	w.env = append(w.env, "GAUNTLET_MAX_DAY_TOKENS=plenty")
	w.wantRed(w.comment("/gauntlet start"), "GAUNTLET_MAX_DAY_TOKENS")
	if n := w.said(hub.ActionsBot, "GAUNTLET_MAX_DAY_TOKENS"); n != 1 {
		t.Errorf("%d replies name the setting", n)
	}
	w.env = append(w.env, "GAUNTLET_MAX_DAY_TOKENS=1000", "GAUNTLET_CACHE_DIR="+os.DevNull)
	w.wantRed(w.comment("/gauntlet start"), os.DevNull)
	if n := w.said(hub.ActionsBot, os.DevNull); n != 1 {
		t.Errorf("%d replies say why the day's tally could not be opened", n)
	}
}

func TestOneEventInTwoJobsIsOneRound(t *testing.T) {
	w := newWorkflow(t, nil)
	w.env = append(w.env, "GAUNTLET_LOCK_LEASE=12s")
	release := w.kitchen.Hold()
	label := w.pull.Label(hub.Writer, "gauntlet")
	first := w.start(label)
	w.awaitBuilder(first)
	w.want(w.start(label), "running,,1")
	release()
	w.want(first, "waiting,continue,1")
}

func TestTheDaysCeilingOutlivesAJob(t *testing.T) {
	w := newWorkflow(t, nil)
	w.env = append(w.env, "GAUNTLET_MAX_DAY_TOKENS=1000")
	now := time.Now().UTC()
	spent := hub.Files{now.Format(time.DateOnly): "1000", now.Add(time.Hour).Format(time.DateOnly): "1000"}
	w.pull.Repo.Git("update-ref", "refs/gauntlet/day", w.pull.Repo.Push(hub.Writer, "tally", "Count tokens", spent))
	if j := w.want(w.comment("/gauntlet start"), "refused,,0"); !strings.Contains(j.summary, "day") {
		t.Errorf("the refusal does not name the ceiling:\n%s", j.summary)
	}
}

func TestNoTextBecomesACommand(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"::", ":", "error", "#", "##", "[", "]", "\n", "\r", " ", "\t", "\u00a0", "\u0085", "\u2028", "\u200b", "\x1b[0m", "%0A", "x"})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(pieces).Draw(t, "text"), "")
		var log strings.Builder
		r := runner{out: &log}
		fmt.Fprintln(r, text)
		r.Errorf("%s", text)
		if found := commands(log.String()); !slices.Equal(found, []string{"error"}) {
			t.Fatalf("%q holds the commands %q", &log, found)
		}
	})
}

func TestInputsAreReadAsTheRunnerSpellsThemToo(t *testing.T) {
	r := runner{getenv: func(name string) string { return map[string]string{"INPUT_APP-ID": " 7\n"}[name] }}
	if got := r.GetInput("app-id"); got != "7" {
		t.Errorf("got %q", got)
	}
}
