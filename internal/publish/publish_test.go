package publish

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"time"

	"gauntlet/internal/github"
	"gauntlet/internal/report"
	"gauntlet/internal/run"
	"gauntlet/internal/testbed/hub"
	"gauntlet/internal/workbench"
)

var oneRound = []string{"progress", "report/run1-r1"}

func TestAReportIsPostedOnceAndInOrder(t *testing.T) {
	s := newScene(t, false)
	s.judge("a", run.Rejected, finding("app.css", 32, "red"))
	s.end(nil)
	s.report()
	s.equal("calls", len(s.hub.Calls("/repos/")), 7)
	s.equal("comments", s.keys(), oneRound)
	s.equal("the round's report comes last", s.pull.Comments()[1].ID > s.pull.CheckRuns()[0].ID, true)
	s.equal("checks", s.checks(), []string{"completed/action_required+Continue+Stop"})

	writes := len(s.hub.Calls("^P.*/repos/"))
	s.report()
	s.equal("writes after a second report", len(s.hub.Calls("^P.*/repos/")), writes)
}

func TestAWriteThatFailsIsMadeExactlyOnce(t *testing.T) {
	for _, fault := range []hub.Fault{hub.BadGateway, hub.Outage, hub.Limit403, hub.Limit429, hub.ExpiredToken} {
		t.Run(string(fault), func(t *testing.T) {
			s := newScene(t, false)
			s.judge("a", run.Rejected, finding("app.css", 32, "red"))
			s.end(nil)
			for _, write := range []string{"reviews", "check-runs", "comments"} {
				s.hub.Inject(fault, "POST .*/"+write)
			}
			s.report()
			s.equal("faults", s.hub.Struck(fault), 3)
			s.equal("comments", s.keys(), oneRound)
			s.equal("reviews, notes and checks", []int{len(s.pull.Reviews()), len(s.pull.ReviewComments()), len(s.checks())}, []int{1, 1, 1})
		})
	}
}

func TestACheckIsNotGivenUpWhenEvenANewTokenIsTurnedDown(t *testing.T) {
	s := newScene(t, false)
	s.end(nil)
	for range 2 {
		s.hub.Inject(hub.ExpiredToken, "POST .*/check-runs")
	}
	if s.publisher().Report(t.Context(), s.rec) == nil {
		t.Error("the report counts as made")
	}
	s.report()
	s.equal("faults and checks", []int{s.hub.Struck(hub.ExpiredToken), len(s.checks())}, []int{2, 1})
}

func TestTheProgressCommentIsFoundOrMadeAgain(t *testing.T) {
	s := newScene(t, false)
	copied := keyed("Mine now", progressKey)
	s.pull.Comment(hub.Outsider, copied)
	s.pull.Comment(hub.OtherBot, copied)
	for i := range 205 {
		s.pull.Comment(hub.Writer, fmt.Sprint(i))
	}
	first, second := s.publisher(), s.publisher()
	must(0, first.update(t.Context(), s.rec))
	s.rec.Bar = "Found on page three"
	must(0, second.update(t.Context(), s.rec))
	s.equal("comments", s.keys(), []string{progressKey})
	ours := s.pull.Comments()[207]
	s.contains(ours.Body, s.rec.Bar)

	s.pull.Delete(hub.Admin, ours.ID)
	s.rec.Bar = "Made again"
	must(0, second.update(t.Context(), s.rec))
	s.contains(s.pull.Comments()[207].Body, s.rec.Bar)
	s.equal("the copy", s.pull.Comments()[0].Body, copied)
}

