package run

import (
	"encoding/json"
	"fmt"
	"maps"
)

// Format is the version of run.json that this release writes.
const Format = 1

// Decode reads a stored record.
func Decode(data []byte) (Run, error) {
	var r Run
	if err := json.Unmarshal(data, &r); err != nil {
		return Run{}, fmt.Errorf("reading the run record: %w", err)
	}
	if r.Format != Format {
		return Run{}, fmt.Errorf("the run record has format %d and this release reads format %d: upgrade Gauntlet", r.Format, Format)
	}
	return r, nil
}

// Encode returns the record as it is stored.
func (r *Run) Encode() ([]byte, error) {
	data, err := json.MarshalIndent(r, "", " ")
	if err != nil {
		return nil, fmt.Errorf("writing the run record: %w", err)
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
