package conv

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"strings"
)

const (
	longestID       = 40
	longestNativeID = 64
)

// SafeName replaces all but letters, digits, _ and -.
func SafeName(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, name)
}

// Digest returns n hex digits that depend on text alone.
func Digest(text string, n int) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])[:n]
}

// callIDs counts the uses of each id in one request.
type callIDs map[string]int

// claim takes id if it is unused and of a fitting length.
func (ids callIDs) claim(id string, longest int) bool {
	if id == "" || len(id) > longest || ids[id] > 0 {
		return false
	}
	ids[id]++
	return true
}

// fit returns id if a gateway with this style takes it, or else the same stand-in on every turn.
func (ids callIDs) fit(id, style string) string {
	fits := style == "short" || SafeName(id) == id
	if style == "alnum9" {
		fits = fits && len(id) == 9 && !strings.ContainsAny(id, "_-")
	}
	if fits && ids.claim(id, longestID) {
		return id
	}
	for {
		ids[id]++
		digest := Digest(id+"#"+strconv.Itoa(ids[id]), 24)
		standIn := "call_" + digest
		if style == "alnum9" {
			standIn = digest[:9]
		}
		if ids.claim(standIn, longestID) {
			return standIn
		}
	}
}
