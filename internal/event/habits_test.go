//go:build linux

package event

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"gauntlet/internal/run"
	"gauntlet/internal/testbed/hub"
	"gauntlet/internal/workbench"
)

// These are whole rounds among the habits of GitHub and its users.

// midRound calls do when the lead is about to be briefed: after the head is pinned, and before anything is built.
func (s *scene) midRound(do func()) { s.hub.Before(`GET .*/pulls/\d+/comments`, do) }

func (s *scene) file(path string) string {
	text, _ := s.pull.Repo.File(s.pull.Head(), path)
	return text
}

func throughBothDoors(t *testing.T, files hub.Files, test func(s *scene, door *Handler), change ...func(*hub.Proposal)) {
	t.Parallel()
	t.Run("App", func(t *testing.T) { s := newScene(t, files, change...); test(s, s.app) })
	t.Run("Action", func(t *testing.T) { s := newScene(t, files, change...); test(s, s.action) })
}

func TestWorkFollowsAForcePushAndIsSignedThere(t *testing.T) {
	throughBothDoors(t, project(""), func(s *scene, door *Handler) {
		s.pull.Repo.SetRules(hub.Rule{Type: hub.RequireSignatures, Branches: "feature"})
		var theirs string
		s.midRound(func() {
			theirs = s.pull.ForcePush(hub.Writer, "Add bread too", hub.Files{"soup.md": "Cold soup\n", "bread.md": "Rye\n"})
			s.hub.Inject(hub.StaleHead, "reviews")
		})
		s.waiting(s.deliver(door, s.pull.Label(hub.Writer, Label)), 1)
		commits := s.pull.Commits()
		s.equal("commits", len(commits), 2)
		s.equal("the author's commit", commits[0].SHA, theirs)
		s.equal("signed", commits[1].Signed, true)
		s.equal("soup", s.file("soup.md"), "Cold soup\nSalt\n")
		s.equal("stale heads", s.hub.Struck(hub.StaleHead), 1)
		for _, review := range s.pull.Reviews() {
			s.equal("a review's commit", review.Commit, s.pull.Head())
		}
		s.said("report/", "The branch moved")
	})
}

func TestAStartThatIsCalledOffWhileItOpensPaysForNothing(t *testing.T) {
	s := newScene(t, project(""))
	// The rules are read after the clone, and before there is a record for the event to find.
	s.hub.Before("GET .*/rules/", func() { s.deliver(s.action, s.pull.Unlabel(hub.Writer, Label)) })
	s.equal("state", s.deliver(s.app, s.pull.Label(hub.Writer, Label)).Summary.State, run.Stopped)
	s.said("report/", "Stopped", "nothing was built")
}

func TestWorkThatCannotBeSignedIsHeld(t *testing.T) {
	s := newScene(t, project(""))
	s.pull.Repo.SetRules(hub.Rule{Type: hub.RequireSignatures, Branches: "feature"})
	s.hub.Inject(hub.Unsigned, "commits")
	s.equal("reason", s.say("/gauntlet start").Summary.Reason, run.ReasonLand)
	s.equal("soup", s.file("soup.md"), "Cold soup\n")
	s.said("report/", "only signed commits", "/gauntlet land")
}

func TestARoundOutlivesItsToken(t *testing.T) {
	s := newScene(t, project(""))
	s.pull.Repo.MakePrivate()
	s.midRound(func() {
		// The branch's rules are read again just before the push that lands.
		s.hub.Before("GET .*/rules/", func() {
			s.hub.Before("git-receive-pack", s.hub.ExpireTokens)
			s.hub.Before("POST .*/reviews", s.hub.ExpireTokens)
		})
	})
	s.waiting(s.say("/gauntlet start"), 1)
	s.equal("soup", s.file("soup.md"), "Cold soup\nSalt\n")
	s.equal("reviews", len(s.pull.Reviews()), 2)
	// Calls that meet the expiry side by side may each get a token.
	s.equal("a new token after each expiry", len(s.hub.Calls("access_tokens")) >= 3, true)
}

func TestTheDoorThatLosesARaceForALabelSaysNothing(t *testing.T) {
	s := newScene(t, project(""))
	label := s.pull.Label(hub.Writer, Label)
	req, _ := s.admit(s.app, label)
	var action sync.WaitGroup
	holding, release := make(chan struct{}), make(chan struct{})
	// The App has seen the lock free by the time that it reads the branch's rules.
	s.hub.Before("GET .*/rules/", func() {
		s.midRound(func() { close(holding); <-release })
		action.Go(func() { s.deliver(s.action, label) })
		<-holding
	})
	_, err := s.app.Do(t.Context(), req)
	close(release)
	action.Wait()
	s.equal("told to ask again", errors.As(err, new(*workbench.Busy)), true)
	s.waiting(s.do(s.app, req), 1)
	s.equal("answers", len(s.posts("answer/")), 0)
	s.equal("reports", len(s.posts("report/")), 1)
}

func TestTheActionOffersAForkItsWorkToo(t *testing.T) {
	s := newScene(t, project("forks: true\n"), fromFork)
	head := s.pull.Head()
	s.deliver(s.action, s.pull.Comment(hub.Outsider, "/gauntlet start"))
	s.equal("records after the author asked", len(s.pull.Repo.Refs("refs/gauntlet/")), 0)
	s.waiting(s.deliver(s.action, s.pull.Comment(hub.Writer, "/gauntlet start")), 1)
	s.equal("head", s.pull.Head(), head)
	s.equal("branches", len(s.pull.Repo.Refs("refs/heads/")), 1)
	s.said("report/", ".patch")
}

func TestAMonorepoWithASubmoduleAndABaseThatHasMovedOn(t *testing.T) {
	// The lead and the critics give up if they are shown the base's news or the generated file's text.
	files := project("dir: web\n")
	files[".github/gauntlet.yml"] = strings.Replace(files[".github/gauntlet.yml"], "'true'", "test -f index.html", 1)
	files["web/index.html"], files[".gitattributes"] = "Soup\n", "gen/** linguist-generated\n"
	files["agent.sh"] = strings.Replace(cook, "case $request in", "case $request in\n*NEWS*|*GENERATED*) exit 1 ;;", 1)
	s := newScene(t, files, func(p *hub.Proposal) {
		p.Branch = "Feat/grüße#1"
		for n := range 301 {
			p.Files[fmt.Sprintf("gen/%d.txt", n)] = strings.Repeat("GENERATED\n", 70)
		}
	})
	repo, link := s.pull.Repo, strings.Repeat("1", 40)
	repo.Git("read-tree", s.pull.Head())
	repo.Git("update-index", "--add", "--cacheinfo", "160000,"+link+",stock")
	repo.Git("update-ref", "refs/heads/"+s.pull.Branch, repo.Git("commit-tree", "-p", s.pull.Head(), "-m", "Add a submodule", repo.Git("write-tree")))
	repo.Push(hub.Admin, "main", "Add news", hub.Files{"README.md": "NEWS\n"})

	s.waiting(s.say("/gauntlet start"), 1)
	s.equal("soup", s.file("soup.md"), "Cold soup\nSalt\n")
	s.equal("the submodule", repo.Git("rev-parse", s.pull.Head()+":stock"), link)
	s.equal("notes", len(s.pull.ReviewComments()), 1)
	s.said("report/", "301", "enerated")
}
