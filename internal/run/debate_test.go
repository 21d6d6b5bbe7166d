package run

import "testing"

func TestATasksChecksReadAsSentences(t *testing.T) {
	task := Task{Checks: []string{"It lists every ingredient", "It prints.", "Does it fit?", "It is quick"}}
	if got, want := task.Check(), "It lists every ingredient. It prints. Does it fit? It is quick"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
