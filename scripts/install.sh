#!/bin/bash
# Installs, on Debian or Ubuntu, whatever is missing for one job, and says what that is.
#   lint  Node.js and npm
#   run   also git, bubblewrap, Chromium and fonts
#   test  also curl, a C compiler for the race detector, and PostgreSQL
set -euo pipefail

job=${1:?usage: install.sh lint|run|test}
has() { command -v "$1" >/dev/null; }
as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }
ubuntu() { grep -qs '^ID=ubuntu' /etc/os-release; }

missing=()
has node || missing+=(nodejs)
has npm || missing+=(npm)
chrome=
if [ "$job" != lint ]; then
	has git || missing+=(git)
	has bwrap || missing+=(bubblewrap)
	if ubuntu; then
		# Ubuntu's Chromium is a snap, which cannot start inside a sandbox.
		has google-chrome || chrome=yes
		has curl || missing+=(curl)
	else
		has chromium-headless-shell || missing+=(chromium-headless-shell)
	fi
	compgen -G '/usr/share/fonts/*/liberation*' >/dev/null || missing+=(fonts-liberation)
fi
if [ "$job" = test ]; then
	has curl || missing+=(curl)
	has gcc || missing+=(gcc libc6-dev)
	compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || missing+=(postgresql)
fi

if [ ${#missing[@]} -gt 0 ] || [ -n "$chrome" ]; then
	if ! has apt-get; then
		echo "Install these with your system's package manager, then try again: ${missing[*]}" >&2
		exit 1
	fi
	echo "Installing with apt-get: ${missing[*]}${chrome:+ google-chrome-stable}"
	apt_get() { as_root env DEBIAN_FRONTEND=noninteractive apt-get --quiet=2 --yes --no-install-recommends "$@"; }
	apt_get update
	apt_get install ca-certificates "${missing[@]}"
	if [ -n "$chrome" ]; then
		package=$(mktemp --suffix=.deb)
		trap 'rm -f "$package"' EXIT
		curl --fail --silent --show-error --location --output "$package" \
			"https://dl.google.com/linux/direct/google-chrome-stable_current_$(dpkg --print-architecture).deb"
		chmod a+r "$package"
		apt_get install "$package"
	fi
fi

# Ubuntu lets only programs with an AppArmor profile make user namespaces. This one names bubblewrap alone.
profile=/etc/apparmor.d/gauntlet-bwrap
if [ "$job" != lint ] && grep -qs 1 /proc/sys/kernel/apparmor_restrict_unprivileged_userns &&
	! bwrap --unshare-all --ro-bind / / true 2>/dev/null; then
	echo "Installing $profile, which lets bubblewrap make user namespaces"
	printf 'abi <abi/4.0>,\nprofile gauntlet-bwrap %s flags=(unconfined) {\n  userns,\n}\n' "$(command -v bwrap)" |
		as_root tee "$profile" >/dev/null
	as_root apparmor_parser --replace "$profile"
fi
