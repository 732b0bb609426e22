package learn

import (
	"net/http"
	"strconv"
	"strings"

	"patchbay/proxy/internal/conv"
)

// smallestUsefulOutput is the limit below which an answer would be cut off, so that the credit counts as spent.
const smallestUsefulOutput = 2000

// creditHints reads OpenRouter's complaint that the credit does not cover the
// longest answer that the request allows.
func creditHints(failure *conv.Error) []hint {
	_, rest, found := strings.Cut(complaint(failure), "can only afford")
	words := wordsOf(strings.ReplaceAll(rest, ",", ""))
	if failure.Status != http.StatusPaymentRequired || !found || len(words) == 0 {
		return nil
	}
	affordable, err := strconv.Atoi(words[0])
	if err != nil || affordable < smallestUsefulOutput {
		return nil
	}
	// The margin lets the next few requests through, as each one lowers the credit.
	return []hint{{"max_output", strconv.Itoa(affordable * 9 / 10)}}
}
