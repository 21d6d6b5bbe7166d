#!/bin/bash
# Makes bubblewrap work on a GitHub-hosted runner, changing no more than it must.
# It never fails the job: without a sandbox Gauntlet refuses the round, and its reply names the cure.
set -uo pipefail

works() { bwrap --unshare-all --ro-bind / / true 2>/dev/null; }
install() { sudo -n apt-get install --yes --quiet --no-install-recommends bubblewrap; }

if works; then
	exit 0
fi
# A hosted runner is thrown away after the job. Any other is its owner's to change.
if [ "${RUNNER_ENVIRONMENT:-}" = github-hosted ]; then
	if ! command -v bwrap >/dev/null; then
		echo "Installing bubblewrap"
		install || { sudo -n apt-get update --quiet && install; }
	fi
	if ! works; then
		echo "Lifting AppArmor's restriction on user namespaces, for the rest of this job"
		sudo -n sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
	fi
fi
works || echo "::warning::bubblewrap does not work on this runner, so Gauntlet will refuse to run a round."
