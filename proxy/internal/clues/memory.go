package clues

import (
	"bytes"
	"slices"

	"patchbay/proxy/internal/conv"
)

// IsMemory reports whether a part of a developer message is the memory that Codex gives every thread.
func IsMemory(part conv.Part) bool {
	return !part.IsMedia() && bytes.Contains(part.Text, []byte("MEMORY_SUMMARY BEGINS"))
}

// HasMemory reports whether an item holds that memory.
func HasMemory(item conv.Item) bool {
	return item.Kind == conv.DeveloperItem && slices.ContainsFunc(item.Parts, IsMemory)
}
