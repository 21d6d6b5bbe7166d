package meter

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// A Day tallies the tokens spent since midnight UTC by everything that shares a ceiling.
type Day interface {
	Today() (int64, error)
	Add(tokens int64) error
}

// A DayFile is a [Day] kept in the file of that path. Any number of processes may share it.
type DayFile string

type tally struct {
	Date   string `json:"date"`
	Tokens int64  `json:"tokens"`
}

// Today returns the tokens spent since midnight UTC.
func (f DayFile) Today() (int64, error) {
	t, err := f.read()
	return t.Tokens, err
}

// Add counts tokens as spent today.
func (f DayFile) Add(tokens int64) error {
	if err := f.add(tokens); err != nil {
		return fmt.Errorf("counting the day's tokens: %w", err)
	}
	return nil
}

func (f DayFile) add(tokens int64) error {
	path := string(f)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	t, err := f.read()
	if err != nil {
		return err
	}
	t.Tokens += tokens
	// Renaming means that readers need no lock, and that a crash leaves the old tally whole.
	next, err := os.Create(path + ".next")
	if err != nil {
		return err
	}
	if err := errors.Join(json.NewEncoder(next).Encode(t), next.Sync(), next.Close()); err != nil {
		return err
	}
	return os.Rename(next.Name(), path)
}

func (f DayFile) read() (tally, error) {
	today := tally{Date: time.Now().UTC().Format(time.DateOnly)}
	text, err := os.ReadFile(string(f))
	if errors.Is(err, fs.ErrNotExist) {
		return today, nil
	}
	var saved tally
	if err == nil {
		err = json.Unmarshal(text, &saved)
	}
	if err != nil {
		return today, fmt.Errorf("reading the day's tokens from %s (delete it to count from zero): %w", f, err)
	}
	if saved.Date == today.Date {
		return saved, nil
	}
	return today, nil
}
