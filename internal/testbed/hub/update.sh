#!/bin/sh
# Git's update hook: GitHub's rules for one change to one ref.
# RULES holds lines of "type pattern"; WORKFLOWS is the token's permission.
ref=$1 old=$2 new=$3
none=0000000000000000000000000000000000000000

violation() {
	echo "error: GH013: Repository rule violations found for $ref." >&2
	echo "- $1" >&2
	exit 1
}

# Refuses if $1, a list of workflow files, is not empty.
guard_workflows() {
	[ -n "$1" ] && [ "$WORKFLOWS" != write ] || return 0
	echo "refusing to allow a GitHub App to create or update workflow \`$(echo "$1" | head -n 1)\` without \`workflows\` permission" >&2
	exit 1
}

if [ "$new" != $none ]; then
	guard_workflows "$(git log --format= --name-only --diff-filter=d "$new" --not --branches -- .github/workflows)"
fi

case $ref in refs/heads/*) ;; *) exit 0 ;; esac

change=update known=$old
[ "$old" = $none ] && change=creation known=--branches
[ "$new" = $none ] && change=deletion

while read -r type pattern; do
	# shellcheck disable=SC2254 # the pattern is a glob
	case ${ref#refs/heads/} in $pattern) ;; *) continue ;; esac
	case $type:$change in
	creation:creation) violation "Cannot create ref due to creations being restricted." ;;
	update:update) violation "Cannot update this protected ref." ;;
	deletion:deletion) violation "Cannot delete this branch" ;;
	pull_request:update) violation "Changes must be made through a pull request." ;;
	non_fast_forward:update)
		git merge-base --is-ancestor "$old" "$new" || violation "Cannot force-push to this branch"
		;;
	required_signatures:creation | required_signatures:update)
		for commit in $(git rev-list "$new" --not "$known"); do
			[ -e "signed/$commit" ] || violation "Commits must have verified signatures."
		done
		;;
	stale_workflows:creation)
		guard_workflows "$(git diff --name-only --diff-filter=d HEAD "$new" -- .github/workflows)"
		;;
	esac
done <<EOF
$RULES
EOF
