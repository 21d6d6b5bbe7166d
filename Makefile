VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)
BUILD = CGO_ENABLED=0 go build -ldflags '-s -w -X main.version=$(VERSION)'
TOOL = go tool -modfile=scripts/tools/$(1).mod $(1)
# Tests lint the workflows that init writes, and run pi, which needs a newer Node.js than most systems have.
TEST_PATH = $$(scripts/node22.sh | sed 's/$$/:/')$$PATH:$$(dirname "$$(go tool -modfile=scripts/tools/actionlint.mod -n actionlint)")

.PHONY: help build test lint demo bench chaos golden dist

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "make %-8s %s\n", $$1, $$2 }' Makefile

build: ## Write bin/gauntlet
	$(BUILD) -o bin/gauntlet .

test: lint ## Install what is missing, lint, and run every test
	@scripts/install.sh test
	PATH="$(TEST_PATH)" go test -race -timeout 40m ./...

lint: node_modules ## Check the Go, the page scripts and the workflows
	$(call TOOL,golangci-lint) run ./...
	go vet ./...
	GOOS=darwin CGO_ENABLED=0 go build -o /dev/null .
	npm run --silent check
	$(call TOOL,actionlint) -shellcheck= -pyflakes=

node_modules: package-lock.json
	@scripts/install.sh lint
	npm ci --ignore-scripts --no-audit --no-fund
	@touch $@

demo: build ## Play a whole run on the sample app, with no account or key
	@scripts/install.sh run
	go run ./internal/testbed/demo

bench: node_modules ## Measure speed, memory and prompt bytes beside other tools
	@scripts/install.sh test
	for bench in bench/*/; do go run ./$$bench || exit; done

chaos: build ## Kill and freeze the App at random, 200 times
	@scripts/install.sh test
	go run ./internal/testbed/chaos/trials

golden: ## Rewrite the expected Markdown and the config's schema
	go test ./internal/report ./internal/config -update

dist: ## Write release archives and their checksums to dist/
	scripts/dist.sh '$(VERSION)'
