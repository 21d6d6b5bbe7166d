# Plays every role. A builder adds a pinch of salt, and the whole passes once there are two.
request=$(tr -d ' \n')
assess() { echo "$request" | grep -o '"id":"[cf][-0-9a-f]*"' | sort -u | sed 's/.*/{&, "status": "pass", "evidence": "Tasted."}/' | paste -sd,; }
pass() { echo '{"verdict": "pass", "criteria": ['"$(assess)"']}'; }

case $request in
*'"role":"lead"'*)
	echo '{"bar": "Tasty soup.", "pieces": [{"id": "salt", "title": "Salt", "paths": ["soup.md"], "criteria": [{"text": "It is salted.", "method": "source"}]}]}'
	;;
*'"role":"builder"'*)
	# In a shell of its own, which a test can find by that argument.
	sh -c 'while [ -e "$0" ]; do sleep 0.1; done' "$1/hold"
	echo Salt >>soup.md
	echo '{"outcome": "changed"}'
	;;
*'"piece":"salt"'*) pass ;;
*)
	if [ "$(grep -c Salt soup.md)" -ge 2 ]; then
		pass
	else
		echo '{"verdict": "fail", "gap": "Bland.", "findings": [{"criterion": "c1", "priority": "material", "basis": "criterion", "text": "It is bland.", "path": "soup.md", "line": 1, "quote": "Leek soup"}]}'
	fi
	;;
esac
