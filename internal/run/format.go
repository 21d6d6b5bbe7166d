package run

import (
	"encoding/json"
	"fmt"
	"maps"
)

// The versions of run.json and debate.json that this release writes.
const (
	Format       = 1
	DebateFormat = 1
)

// maxRecord is the most bytes in a stored record. A file much larger could be written and never read back.
const maxRecord = 60 << 20

// Decode reads a stored run.
func Decode(data []byte) (Run, error) {
	return decode(data, "the run record", Format, func(r Run) int { return r.Format })
}

// DecodeDebate reads a stored debate.
func DecodeDebate(data []byte) (Debate, error) {
	return decode(data, "the debate's record", DebateFormat, func(d Debate) int { return d.Format })
}

func decode[T any](data []byte, what string, want int, format func(T) int) (none T, _ error) {
	var record T
	err := json.Unmarshal(data, &record)
	// A later format may give a field another shape, so that is the cause to name.
	if got := format(record); got > want || err == nil && got != want {
		return none, fmt.Errorf("%s has format %d and this release reads format %d: upgrade Gauntlet", what, got, want)
	}
	if err != nil {
		return none, fmt.Errorf("reading %s: %w", what, err)
	}
	return record, nil
}

// Encode returns the run as it is stored.
func (r *Run) Encode() ([]byte, error) { return encode(r, maxRecord) }

// Encode returns the debate as it is stored.
func (d *Debate) Encode() ([]byte, error) { return encode(d, maxRecord) }

func encode(record any, most int) ([]byte, error) {
	data, err := json.MarshalIndent(record, "", " ")
	if err != nil {
		return nil, fmt.Errorf("writing the record: %w", err)
	}
	if len(data) > most {
		return nil, fmt.Errorf("the record would pass %d MB, nearly all of it measurements: stop the run, and list fewer routes or viewports, or lower pieces", most>>20)
	}
	return append(data, '\n'), nil
}

// Clone returns a copy that later changes to r do not reach.
func (r *Run) Clone() Run {
	// Measurements are most of the bytes and are replaced, never edited, so copies share them.
	light := *r
	light.Measured = nil
	var c Run
	data, err := json.Marshal(light)
	if err == nil {
		err = json.Unmarshal(data, &c)
	}
	if err != nil {
		panic(fmt.Sprintf("a run holds only plain values: %v", err))
	}
	c.Measured = maps.Clone(r.Measured)
	return c
}
