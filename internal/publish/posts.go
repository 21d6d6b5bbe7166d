package publish

import (
	"context"
	"fmt"
	"iter"
	"strings"
	"time"

	"gauntlet/internal/github"
	"gauntlet/internal/run"
	"gauntlet/internal/wait"
)

// Posts are the comments or the reviews of a pull request at one moment, oldest first.
type Posts struct {
	All   []github.Comment
	login string
}

// Conversation reads the conversation.
func (p *Publisher) Conversation(ctx context.Context) (Posts, error) {
	all, err := p.Repo.Comments(ctx, p.Number)
	return Posts{all, p.Repo.Login}, err
}

// Notes reads the comments on the diff.
func (p *Publisher) Notes(ctx context.Context) (Posts, error) {
	all, err := p.Repo.DiffComments(ctx, p.Number)
	return Posts{all, p.Repo.Login}, err
}

func (p *Publisher) reviews(ctx context.Context) (Posts, error) {
	all, err := p.Repo.Reviews(ctx, p.Number)
	return Posts{all, p.Repo.Login}, err
}

// Ours yields our own posts, with their keys.
func (ps Posts) Ours() iter.Seq2[string, github.Comment] {
	return func(yield func(string, github.Comment) bool) {
		for _, c := range ps.All {
			if c.Author.Login == ps.login && !yield(KeyOf(c.Body), c) {
				return
			}
		}
	}
}

// Find returns our post with this key.
func (ps Posts) Find(key string) (github.Comment, bool) {
	for k, c := range ps.Ours() {
		if k == key {
			return c, true
		}
	}
	return github.Comment{}, false
}

// Has reports whether we have posted with this key.
func (ps Posts) Has(key string) bool {
	_, found := ps.Find(key)
	return found
}

// Findings maps each thread that a finding of ours begins to that finding's ID.
func (ps Posts) Findings() map[int64]string {
	ids := map[int64]string{}
	for key, c := range ps.Ours() {
		if id, ok := strings.CutPrefix(key, findingPrefix); ok {
			ids[c.ID] = id
		}
	}
	return ids
}

// Reports yields the comments that end a round, with the round of each. These are
// any bot's, because the other door's count too and a workflow cannot know the App's name.
func (ps Posts) Reports() iter.Seq2[run.Mark, github.Comment] {
	return func(yield func(run.Mark, github.Comment) bool) {
		for _, c := range ps.All {
			if m, ok := parseMark(KeyOf(c.Body), reportPrefix); ok && c.Author.Bot() && !yield(m, c) {
				return
			}
		}
	}
}

// Say posts body under key, unless that has been done: in the conversation or,
// if thread is not 0, in that thread on the diff.
func (p *Publisher) Say(ctx context.Context, thread int64, key, body string) error {
	list := p.Conversation
	if thread != 0 {
		list = p.Notes
	}
	if said, err := has(ctx, list, key)(); said || err != nil {
		return err
	}
	if thread == 0 {
		_, err := p.comment(ctx, key, body)
		return err
	}
	return once(ctx, func() error { return p.Repo.Reply(ctx, p.Number, thread, keyed(body, key)) }, has(ctx, list, key))
}

// comment adds a comment that the conversation was seen not to have.
func (p *Publisher) comment(ctx context.Context, key, body string) (c github.Comment, err error) {
	err = once(ctx, func() (err error) {
		c, err = p.Repo.Comment(ctx, p.Number, keyed(body, key))
		return err
	}, func() (found bool, err error) {
		talk, err := p.Conversation(ctx)
		c, found = talk.Find(key)
		return found, err
	})
	if err == nil && c.Author.Login != p.Repo.Login {
		err = fmt.Errorf("the token posts as %s and not as %s, so Gauntlet cannot find its own comments: "+
			"give it the workflow's GITHUB_TOKEN, or an App's id and key", c.Author.Login, p.Repo.Login)
	}
	return c, err
}

func has(ctx context.Context, list func(context.Context) (Posts, error), key string) func() (bool, error) {
	return func() (bool, error) {
		posts, err := list(ctx)
		return posts.Has(key), err
	}
}

const (
	maxTries = 5
	// settle is how long a write that failed is given to show up all the same.
	settle = 500 * time.Millisecond
)

// once makes a write. If that fails in a way that leaves its fate open, it is made again only if it is not there.
func once(ctx context.Context, write func() error, there func() (bool, error)) error {
	for try := 1; ; try++ {
		err := write()
		if !github.Unsure(err) {
			return err
		}
		if err := wait.For(ctx, time.Duration(try)*settle); err != nil {
			return err
		}
		if made, err := there(); made || err != nil {
			return err
		}
		if try == maxTries {
			return err
		}
	}
}
