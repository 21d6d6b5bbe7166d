package fence

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// shell traces a command line. One that does not parse would not run either.
func (t *tracer) shell(command, dir string) {
	here := visit{command, dir, t.caller, t.background}
	if len(command) > longestCommand || strings.Count(command, "(")+strings.Count(command, "[") > mostBrackets || !t.spend(len(command)+len(dir)) || t.seen[here] {
		return
	}
	t.seen[here] = true
	if file, err := syntax.NewParser().Parse(strings.NewReader(command), ""); err == nil {
		t.walk(dir, file.Stmts)
	}
}

// walk traces statements that share a shell, and so a working folder.
func (t *tracer) walk(dir string, stmts []*syntax.Stmt) {
	step := func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Subshell:
			t.walk(dir, n.Stmts)
			return false
		case *syntax.CmdSubst:
			t.walk(dir, n.Stmts)
			return false
		case *syntax.Assign:
			if n.Name != nil && n.Value != nil {
				t.vars[n.Name.Value] = t.word(n.Value, dir)
			}
		case *syntax.WordIter:
			if len(n.Items) > 0 {
				t.vars[n.Name.Value] = t.word(n.Items[0], dir)
			}
		case *syntax.Stmt:
			if n.Background {
				was := t.background
				n.Background, t.background = false, true
				t.walk(dir, []*syntax.Stmt{n})
				t.background = was
				return false
			}
			dir = t.statement(n, dir)
		}
		return true
	}
	for _, stmt := range stmts {
		syntax.Walk(stmt, step)
	}
}

// statement traces a simple command, and returns the working folder after it.
func (t *tracer) statement(stmt *syntax.Stmt, dir string) string {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 {
		return dir
	}
	args := t.words(call, dir)
	switch last := args[len(args)-1]; {
	case last == "-" && args[0] == "cd":
		return resolve(dir, t.vars["OLDPWD"])
	case args[0] == "cd" || args[0] == "pushd":
		t.vars["OLDPWD"] = mounted(dir)
		return resolve(dir, last)
	}
	for _, r := range stmt.Redirs {
		if r.Op == syntax.RdrIn && len(args) == 1 { // sh < check.sh
			args = append(args, t.word(r.Word, dir))
		}
	}
	t.command(args, dir)
	return dir
}