func TestProgressNeitherBlocksNorOutlastsTheReport(t *testing.T) {
	s := newScene(t, false)
	p := s.publisher()
	arrived, release := make(chan struct{}), make(chan struct{})
	s.hub.Before("POST .*/comments", func() {
		close(arrived)
		<-release
	})
	show, stop := p.Follow(t.Context())
	defer stop()
	show(s.snapshot())
	<-arrived
	for i := range 100 {
		s.rec.Bar = fmt.Sprint("Bar number ", i)
		show(s.snapshot())
	}
	close(release)
	s.await("the newest record", func() bool {
		comments := s.pull.Comments()
		return len(comments) == 1 && strings.Contains(comments[0].Body, "Bar number 99")
	})
	s.equal("edits", len(s.hub.Calls("^PATCH .*/comments")) <= 1, true)
	s.equal("checks", s.checks(), []string{"in_progress/"})

	running := s.snapshot()
	s.judge("a", run.Accepted)
	s.end(landing)
	s.rec.State = run.Won
	show(running)
	must(0, p.Report(t.Context(), s.rec))
	show(running)
	s.equal("a record is waiting", p.feed.next != nil, false)
	s.equal("progress", s.pull.Comments()[0].Body, keyed(report.Progress(&s.rec.Run, p.Links(s.rec)), progressKey))
	s.equal("checks", s.checks(), []string{"completed/neutral", "completed/success"})
}

func TestTheCheckFollowsTheRun(t *testing.T) {
	s := newScene(t, false)
	s.judge("a", run.Accepted)
	s.rec.End(time.Now())
	s.rec.Hold(run.Hold{Reason: run.ReasonLand, Why: "Asked to."})
	s.report()
	s.equal("held", s.checks(), []string{"completed/action_required+Land+Stop"})

	before := s.rec.Clone()
	s.begin(run.Continue)
	p := s.publisher()
	must(0, p.update(t.Context(), s.rec))
	s.equal("running", s.checks()[1], "in_progress/")
	s.rec.Withdraw(run.Command{}, nil, &before)
	must(0, p.Report(t.Context(), s.rec))
	s.equal("refused after it opened", s.checks()[1:], []string{"completed/action_required+Land+Stop"})

	s.rec.Halt(run.Command{Verb: run.Stop}, time.Now())
	s.report()
	s.equal("stopped", s.checks()[1:], []string{"completed/cancelled"})
	s.equal("comments", s.keys(), oneRound)
}

func TestTheCheckStaysTrueOnAServerThatCannotListIt(t *testing.T) {
	s := newScene(t, false)
	proxy := httputil.NewSingleHostReverseProxy(must(url.Parse(s.hub.URL)))
	older := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet && strings.HasSuffix(r.URL.Path, "/check-runs") {
			http.NotFound(w, r)
			return
		}
		proxy.ServeHTTP(w, r)
	}))
	defer older.Close()
	app := must(github.NewApp(must(github.ParseHost(older.URL)), hub.AppID, s.hub.PrivateKey()))
	s.repo = must(app.Repo(t.Context(), hub.InstallationID, s.pull.Repo.FullName()))

	p := s.publisher()
	must(0, p.update(t.Context(), s.rec))
	s.rec.Round().Step = run.StepBuild
	must(0, p.update(t.Context(), s.rec))
	s.equal("running", s.checks(), []string{"in_progress/"})
	s.contains(s.pull.CheckRuns()[0].Output.Title, "building")
	s.end(nil)
	must(0, p.Report(t.Context(), s.rec))
	s.equal("ended", s.checks(), []string{"completed/action_required+Continue+Stop"})
}

func TestTheCheckOffersContinueOnceHeldWorkConflicts(t *testing.T) {
	s := newScene(t, false)
	s.judge("a", run.Accepted)
	s.rec.End(time.Now())
	for _, reason := range []run.Reason{run.ReasonLand, run.ReasonConflict} {
		s.rec.Hold(run.Hold{Reason: reason, Why: string(reason)})
		s.report()
	}
	s.equal("checks", s.checks(), []string{"completed/action_required+Land+Continue+Stop"})
}

