# yaml-language-server: $schema=../gauntlet.schema.json
setup: go mod download
build: go build ./...
gates:
  vet: go vet ./...
  format: test -z "$(gofmt -l .)"
  # The other packages' tests start sandboxes, which cannot be done from inside one.
  tests: go test ./internal/config ./internal/fence ./internal/git ./internal/report ./internal/run ./internal/workbench
brief:
  standards: [CONTRIBUTING.md]
  bans: [.github/brief/bans.md]
  non_goals: [.github/brief/non-goals.md]
protect: [internal/agent/prompts]
