package clues

import (
	"bytes"
	"slices"
	"strings"

	"patchbay/proxy/internal/conv"
)

// IsMemory reports whether a part of a developer message is the memory that Codex gives every thread.
func IsMemory(part conv.Part) bool {
	return !part.IsMedia() && bytes.Contains(part.Text, []byte("MEMORY_SUMMARY BEGINS"))
}

// HasMemory reports whether an item holds that memory.
func HasMemory(item *conv.Item) bool {
	return item.Kind == conv.DeveloperItem && slices.ContainsFunc(item.Parts, IsMemory)
}

// AnyHasMemory reports whether a thread has been given that memory.
func AnyHasMemory(items []conv.Item) bool {
	for i := range items {
		if HasMemory(&items[i]) {
			return true
		}
	}
	return false
}

// JustTouchedMemoryNotes reports whether one of the model's latest calls names the notes that Codex merges into its memory.
func JustTouchedMemoryNotes(items []conv.Item) bool {
	// This reaches back over one answer's calls and their results.
	const latest = 32
	return slices.ContainsFunc(items[max(len(items)-latest, 0):], func(item conv.Item) bool {
		arguments := item.Call.Arguments
		namesFolder := bytes.Contains(arguments, []byte("ad_hoc")) && bytes.Contains(arguments, []byte("notes"))
		return item.Kind == conv.CallItem && (namesFolder || strings.Contains(item.Call.Name, "ad_hoc_note"))
	})
}
