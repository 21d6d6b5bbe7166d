package event

import (
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"

	"gauntlet/internal/run"
)

const prefix = "/gauntlet"

// A command is one verb that a person can type.
type command struct {
	verb       run.Verb
	args, help string
	// anywhere is set if it works on issues too.
	anywhere bool
}

var commands = []command{
	{run.Start, "[goal]", "Begin a run and do its first round. The goal defaults to the title and description.", false},
	{run.Continue, "[guidance]", "Do the next round. The lead reads your guidance.", false},
	{run.Stop, "", "End the run, even in the middle of a round.", false},
	{run.Show, "", "Show where the run stands.", false},
	{run.Land, "", "Put accepted work that is waiting on the branch.", false},
	{run.Undo, "[piece]", "Revert one piece, or all that the last round landed.", false},
	{run.Dismiss, "[finding] [why]", "Set a finding aside for good. In a reply to a finding, leave out its id.", false},
	{Prompt, "[claude|codex|pi]", "Write a prompt that runs such a loop in your own agent.", true},
	{Debate, "", "Test the idea described here, before anything is built.", true},
	{Decide, "N choice", "Settle one of the debate's decisions, by letter or in your own words.", true},
	{Help, "", "List these commands.", true},
}

func lookUp(verb run.Verb) (command, bool) {
	i := slices.IndexFunc(commands, func(c command) bool { return c.verb == verb })
	if i < 0 {
		return command{}, false
	}
	return commands[i], true
}

// parseCommand reads the command on the first non-blank line of a comment. Its
// text runs on through the lines below, as far as any quoted e-mail.
func parseCommand(body string) (verb run.Verb, text string, ok bool) {
	rest := strings.TrimLeftFunc(body, invisible)
	if len(rest) < len(prefix) || !strings.EqualFold(rest[:len(prefix)], prefix) {
		return "", "", false
	}
	// Markdown shows a line that is indented by four columns as code.
	lead := body[:len(body)-len(rest)]
	if indent := lead[strings.LastIndexAny(lead, "\r\n")+1:]; strings.Contains(indent, "    ") || strings.Contains(indent, "\t") {
		return "", "", false
	}
	line, below, _ := strings.Cut(newlines.Replace(rest[len(prefix):]), "\n")
	name, line := cutWord(line)
	if name != "" && name != ":" {
		return "", "", false // Some other word, such as /gauntlets.
	}
	word, line := cutWord(line)
	verb = run.Verb(strings.ToLower(strings.TrimRight(word, ".,:;!?")))
	if verb == "" {
		return Help, "", true
	}
	if _, known := lookUp(verb); !known {
		return Unknown, word, true
	}
	return verb, strings.TrimFunc(line+"\n"+ownWords(below), invisible), true
}

var newlines = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func invisible(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' || r == '\u200B' }

func cutWord(s string) (word, rest string) {
	if i := strings.IndexFunc(s, invisible); i >= 0 {
		return s[:i], strings.TrimLeftFunc(s[i:], invisible)
	}
	return s, ""
}

// ownWords leaves out what a comment only quotes, and the signature of an e-mail.
func ownWords(text string) string {
	var own strings.Builder
	for line := range strings.Lines(text) {
		trimmed := strings.TrimSpace(line)
		if trimmed == "--" || strings.HasPrefix(trimmed, "On ") && strings.HasSuffix(trimmed, "wrote:") {
			break
		}
		if !strings.HasPrefix(trimmed, ">") {
			own.WriteString(line)
		}
	}
	return own.String()
}

// What people say for a command, having used other bots.
var synonyms = map[string]run.Verb{
	"run": run.Start, "review": run.Start, "next": run.Continue, "resume": run.Continue, "retry": run.Continue,
	"cancel": run.Stop, "abort": run.Stop, "merge": run.Land, "apply": run.Land, "revert": run.Undo, "ignore": run.Dismiss,
}

// suggest returns the verb that word was most likely meant to be, or Help.
func suggest(word string) run.Verb {
	word = strings.ToLower(word)
	if verb, ok := synonyms[word]; ok {
		return verb
	}
	best, least := Help, 3
	for _, c := range commands {
		if len(word) >= 3 && strings.HasPrefix(string(c.verb), word) {
			return c.verb
		}
		// Two letters swapped are two edits, so of verbs that are equally near, one of the same length wins.
		if d := levenshtein.ComputeDistance(word, string(c.verb)); d < least || d == least && best != Help && len(word) == len(c.verb) {
			best, least = c.verb, d
		}
	}
	return best
}
