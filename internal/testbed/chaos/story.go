package chaos

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"time"

	"gauntlet/internal/publish"
	"gauntlet/internal/testbed/hub"
	"gauntlet/internal/testbed/puppet"
)

// The story: in round 1 the salt lands and the pepper is rejected, with a
// finding on the diff. A writer says continue. In round 2 the pepper lands, and the run is won.
const rounds = 2

var project = hub.Files{
	".github/gauntlet.yml": "setup: echo ready >stove\nbuild: test -s stove\nbrief: {brand: [brand.md]}\nrepairs: 0\n" + puppet.Config,
	"brand.md":             "Food is seasoned, and never too much.\n",
}

// dishName is each pull request's title. It reaches every agent by way of the bar, and so says whose call it is.
var dishName = regexp.MustCompile(`dish-\d+`)

func act(r puppet.Request) puppet.Act {
	piece := func(id, path string) puppet.JSON {
		return puppet.JSON{"id": id, "title": "Add " + id, "paths": []string{path},
			"criteria": []puppet.JSON{{"text": "It has a little " + id + ".", "method": "source"}}}
	}
	changed := puppet.JSON{"outcome": "changed"}
	switch {
	case r.Role == "lead":
		pieces := []puppet.JSON{piece("salt", "soup.md"), piece("pepper", "stew.md")}
		return puppet.Act{Answer: puppet.JSON{"bar": "People ask for more " + dishName.FindString(r.Prompt) + ".", "pieces": pieces[r.Round-1:]}}
	case r.Role == "builder" && r.Piece == "salt":
		return puppet.Act{Shell: "echo A pinch of salt >>soup.md", Answer: changed}
	case r.Role == "builder" && r.Round == 1:
		return puppet.Act{Shell: "echo A jar of pepper >>stew.md", Answer: changed}
	case r.Role == "builder":
		return puppet.Act{Shell: "echo A pinch of pepper >>stew.md", Answer: changed}
	case r.Piece == "pepper" && r.Round == 1:
		return puppet.Act{Answer: r.Verdict("fail", "fail", puppet.JSON{
			"criterion": r.Criteria[0].ID, "priority": "material", "basis": "brand",
			"text": "A jar is too much.", "path": "stew.md", "line": 2, "quote": "A jar of pepper",
		})}
	}
	return puppet.Act{Answer: r.Pass()}
}

// propose opens the story's pull request in repo.
func (s *site) propose(repo *hub.Repo) *hub.Pull {
	s.mu.Lock()
	defer s.mu.Unlock()
	dish := fmt.Sprintf("dish-%d", len(s.pulls)+1)
	s.pulls[dish] = repo.OpenPull(hub.Proposal{Title: dish, Branch: dish, Files: hub.Files{"soup.md": "Leek soup\n", "stew.md": "Bean stew\n"}})
	return s.pulls[dish]
}

// ask plays the writer in one round: who says the word once, and waits for the report. So
// the next continue comes the moment that the report shows, often with the lock still held.
func (s *site) ask(ctx context.Context, pull *hub.Pull, round int) error {
	if round == 1 {
		pull.Label(hub.Writer, "gauntlet")
	} else {
		pull.Comment(hub.Writer, "/gauntlet continue")
	}
	key := fmt.Sprintf("report/run1-r%d", round)
	return await(ctx, fmt.Sprintf("the report of round %d", round), 20*time.Millisecond, func() bool {
		return slices.ContainsFunc(pull.Comments(), func(c hub.Comment) bool { return publish.KeyOf(c.Body) == key })
	})
}

func await(ctx context.Context, what string, every time.Duration, done func() bool) error {
	for !done() {
		select {
		case <-ctx.Done():
			return fmt.Errorf("waiting for %s: %w", what, context.Cause(ctx))
		case <-time.After(every):
		}
	}
	return nil
}