func TestARunThatIsRefusedAfterItOpenedLeavesNothingRunning(t *testing.T) {
	s := newScene(t, false)
	p := s.publisher()
	must(0, p.update(t.Context(), s.rec))
	running := s.pull.Comments()[0].Body
	s.rec.Withdraw(run.Command{}, nil, nil)
	must(0, p.Report(t.Context(), s.rec))
	s.equal("checks", s.checks(), []string{"completed/action_required"})
	s.equal("progress is unchanged", s.pull.Comments()[0].Body == running, false)
}

func (s *scene) asWorkflow(permissions hub.Permissions) {
	s.repo = must(github.NewRepo(must(github.ParseHost(s.hub.URL)), s.pull.Repo.FullName(), s.pull.Repo.ActionsToken(permissions)))
}

func TestAWorkflowCreatesItsChecksCompleted(t *testing.T) {
	s := newScene(t, false)
	s.asWorkflow(nil)
	s.rec.Round().Door = hub.ActionsBot
	must(0, s.publisher().update(t.Context(), s.rec))
	s.end(nil)
	s.report()
	s.rec.Halt(run.Command{Verb: run.Stop}, time.Now())
	s.report()
	s.equal("checks", s.checks(), []string{"completed/action_required", "completed/cancelled"})
}

func TestMissingPermissionsForChecksAndThreadsHoldNoReportUp(t *testing.T) {
	s := newScene(t, false)
	s.asWorkflow(hub.Permissions{"pull_requests": "write"})
	s.rec.Round().Door = hub.ActionsBot
	s.judge("a", run.Rejected, finding("app.css", 32, "red"))
	s.end(nil)
	s.rec.Findings[0].State = run.Fixed
	s.report()
	s.equal("comments", s.keys(), oneRound)
	s.equal("checks", len(s.checks()), 0)
}

func TestTheOtherDoorsRoundIsNotOursToReport(t *testing.T) {
	s := newScene(t, false)
	s.judge("a", run.Rejected, finding("app.css", 32, "red"))
	s.end(nil)
	s.asWorkflow(nil)
	s.report()
	s.equal("writes", s.hub.Calls("^P.*/repos/"), []hub.Call{})
}

func TestATokenOfAnotherAccountIsNamed(t *testing.T) {
	s := newScene(t, false)
	s.repo = must(github.NewRepo(must(github.ParseHost(s.hub.URL)), s.pull.Repo.FullName(), s.hub.Token()))
	s.contains(fmt.Sprint(s.publisher().Say(t.Context(), 0, "key", "Hello")), hub.Bot, "GITHUB_TOKEN")
}

func TestAnAppsTokenFindsItsOwnPosts(t *testing.T) {
	s := newScene(t, false)
	s.repo = must(github.NewRepo(must(github.ParseHost(s.hub.URL)), s.pull.Repo.FullName(), s.hub.Token()))
	must(0, s.repo.Identify(t.Context()))
	for range 2 {
		must(0, s.publisher().Say(t.Context(), 0, "key", "Hello"))
	}
	s.equal("comments", s.keys(), []string{"key"})
}

func TestWhoeverHasLostTheLockPostsNothingMore(t *testing.T) {
	s := newScene(t, false)
	running := s.snapshot()
	s.judge("a", run.Accepted)
	s.judge("b", run.Accepted)
	s.end(landing)

	// It is frozen while its first review is on the way.
	late := s.snapshot()
	late.Held = func() error {
		if len(s.pull.Reviews()) > 0 {
			return workbench.ErrLost
		}
		return nil
	}
	s.equal("lost", errors.Is(s.publisher().Report(t.Context(), late), workbench.ErrLost), true)
	s.equal("reviews", len(s.pull.Reviews()), 1)

	s.report()
	calls, asked := len(s.hub.Calls("")), make(chan struct{})
	running.Held = func() error { close(asked); return workbench.ErrLost }
	show, stop := s.publisher().Follow(t.Context())
	show(running)
	<-asked
	stop()
	s.equal("calls to show stale progress", len(s.hub.Calls(""))-calls, 0)
}
