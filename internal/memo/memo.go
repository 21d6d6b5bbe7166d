// Package memo does a piece of work once, however many ask for it and whenever they do.
package memo

import "sync"

// A Map remembers a result for each key. The zero Map is empty, and safe for concurrent use.
type Map[K comparable, V any] struct{ slots sync.Map }

type slot[V any] struct {
	sync.Mutex
	value V
	done  bool
}

// Do returns the result for key, calling work if there is none. Callers with one key take turns.
// An error is not remembered, since it may be only that caller's cancellation: the next tries again.
func (m *Map[K, V]) Do(key K, work func() (V, error)) (_ V, err error) {
	found, _ := m.slots.LoadOrStore(key, &slot[V]{})
	s := found.(*slot[V])
	s.Lock()
	defer s.Unlock()
	if !s.done {
		s.value, err = work()
		s.done = err == nil
	}
	return s.value, err
}
