package fence

import (
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func (t *tracer) words(call *syntax.CallExpr, dir string) []string {
	args := make([]string, len(call.Args))
	for i, w := range call.Args {
		args[i] = t.word(w, dir)
	}
	return args
}

// word returns w with its quotes removed and its variables filled in. Most other expansions are
// taken as empty: they may need running, and a hostile one could ask for any amount of memory.
func (t *tracer) word(w *syntax.Word, dir string) string {
	const longest = 4096
	var text strings.Builder
	syntax.Walk(w, func(node syntax.Node) bool {
		if text.Len() >= longest || !t.spend(wordCost+len(dir)) {
			return false
		}
		switch n := node.(type) {
		case *syntax.Word, *syntax.DblQuoted:
			return true
		case *syntax.Lit:
			text.WriteString(unescape.Replace(n.Value))
		case *syntax.SglQuoted:
			text.WriteString(n.Value)
		case *syntax.ParamExp:
			text.WriteString(t.variable(n, dir))
		case *syntax.CmdSubst:
			text.WriteString(t.printed(n, dir))
		}
		return false
	})
	t.spend(text.Len())
	return text.String()[:min(text.Len(), longest)]
}

var unescape = strings.NewReplacer(`\ `, " ", `\"`, `"`, `\$`, "$", `\\`, `\`)

func (t *tracer) variable(p *syntax.ParamExp, dir string) (value string) {
	switch {
	case p.Param == nil:
	case p.Param.Value == "PWD":
		value = mounted(dir)
	case t.caller != "" && (p.Param.Value == "0" || p.Param.Value == "BASH_SOURCE"):
		value = mounted(t.caller)
	default:
		value = t.vars[p.Param.Value]
	}
	switch {
	case p.Exp == nil || p.Exp.Word == nil:
	case value == "": // ${NODE:-node}
		return p.Exp.Word.Lit()
	case p.Exp.Op == syntax.RemSmallSuffix && p.Exp.Word.Lit() == "/*":
		return path.Dir(value)
	}
	return value
}

// printed knows the ways in which a script finds its own folder, such as $(cd "$(dirname "$0")" && pwd).
func (t *tracer) printed(s *syntax.CmdSubst, dir string) (out string) {
	syntax.Walk(s, func(node syntax.Node) bool {
		call, ok := node.(*syntax.CallExpr)
		if !ok || len(call.Args) == 0 {
			return t.spend(wordCost)
		}
		args := t.words(call, dir)
		switch last := args[len(args)-1]; {
		case args[0] == "cd":
			dir = resolve(dir, last)
		case args[0] == "pwd":
			out = mounted(dir)
		case args[0] == "dirname":
			out = path.Dir(last)
		case args[0] == "realpath" || args[0] == "readlink":
			out = mounted(resolve(dir, last))
		case args[0] == "git" && last == "--show-toplevel":
			out = repoMount
		}
		return false
	})
	return out
}
