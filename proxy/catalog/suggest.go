package catalog

import (
	"iter"
	"strings"

	"github.com/agnivade/levenshtein"
)

// nearest returns the candidate that a mistyped name most likely meant, or "".
func nearest(typed string, candidates iter.Seq[string]) string {
	const mostSlips = 3
	best, fewest := "", min(mostSlips, len(typed)/3)+1
	for candidate := range candidates {
		if max(len(typed)-len(candidate), len(candidate)-len(typed)) > mostSlips {
			continue
		}
		if slips := levenshtein.ComputeDistance(strings.ToLower(typed), strings.ToLower(candidate)); slips < fewest {
			best, fewest = candidate, slips
		}
	}
	return best
}
