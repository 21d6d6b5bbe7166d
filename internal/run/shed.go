package run

import (
	"maps"
	"slices"
)

// roomy is how many checks, faults and screenshots a record may hold, at about 300 bytes each, before a new round sheds some.
const roomy = 20_000

// shed makes room in a large record by forgetting how single pieces of the ended rounds measured.
// Their reviews have been written, and what the branch itself measured stays.
func (r *Run) shed() {
	entries := 0
	for _, m := range r.Measured {
		entries += len(m.Checks) + len(m.Faults) + len(m.Shots)
	}
	if entries <= roomy {
		return
	}
	maps.DeleteFunc(r.Measured, func(key string, _ Measurement) bool {
		return !slices.ContainsFunc(r.Rounds, func(rd Round) bool {
			return key == rd.Head.Key || key == rd.MergeBase.Key || key == rd.Combined.Key || key == rd.Final.Key
		})
	})
}
