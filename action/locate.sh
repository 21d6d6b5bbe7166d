#!/bin/bash
# Names the binary after the sources it is built from, so that a stale one is never run.
# It lives in the tool cache, which a self-hosted runner keeps between jobs.
set -euo pipefail

if [ "$(uname -s)" != Linux ]; then
	echo "::error::Gauntlet needs a Linux runner for its sandbox. Use runs-on: ubuntu-24.04."
	exit 1
fi

cd "$GITHUB_ACTION_PATH"
sources=$(find go.mod go.sum ./*.go action app internal -name node_modules -prune -o -type f -print0 |
	LC_ALL=C sort -z | xargs -0 sha256sum | sha256sum)
key="gauntlet-$(uname -m)-${sources:0:32}"

echo "key=$key" >>"$GITHUB_OUTPUT"
echo "path=${RUNNER_TOOL_CACHE:-$RUNNER_TEMP}/gauntlet/$key/gauntlet" >>"$GITHUB_OUTPUT"
