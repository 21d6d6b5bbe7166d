package memo

import (
	"context"
	"errors"
	"sync"
	"testing"
)

func TestWorkIsDoneOnceButAFailureIsTriedAgain(t *testing.T) {
	var m Map[string, int]
	if _, err := m.Do("key", func() (int, error) { return 0, context.Canceled }); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	var callers sync.WaitGroup
	calls := 0
	for range 20 {
		callers.Go(func() {
			if got, err := m.Do("key", func() (int, error) { calls++; return calls, nil }); got != 1 || err != nil {
				t.Errorf("got %d, %v", got, err)
			}
		})
	}
	callers.Wait()
	if got, _ := m.Do("other", func() (int, error) { return 7, nil }); got != 7 {
		t.Errorf("another key gave %d", got)
	}
}
