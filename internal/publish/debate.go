package publish

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"gauntlet/internal/debate"
	"gauntlet/internal/github"
	"gauntlet/internal/report"
	"gauntlet/internal/run"
)

// Greenlight is the label of an idea that has passed.
const Greenlight = "gauntlet:greenlight"

const menuWord = "debate"

// MenuKey is the key of the comment that shows the debate of the idea with this key.
func MenuKey(idea string) string { return menuWord + "/" + idea }

// IsMenu reports whether body is a debate's comment, the only one in which a tick decides anything.
func IsMenu(body string) bool { return strings.HasPrefix(KeyOf(body), menuWord) }

// Debate brings an issue or a pull request up to date with a debate: its comment, its label and its tasks.
func (p *Publisher) Debate(ctx context.Context, rec debate.Record) error {
	ctx = github.While(ctx, rec.Held)
	talk, err := p.Conversation(ctx)
	if err != nil {
		return err
	}
	if err := p.Menu(ctx, talk, rec); err != nil {
		return err
	}
	issue, err := p.Repo.Issue(ctx, p.Number)
	passed := rec.State() == run.Passed
	if err == nil && issue.Has(Greenlight) != passed {
		err = p.Repo.SetLabel(ctx, p.Number, Greenlight, passed)
	}
	// The tasks are posted once, by either door, and never edited: their boxes are people's to tick.
	key := "tasks/" + rec.Idea.Key()
	if err != nil || !passed || talk.FromBot(key) {
		return err
	}
	_, err = p.comment(ctx, key, report.Tasks(&rec.Debate, p.debateLinks(rec)))
	return err
}

// FromBot reports whether we, or the other door, have posted with this key.
func (ps Posts) FromBot(key string) bool {
	return slices.ContainsFunc(ps.All, func(c github.Comment) bool { return c.Author.Bot() && KeyOf(c.Body) == key })
}

// Menu makes our comment on a debate say what the record does or, for a debate of ours, posts it.
func (p *Publisher) Menu(ctx context.Context, talk Posts, rec debate.Record) error {
	if rec.State() == run.Debating {
		return nil
	}
	key, text := MenuKey(rec.Idea.Key()), report.Debate(&rec.Debate, p.debateLinks(rec))
	if c, found := talk.Find(key); found {
		if c.Body == keyed(text, key) {
			return nil
		}
		if err := p.Repo.EditComment(ctx, c.ID, keyed(text, key)); github.Status(err) != http.StatusNotFound {
			return err
		}
	}
	if rec.Door != p.Repo.Login {
		return nil
	}
	_, err := p.comment(ctx, key, text)
	return err
}

func (p *Publisher) debateLinks(rec debate.Record) report.Links {
	return report.Links{Repo: p.Repo.URL(), Record: rec.Commit}
}
