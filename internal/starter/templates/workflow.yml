# Comments reach Gauntlet only once this file is on the default branch.
name: Gauntlet

on:
  pull_request:
    types: [labeled, unlabeled, closed]
  issue_comment:
    types: [created, edited]
  pull_request_review_comment:
    types: [created]
  # These two only fill the cache, below. They start no round.
  push:
    paths: [.github/workflows/gauntlet.yml]
  workflow_dispatch:

permissions: {}

# There is no concurrency group: Gauntlet locks the branch itself, and "stop" must not wait behind the round it stops.
jobs:
  gauntlet:
    # Ordinary comments start no runner, and nor do the events that give a fork no token to work with.
    # The one edit that counts is a box ticked in Gauntlet's own comment. Gauntlet checks who may ask.
    if: >-
      (github.event_name == 'issue_comment' || github.event.pull_request.head.repo.full_name == github.repository) && (
      github.event.action == 'closed' ||
      github.event.label.name == 'gauntlet' ||
      github.event.sender.type != 'Bot' && (
      github.event.action == 'created' && contains(github.event.comment.body, '/gauntlet') ||
      github.event.action == 'edited' && contains(github.event.comment.body, '<!-- gauntlet:')))
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    permissions:
      contents: write # lands commits, and keeps the record of the run
      pull-requests: write # posts reviews
      issues: write # reacts to commands, and debates on issues
      checks: write # reports the gauntlet check
    steps:
      # No checkout: Gauntlet fetches the branch, and runs its code only in a sandbox.
      # Toolchains that a step puts on PATH are there too.
[%- range .Steps %]
[%- if .Run %]
      - run: [% yaml .Run %]
[%- else %]
      - uses: [% .Uses %]
        with:
[%- range $name, $value := .With %]
          [% $name %]: [% yaml $value %]
[%- end %]
[%- end %]
[%- end %]
[%- if .Unset %]
      # Fill in the repository that holds your copy of Gauntlet.
[%- end %]
      - uses: [% .Uses %]
        with:
          anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }}
          openai-api-key: ${{ secrets.OPENAI_API_KEY }} # only for agents that use OpenAI's models
          # Commits pushed with the workflow's own token start no CI. To push as a GitHub App of yours:
          # app-id: ${{ vars.GAUNTLET_APP_ID }}
          # private-key: ${{ secrets.GAUNTLET_PRIVATE_KEY }}

  # A comment's job may read the default branch's cache and not write it. Without Gauntlet's binary there,
  # every command, "stop" included, first waits for a build. Run this by hand after updating Gauntlet.
  cache:
    if: github.event_name == 'push' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: [% .Uses %]
