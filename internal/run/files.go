package run

// Where things are kept on a record's ref.
const (
	RecordFile   = "run.json"
	ProgressFile = "progress.md"
	DebateFile   = "debate.json"
	DebatePage   = "debate.md"
)

// File is where p is kept on the record's ref.
func (p Picture) File() string { return "pictures/" + string(p) }

// File is where the whole of a review is kept on the record's ref.
func (v Review) File() string { return "critiques/" + v.Key + ".md" }
