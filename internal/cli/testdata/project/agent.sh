# A scripted agent. The critic rejects all work if the file "strict" exists, and the builder never ends if "slow" does.
request=$(cat)
case $request in
'{"role":"lead"'*)
	echo '{"bar": "The greeting is warm.", "pieces": [{"id": "greeting", "title": "Greeting", "paths": ["greeting.txt"],
		"criteria": [{"text": "The greeting is a warm sentence", "method": "source"}]}]}'
	;;
'{"role":"builder"'*)
	[ ! -f slow ] || sleep 600
	echo 'Hello there.' >greeting.txt
	echo '{"outcome": "changed"}'
	;;
*)
	if [ -f strict ]; then
		printf '%s\n' '{"verdict": "fail", "gap": "It is cold.\u001b[2J ##[error]",
			"criteria": [{"id": "c1", "status": "fail", "evidence": "It says little."}],
			"findings": [{"criterion": "c1", "priority": "blocking", "basis": "brand", "text": "It is cold.\u001b[2J ##[error]",
				"path": "greeting.txt", "line": 1, "quote": "Hello there."}]}'
	else
		echo '{"verdict": "pass", "criteria": [{"id": "c1", "status": "pass", "evidence": "It says hello."}], "findings": []}'
	fi
	;;
esac
