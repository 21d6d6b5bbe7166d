package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gauntlet/internal/publish"
	"gauntlet/internal/testbed/hub"
	"gauntlet/internal/testbed/sample"
	"gauntlet/internal/testbed/stage"
)

// playDebate files the next idea for the sample, and takes it through a debate to its tasks.
func playDebate(ctx context.Context, s *stage.Stage, repo *hub.Repo, n *narrator) error {
	idea := repo.OpenIssue(hub.Writer, sample.IdeaTitle, sample.Idea)
	await := func(words string) (said hub.Comment, err error) {
		var refusal error
		err = s.Await(ctx, fmt.Sprintf("a comment that says %q", words), func() bool {
			return slices.ContainsFunc(idea.Comments(), func(c hub.Comment) bool {
				if said = c; strings.HasPrefix(publish.KeyOf(c.Body), "answer/") {
					refusal = fmt.Errorf("the debate was refused: %s", c.Body)
				}
				return refusal != nil || strings.Contains(c.Body, words)
			})
		})
		if refusal != nil {
			return said, refusal
		}
		return said, err
	}
	note := func(text string) { n.event(text, quiet.Render("·"), text) }

	n.act("Before building the next thing, the writer files “%s” and comments %s.\n", sample.IdeaTitle, typed.Render("/gauntlet debate"))
	idea.Comment(hub.Writer, "/gauntlet debate")
	menu, err := await("2 decisions to make")
	if err != nil {
		return err
	}
	note("Three agents argue for two rounds, and leave a scorecard and two decisions.")
	idea.Tick(hub.Writer, menu.ID, "**1a**")
	if _, err := await("1 decision to make"); err != nil {
		return err
	}
	if labels := idea.Labels(); len(labels) > 0 {
		return fmt.Errorf("the idea has the labels %v with a decision still open", labels)
	}
	note("The writer ticks a box for the first, and answers the second in their own words.")
	idea.Comment(hub.Writer, "/gauntlet decide 2 Watch three readers first; five is too many to find this week.")
	if _, err := await("Greenlight: 4 tasks"); err != nil {
		return err
	}
	if !slices.Contains(idea.Labels(), publish.Greenlight) {
		return fmt.Errorf("the idea passed without the label %s", publish.Greenlight)
	}
	n.event("passed", strong.Render("■"), strong.Render("Passed.")+" It is labelled "+publish.Greenlight+", with four tasks. No round starts.")
	return nil
}
