package toolmap

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"

	"patchbay/proxy/internal/conv"
)

const (
	patchStart = "*** Begin Patch"
	patchEnd   = "*** End Patch"
)

func takesPatches(tool *conv.Tool) bool {
	return tool.Name == "apply_patch" || bytes.Contains(tool.Grammar, []byte(patchStart))
}

type markerPatterns struct{ edge, file *regexp.Regexp }

// No line of a patch's content starts with a star, so these cannot match one.
var markers = sync.OnceValue(func() markerPatterns {
	return markerPatterns{
		edge: regexp.MustCompile(`(?i)^\*{2,} *(begin|start|end)[ _](?:of )?patch *(\**)\s*$`),
		file: regexp.MustCompile(`(?i)^\*{2,} *(add|create|new|update|modify|edit|delete|remove|move)[ _](?:file|to) *: *(\S.*?)\r?$`),
	}
})

var fileMarkers = map[string]string{
	"add": "Add File", "create": "Add File", "new": "Add File", "update": "Update File", "modify": "Update File", "edit": "Update File",
	"delete": "Delete File", "remove": "Delete File", "move": "Move to",
}

// mendPatch spells a patch's markers as Codex wants them, and joins patches that
// follow each other. A patch with no end is left alone, since it may have been cut off.
func mendPatch(patch []byte) []byte {
	lines := strings.Split(strings.TrimSpace(string(patch)), "\n")
	last := len(lines) - 1
	// After a new file's lines, models often give the end a plus sign too.
	lines[last] = strings.TrimPrefix(lines[last], "+")
	if edge, _ := edgeOf(lines[last]); edge != patchEnd {
		return patch
	}
	edge, closedWithStars := edgeOf(lines[0])
	if edge != patchStart && !markers().file.MatchString(lines[0]) {
		return patch
	}
	mended := []string{patchStart}
	for i, line := range lines {
		edge, _ := edgeOf(line)
		if edge == patchEnd && !onlyMarkerNext(lines[i+1:]) {
			return patch
		}
		if edge == "" {
			mended = append(mended, mendFileMarker(line, closedWithStars))
		}
	}
	mended = append(mended, patchEnd)
	sameLine := func(a, b string) bool { return strings.TrimSpace(a) == strings.TrimSpace(b) }
	if slices.EqualFunc(mended, strings.Split(strings.TrimSpace(string(patch)), "\n"), sameLine) {
		return patch
	}
	return []byte(strings.Join(mended, "\n"))
}

// onlyMarkerNext reports whether an end can be taken out without joining other text to a file.
func onlyMarkerNext(rest []string) bool { return len(rest) == 0 || strings.HasPrefix(rest[0], "**") }

// edgeOf returns the start or end marker that a line stands for, or "".
func edgeOf(line string) (marker string, closedWithStars bool) {
	if !strings.HasPrefix(line, "**") {
		return "", false
	}
	switch match := markers().edge.FindStringSubmatch(line); {
	case match == nil:
		return "", false
	case strings.EqualFold(match[1], "end"):
		return patchEnd, match[2] != ""
	default:
		return patchStart, match[2] != ""
	}
}

// mendFileMarker takes stars after a path for part of the marker only in a patch whose first marker has them too.
func mendFileMarker(line string, closedWithStars bool) string {
	if !strings.HasPrefix(line, "**") {
		return line
	}
	match := markers().file.FindStringSubmatch(line)
	if match == nil {
		return line
	}
	path := match[2]
	if closedWithStars && strings.HasSuffix(path, "**") {
		path = strings.TrimRight(strings.TrimRight(path, "*"), " ")
	}
	mended := "*** " + fileMarkers[strings.ToLower(match[1])] + ": " + path
	if mended+"\r" == line {
		return line
	}
	return mended
}
