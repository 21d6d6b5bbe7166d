#!/bin/sh
# Prints the folder of a node that is new enough for pi, for the tests' PATH.
# If the one on PATH is too old, conda-forge's goes into the tests' cache.
# With neither, it prints nothing, and the tests of pi skip.
set -eu

fits() { "$1" -e 'const [a, b] = process.versions.node.split(".").map(Number); process.exit(a * 1000 + b >= 22019 ? 0 : 1)' 2>/dev/null; }

prefix="${XDG_CACHE_HOME:-$HOME/.cache}/gauntlet-testbed/node22"
if fits node; then
	dirname "$(command -v node)"
elif fits "$prefix/bin/node"; then
	echo "$prefix/bin"
elif command -v micromamba >/dev/null; then
	echo "Installing Node.js 22 from conda-forge into $prefix, for the tests of pi" >&2
	rm -rf "$prefix"
	micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge 'nodejs>=22.19,<23' >&2
	echo "$prefix/bin"
else
	echo "The tests of pi will skip: they need Node.js 22.19 or later on PATH, or micromamba to fetch it" >&2
fi
