#!/bin/bash
# Builds the binary at $1 unless it is there. Any Go from 1.21 on will do, because it fetches
# the version that go.mod names. The job's own PATH and Go settings stay as they were.
set -euo pipefail

binary=$1
if [ -x "$binary" ]; then
	exit 0
fi

# The newest Go in the tool cache is the likeliest to need no download.
go=$(compgen -G "${RUNNER_TOOL_CACHE:-}/go/*/*/bin/go" | sort -V | tail -n 1 || true)
if ! go=$(command -v "${go:-go}"); then
	echo "::error::Gauntlet is built with Go, and this runner has none. Add a step with actions/setup-go before it."
	exit 1
fi

echo "Building Gauntlet with $go"
mkdir -p "$(dirname "$binary")"
cd "$GITHUB_ACTION_PATH"
unset GOROOT GOOS GOARCH GOEXPERIMENT
# Another job on this machine may be looking for the binary, and must not find half of it.
GOTOOLCHAIN=auto GOWORK=off GOFLAGS=-mod=readonly CGO_ENABLED=0 "$go" build -buildvcs=false -ldflags='-s -w' -o "$binary.$$" .
mv "$binary.$$" "$binary"
