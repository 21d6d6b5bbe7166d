package hub

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// A Pull is a pull request.
type Pull struct {
	*Issue
	Branch, Base string

	from          *Repo // where Branch lives
	head, baseSHA string
	previous      string // the head before the last push
	pushed        time.Time
	merged        time.Time
	draft         bool
	reviews       []*Review
}

func (p *Pull) apiURL() string { return fmt.Sprintf("%s/pulls/%d", p.Repo.apiURL(), p.Number) }

func (r *Repo) newPull(from *Repo, in Proposal) *Pull {
	p := &Pull{Issue: r.newIssue(in.Author, in.Title, in.Body), Branch: in.Branch, Base: in.Base, from: from, draft: in.Draft}
	p.pull, p.baseSHA = p, r.resolve("refs/heads/"+in.Base)
	p.moveHead(in.Author, from.resolve("refs/heads/"+in.Branch))
	p.announce("opened", in.Author, nil)
	for _, name := range in.Labels {
		p.label(in.Author, name)
	}
	return p
}

// followBranches brings open pull requests up to date after pusher changed r's branches.
func (r *Repo) followBranches(pusher string) {
	branches := r.Refs("refs/heads/")
	for _, i := range cmp.Or(r.parent, r).issues {
		p := i.pull
		if p == nil || !p.closed.IsZero() {
			continue
		}
		if p.Repo == r {
			p.baseSHA = cmp.Or(branches["refs/heads/"+p.Base], p.baseSHA)
		}
		switch sha := branches["refs/heads/"+p.Branch]; {
		case p.from != r || sha == p.head:
		case sha == "":
			p.setState(pusher, "closed")
		default:
			p.moveHead(pusher, sha)
			p.announce("synchronize", pusher, obj{"before": p.previous, "after": sha})
		}
	}
}

func (p *Pull) moveHead(pusher, sha string) {
	r := p.Repo
	p.previous, p.head, p.pushed = p.head, sha, time.Now()
	r.git("update-ref", fmt.Sprintf("refs/pull/%d/head", p.Number), sha)
	if p.previous != "" && !r.isAncestor(p.previous, sha) {
		p.record(happening{Kind: "head_ref_force_pushed", Actor: pusher})
	}
	p.record(happening{Kind: "committed", Actor: pusher, Commits: r.log(sha, "^"+p.baseSHA, "^"+cmp.Or(p.previous, p.baseSHA))})
	for _, c := range p.commentsOn(true) {
		c.Outdated = c.Outdated || c.Line != 0 && !p.diff(sha).shows(c)
	}
}

func (r *Repo) isAncestor(older, newer string) bool {
	_, err := r.run("", nil, "merge-base", "--is-ancestor", older, newer)
	return err == nil
}

func (p *Pull) diff(head string) *comparison { return p.Repo.compare(p.baseSHA, head) }

// visibleHead is the head as the API shows it, which can lag a push.
func (c *call) visibleHead() string {
	p, f := c.issue.pull, &c.hub.faults
	if p.previous != "" && (f.takes(StaleHead, describe(c.Request)) || time.Since(p.pushed) < lag && f.draws(StaleHead)) {
		return p.previous
	}
	return p.head
}

func (p *Pull) jsonAt(head string) obj {
	end := func(r *Repo, branch, sha string) obj {
		return obj{"label": r.Owner + ":" + branch, "ref": branch, "sha": sha, "repo": r.json(), "user": r.hub.userJSON(r.Owner)}
	}
	d := p.diff(head)
	var additions, deletions int
	for _, f := range d.files {
		additions, deletions = additions+f.count('+'), deletions+f.count('-')
	}
	return p.common().with(obj{
		"url": p.apiURL(), "issue_url": p.Issue.apiURL(), "draft": p.draft,
		"head": end(p.from, p.Branch, head), "base": end(p.Repo, p.Base, p.baseSHA),
		"merged": !p.merged.IsZero(), "merged_at": orNull(p.merged), "merged_by": nil, "merge_commit_sha": nil, "auto_merge": nil,
		"mergeable": nil, "mergeable_state": "unknown", "maintainer_can_modify": false,
		"commits": len(d.commits), "changed_files": len(d.files), "additions": additions, "deletions": deletions,
		"review_comments": len(p.commentsOn(true)),
		"_links":          links(p.URL(), "self html issue comments commits statuses review_comments review_comment"),
	}).withURLs(p.apiURL(), "diff patch commits statuses review_comments review_comment")
}

// payload is the pull request as a webhook shows it, where a deleted author is null.
func (p *Pull) payload() obj {
	o := p.jsonAt(p.head)
	if p.author == ghost {
		o["user"] = nil
	}
	return o
}

func getPull(c *call) reply { return ok(c.issue.pull.jsonAt(c.visibleHead())) }

func updatePull(c *call) reply {
	updateIssue(c)
	return getPull(c)
}

func listPulls(c *call) reply {
	list := slices.DeleteFunc(c.listed(), func(i *Issue) bool {
		p := i.pull
		return p == nil || cmp.Or(c.query("base"), p.Base) != p.Base || c.query("head") != "" && c.query("head") != p.from.Owner+":"+p.Branch
	})
	return ok(each(paged(c, list), func(i *Issue) obj { return i.pull.jsonAt(i.pull.head) }))
}

func createPull(c *call) reply {
	var in struct {
		Title, Body, Head, Base string
		Draft                   bool
	}
	c.decode(&in)
	r := c.repo
	branch := strings.TrimPrefix(in.Head, r.Owner+":")
	head, base := r.resolve("refs/heads/"+branch), r.resolve("refs/heads/"+in.Base)
	switch {
	case head == "" || base == "":
		return invalid("The head or base branch does not exist")
	case r.isAncestor(head, base):
		return invalid("No commits between " + in.Base + " and " + branch)
	case find(r.issues, func(i *Issue) bool { return i.pull != nil && i.closed.IsZero() && i.pull.Branch == branch }) != nil:
		return invalid("A pull request already exists for " + r.Owner + ":" + branch)
	}
	p := r.newPull(r, Proposal{Author: c.token.login, Title: in.Title, Body: in.Body, Branch: branch, Base: in.Base, Draft: in.Draft})
	return created(p.jsonAt(head))
}

func listFiles(c *call) reply {
	files := c.issue.pull.diff(c.visibleHead()).files
	return ok(each(paged(c, files[:min(len(files), 3000)]), func(f *fileDiff) obj {
		o := obj{
			"sha": f.blob, "filename": f.path, "status": f.status,
			"additions": f.count('+'), "deletions": f.count('-'), "changes": f.count('+') + f.count('-'),
		}.withURLs(c.repo.URL(), "blob raw contents")
		if f.patch != "" && len(f.patch) <= 500<<10 {
			o["patch"] = f.patch
		}
		if f.status == "renamed" {
			o["previous_filename"] = f.was
		}
		return o
	}))
}

func listCommits(c *call) reply {
	commits := c.issue.pull.diff(c.visibleHead()).commits
	return ok(each(paged(c, commits[:min(len(commits), 250)]), c.repo.commitJSON))
}
