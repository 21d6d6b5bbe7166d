package report

import "gauntlet/internal/run"

// Refusal is the reply to a command that was refused.
func Refusal(refusal *run.Refusal, l Links) string {
	b := newBody(&run.Run{}, l)
	b.add(join(" ", "🚫", b.text(refusal.Why), b.text(refusal.Cure)), b.log(refusal.Log), b.fence("yaml", refusal.Config))
	if refusal.Try == "" {
		return b.finish("")
	}
	return b.finish("", "Try "+Code(b.Command(refusal.Try))+".")
}

// Reply is a reply of one plain sentence.
func Reply(sentence string) string { return Text(shorten(Clean(sentence), maxFence)) }
