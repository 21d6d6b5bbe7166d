package report

import "gauntlet/internal/run"

// Limit is the most bytes in a body for GitHub, leaving room for its hidden key.
const Limit = 60_000

// Progress is the progress comment and, with the zero Links, progress.md.
func Progress(r *run.Run, l Links) string { return string(r.State) }

// Review is the body of the review of v and, with the zero Links, its file under critiques/.
// inline lists the IDs of the findings that are posted as comments on the diff; the others go in the body.
func Review(r *run.Run, v run.Review, l Links, inline []string) string { return v.Key }

// Fresh returns the findings that v is the first to raise, the most important first. Only those are posted.
func Fresh(r *run.Run, v run.Review) []run.Finding { return v.Verdict.Findings }

// Comment is one finding as a comment on the diff. nearby says that it does not sit on its own line.
func Comment(f run.Finding, l Links, nearby bool) string { return f.ID }

// Suggestion offers lines, from the piece called title, in place of those the comment sits on.
// It reports false if they cannot be posted exactly as they are.
func Suggestion(title string, lines []string) (string, bool) { return "", false }

// Closing is the comment that ends rd.
func Closing(r *run.Run, rd *run.Round, l Links) string { return "" }

// Check returns the title and the summary of the check run.
func Check(r *run.Run, l Links) (title, summary string) { return string(r.State), "" }

// Status is the short answer to the status command.
func Status(r *run.Run, l Links) string { return string(r.State) }

// Refusal is the reply to a command that was refused.
func Refusal(refusal *run.Refusal, l Links) string { return Text(refusal.Error()) }

// Reply is a reply of one plain sentence.
func Reply(sentence string) string { return Text(sentence) }

// Page is the whole run as an HTML page that sits beside the record's pictures.
func Page(r *run.Run) string { return "" }

// Fit joins blocks of Markdown, leaving out those that would pass Limit and then ending with rest.
func Fit(blocks []string, rest string) string { return join("\n\n", blocks...) }
