package fence

import (
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// shell traces a command line. One that does not parse would not run either.
func (t *tracer) shell(command, dir string) {
	const most = 10_000 // A script that calls itself one folder further down never repeats.
	here := visit{command, dir, t.background}
	if t.seen[here] || len(t.seen) > most {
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
	var args []string
	for _, w := range call.Args {
		args = append(args, t.word(w, dir))
	}
	switch last := args[len(args)-1]; {
	case last == "-" && args[0] == "cd":
		return resolve(dir, t.vars["OLDPWD"])
	case args[0] == "cd" || args[0] == "pushd":
		t.vars["OLDPWD"] = path.Join(repoMount, dir)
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

// word returns w with its quotes removed and its variables filled in. Any other expansion is
// taken as empty: it may need running, and a hostile one could ask for any amount of memory.
func (t *tracer) word(w *syntax.Word, dir string) string {
	const longest = 4096
	t.vars["PWD"] = path.Join(repoMount, dir)
	var text strings.Builder
	syntax.Walk(w, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Word, *syntax.DblQuoted:
			return true
		case *syntax.Lit:
			text.WriteString(unescape.Replace(n.Value))
		case *syntax.SglQuoted:
			text.WriteString(n.Value)
		case *syntax.ParamExp:
			if n.Param != nil && t.vars[n.Param.Value] != "" && text.Len() < longest {
				text.WriteString(t.vars[n.Param.Value])
			} else if n.Exp != nil && n.Exp.Word != nil && text.Len() < longest { // ${NODE:-node}
				text.WriteString(n.Exp.Word.Lit())
			}
		}
		return false
	})
	return text.String()[:min(text.Len(), longest)]
}

var unescape = strings.NewReplacer(`\ `, " ", `\"`, `"`, `\$`, "$", `\\`, `\`)
