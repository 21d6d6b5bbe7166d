package publish

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"gauntlet/internal/git"
	"gauntlet/internal/github"
	"gauntlet/internal/run"
	"gauntlet/internal/testbed/hub"
	"gauntlet/internal/workbench"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// numbered is a file of 60 lines that read "line 1" and so on, but for the changed ones.
func numbered(changed map[int]string) string {
	var file strings.Builder
	for n := 1; n <= 60; n++ {
		text, ok := changed[n]
		if !ok {
			text = fmt.Sprint("line ", n)
		}
		file.WriteString(text + "\n")
	}
	return file.String()
}

// A scene is a pull request that changes lines 32 and 50 of app.css, with its first round running.
type scene struct {
	*testing.T
	hub  *hub.Hub
	pull *hub.Pull
	repo *github.Repo
	rec  workbench.Record
}

func newScene(t *testing.T, fork bool) *scene {
	t.Helper()
	t.Parallel()
	s := &scene{T: t, hub: hub.New(t)}
	repo := s.hub.NewRepo("kitchen/recipes", hub.Files{"app.css": numbered(nil), "other.css": numbered(nil)})
	base := repo.Git("rev-parse", "main")
	s.pull = repo.OpenPull(hub.Proposal{Fork: fork, Files: hub.Files{"app.css": numbered(map[int]string{32: "red", 50: "blue"})}})
	app := must(github.NewApp(must(github.ParseHost(s.hub.URL)), hub.AppID, s.hub.PrivateKey()))
	s.repo = must(app.Repo(t.Context(), hub.InstallationID, repo.FullName()))
	s.rec = workbench.Record{Commit: base, Repo: &git.Repo{Dir: repo.Dir}}
	s.rec.Subject = run.Subject{PR: s.pull.Number, Branch: "feature", Base: "main", Fork: fork}
	s.begin(run.Start)
	return s
}

func (s *scene) begin(verb run.Verb) {
	s.rec.Begin(run.Command{Verb: verb, By: hub.Writer, Door: s.repo.Login}, s.rec.Subject, 3, time.Now())
	rd := s.rec.Round()
	rd.Head.Commit, rd.MergeBase.Commit = s.pull.Head(), s.pull.Repo.Git("merge-base", "main", s.pull.Head())
}

// judge adds a piece, with a critic's verdict on work that is on no branch.
func (s *scene) judge(id string, state run.PieceState, findings ...run.Finding) {
	rd := s.rec.Round()
	v := run.Verdict{By: run.Critic, Findings: findings}
	v.Derive(run.Pass)
	attempt := run.Attempt{Start: rd.Head, Work: run.Rev{Commit: strings.Repeat("1", 40)}, Verdicts: []run.Verdict{v}}
	rd.Pieces = append(rd.Pieces, run.Piece{ID: id, Title: "Piece " + id, Paths: []string{"*.css"}, State: state, Attempts: []run.Attempt{attempt}})
}

func finding(path string, line int, quote string) run.Finding {
	return run.Finding{
		ID: run.FindingID("c1", path, quote), Priority: run.Material, Basis: run.BasisCriterion,
		Text: "Mend " + quote + ".", Path: path, Line: line, Quote: quote, Hunk: "+" + quote,
	}
}

// end ends the round, landing files if there are any.
func (s *scene) end(files hub.Files) {
	if files != nil {
		s.pull.Push(hub.Bot, "Land", files)
	}
	s.rec.End(time.Now())
	s.rec.Land(run.Rev{Commit: s.pull.Head()}, nil)
}

func (s *scene) publisher() *Publisher {
	return &Publisher{Repo: s.repo, Number: s.pull.Number, Live: s.repo.IsApp(), Log: slog.New(slog.NewTextHandler(s.Output(), nil))}
}

func (s *scene) snapshot() workbench.Record {
	return workbench.Record{Run: s.rec.Clone(), Commit: s.rec.Commit, Repo: s.rec.Repo}
}

// report reports as a new process would, knowing nothing of what was posted.
func (s *scene) report() {
	s.Helper()
	if err := s.publisher().Report(s.Context(), s.rec); err != nil {
		s.Fatal(err)
	}
}

func (s *scene) equal(what string, got, want any) {
	s.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		s.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func (s *scene) contains(text string, parts ...string) {
	s.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			s.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// keys lists the keys of our comments.
func (s *scene) keys() (keys []string) {
	for _, c := range s.pull.Comments() {
		if c.User == s.repo.Login {
			keys = append(keys, KeyOf(c.Body))
		}
	}
	return keys
}

// checks lists each check run's conclusion and buttons.
func (s *scene) checks() (all []string) {
	for _, c := range s.pull.CheckRuns() {
		text := c.Status + "/" + c.Conclusion
		for _, b := range c.Actions {
			text += "+" + b.Label
		}
		all = append(all, text)
	}
	return all
}

func (s *scene) await(what string, done func() bool) {
	s.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatalf("never saw %s", what)
		}
	}
}
