package hub

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A Proposal describes a pull request to open. Only Files is needed.
type Proposal struct {
	Author       string // Writer
	Title, Body  string
	Branch, Base string // "feature", DefaultBranch
	Files        Files  // one commit's changes to Base; nil if Branch is there already
	Labels       []string
	Fork         bool // Branch lives in Author's fork
	Draft        bool
}

// OpenPull opens a pull request. Its labels follow at once, as "labeled" events.
func (r *Repo) OpenPull(in Proposal) *Pull {
	defer r.hub.lock()()
	in.Author, in.Title = cmp.Or(in.Author, Writer), cmp.Or(in.Title, "Propose a change")
	in.Branch, in.Base = cmp.Or(in.Branch, "feature"), cmp.Or(in.Base, DefaultBranch)
	from := r
	if in.Fork {
		from = r.fork(in.Author)
	}
	if in.Files != nil {
		from.commit(in.Author, in.Branch, r.resolve("refs/heads/"+in.Base), in.Title, in.Files)
	}
	return r.newPull(from, in)
}

// OpenIssue opens an issue.
func (r *Repo) OpenIssue(user, title, body string) *Issue {
	defer r.hub.lock()()
	i := r.newIssue(user, title, body)
	i.announce("opened", user, nil)
	return i
}

// Push adds a commit to branch, which starts from the default branch if it is new, and returns the commit.
func (r *Repo) Push(user, branch, message string, files Files) string {
	defer r.hub.lock()()
	defer r.followBranches(user)
	return r.commit(user, branch, cmp.Or(r.resolve("refs/heads/"+branch), r.resolve(DefaultBranch)), message, files)
}

// Label adds a label.
func (i *Issue) Label(user, name string) Event {
	defer i.Repo.hub.lock()()
	return i.label(user, name)
}

// Unlabel removes a label.
func (i *Issue) Unlabel(user, name string) Event {
	defer i.Repo.hub.lock()()
	return i.unlabel(user, name)
}

// Comment adds to the conversation.
func (i *Issue) Comment(user, body string) Event {
	defer i.Repo.hub.lock()()
	return i.add(&Comment{User: user, Body: body}).announce("created", user, nil)
}

func (i *Issue) mustComment(id int64) *Comment {
	c := i.Repo.comment(id)
	if c == nil {
		check(fmt.Errorf("#%d has no comment %d", i.Number, id))
	}
	return c
}

// Edit rewrites a comment of either kind.
func (i *Issue) Edit(user string, comment int64, body string) Event {
	defer i.Repo.hub.lock()()
	return i.mustComment(comment).edit(user, body)
}

// Delete removes a comment of either kind.
func (i *Issue) Delete(user string, comment int64) Event {
	defer i.Repo.hub.lock()()
	return i.mustComment(comment).remove(user)
}

// Tick ticks the first empty box of a comment on a line that contains text.
func (i *Issue) Tick(user string, comment int64, text string) Event {
	defer i.Repo.hub.lock()()
	c := i.mustComment(comment)
	lines := strings.Split(c.Body, "\n")
	at := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "- [ ] ") && strings.Contains(line, text) })
	if at < 0 {
		check(fmt.Errorf("comment %d has no empty box beside %q", comment, text))
	}
	lines[at] = strings.Replace(lines[at], "- [ ] ", "- [x] ", 1)
	return c.edit(user, strings.Join(lines, "\n"))
}

// Close closes the issue, or the pull request without merging it.
func (i *Issue) Close(user string) Event {
	defer i.Repo.hub.lock()()
	return i.setState(user, "closed")
}

// Reopen undoes Close.
func (i *Issue) Reopen(user string) Event {
	defer i.Repo.hub.lock()()
	return i.setState(user, "open")
}

// DeleteAuthor deletes the account that opened the issue or pull request.
func (i *Issue) DeleteAuthor() {
	defer i.Repo.hub.lock()()
	i.author = ghost
}

// CommentOnLine starts a thread on a line of the diff's new side.
func (p *Pull) CommentOnLine(user, path string, line int, body string) Event {
	defer p.Repo.hub.lock()()
	c, why := p.place(draft{Path: path, Line: line, Body: body}, p.head, false)
	if why != "" {
		check(fmt.Errorf("commenting on %s:%d: %s", path, line, why))
	}
	return p.submitAlone(user, c)
}

// Reply answers a comment on the diff.
func (p *Pull) Reply(user string, comment int64, body string) Event {
	defer p.Repo.hub.lock()()
	return p.submitAlone(user, p.mustComment(comment).reply(body))
}

// Click presses a button, which shows only on a completed, latest check run of the head.
func (p *Pull) Click(user, label string) Event {
	defer p.Repo.hub.lock()()
	for _, k := range p.Repo.checksOn(p.head, false) {
		for _, b := range k.Actions {
			if k.Status == "completed" && (b.Label == label || b.Identifier == label) {
				return p.Repo.announceCheck(k, "requested_action", user, obj{"requested_action": obj{"identifier": b.Identifier}})
			}
		}
	}
	panic(fmt.Errorf("hub: #%d shows no button %q", p.Number, label))
}

// Push adds a commit to the pull request's branch, and returns the commit.
func (p *Pull) Push(user, message string, files Files) string {
	return p.from.Push(user, p.Branch, message, files)
}

// ForcePush replaces the branch with one commit of files on top of the base, and returns the commit.
func (p *Pull) ForcePush(user, message string, files Files) string {
	defer p.Repo.hub.lock()()
	defer p.from.followBranches(user)
	return p.from.commit(user, p.Branch, p.baseSHA, message, files)
}

// DeleteFork deletes the fork that the pull request came from, and leaves it open.
func (p *Pull) DeleteFork() {
	defer p.Repo.hub.lock()()
	p.from.deleted = p.from != p.Repo
}

// Merge merges the pull request with a merge commit.
func (p *Pull) Merge(user string) Event {
	defer p.Repo.hub.lock()()
	r := p.Repo
	tree := r.git("merge-tree", "--write-tree", p.baseSHA, p.head)
	r.git("update-ref", "refs/heads/"+p.Base, r.git("commit-tree", tree, "-p", p.baseSHA, "-p", p.head, "-m", "Merge "+p.Branch))
	p.merged = now()
	defer r.followBranches(user)
	return p.setState(user, "closed")
}
