package journal

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"patchbay/proxy/internal/conv"
)

// Text is compared by its letters and digits alone, because gateways quote a
// prompt with their own escapes and spacing.
const (
	// shortestQuote is how many bytes of those an error must share with a prompt.
	// Fewer would match ordinary phrases such as "is not supported".
	shortestQuote = 16
	// shortestMessage is the same for a user's message that is quoted whole.
	shortestMessage = 8
)

const leftOut = "[prompt text]"

// letters returns the letters and digits of a text, and the offset of each of their bytes.
func letters(text []byte, withOffsets bool) (kept []byte, offsets []int) {
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRune(text[i:])
		switch {
		case r == '\\' && i+1 < len(text) && strings.IndexByte("nrt", text[i+1]) >= 0:
			size = 2
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			kept = append(kept, text[i:i+size]...)
			for j := 0; withOffsets && j < size; j++ {
				offsets = append(offsets, i+j)
			}
		}
		i += size
	}
	return kept, offsets
}

// quoteFinder marks the parts of one error message that come from a prompt.
type quoteFinder struct {
	letters []byte
	windows map[[shortestQuote]byte][]int // where each run of that length starts in letters
	quoted  []bool                        // for each byte of letters
}

func (f *quoteFinder) mark(start, length int) {
	for i := range length {
		f.quoted[start+i] = true
	}
}

func (f *quoteFinder) compare(promptText []byte, isUsersMessage bool) {
	prompt, _ := letters(promptText, false)
	if isUsersMessage && len(prompt) >= shortestMessage && len(prompt) < shortestQuote && bytes.Contains(f.letters, prompt) {
		f.mark(bytes.Index(f.letters, prompt), len(prompt))
	}
	for i := 0; i+shortestQuote <= len(prompt); i++ {
		window := [shortestQuote]byte(prompt[i:])
		if starts, found := f.windows[window]; found {
			for _, start := range starts {
				f.mark(start, shortestQuote)
			}
			delete(f.windows, window) // A prompt that repeats itself must not mark the same run again and again.
		}
	}
}

// quotesIn returns the stretches of an error message that repeat the request's text.
func quotesIn(message string, request *conv.Request) (quotes []string) {
	kept, offsets := letters([]byte(message), true)
	f := quoteFinder{letters: kept, windows: map[[shortestQuote]byte][]int{}, quoted: make([]bool, len(kept))}
	for i := 0; i+shortestQuote <= len(kept); i++ {
		window := [shortestQuote]byte(kept[i:])
		f.windows[window] = append(f.windows[window], i)
	}
	f.compare(request.Instructions.AppendPlain(nil), false)
	for _, item := range request.Items {
		f.compare(item.Call.Arguments, false)
		for _, part := range item.Parts {
			if !part.IsMedia() {
				f.compare(part.Text.AppendPlain(nil), item.Kind == conv.UserItem)
			}
		}
	}
	for start := 0; start < len(kept); start++ {
		if f.quoted[start] {
			length := slices.Index(append(f.quoted[start:], false), false)
			quotes = append(quotes, wholeCharacters(message, offsets[start], offsets[start+length-1]+1))
			start += length
		}
	}
	return quotes
}

// wholeCharacters widens a stretch that begins or ends inside a character.
func wholeCharacters(text string, start, end int) string {
	for start > 0 && !utf8.RuneStart(text[start]) {
		start--
	}
	for end < len(text) && !utf8.RuneStart(text[end]) {
		end++
	}
	return text[start:end]
}

// WithoutQuotes returns a gateway's message without the text that it quotes from
// the request, so that the message may be stored.
func WithoutQuotes(message string, request *conv.Request) string {
	j := Journal{Request: request}
	j.findQuotes(message)
	return j.withoutQuotes(message)
}

// findQuotes learns what a gateway's error quotes of the request.
func (j *Journal) findQuotes(message string) {
	if j.Request != nil && message != j.lastSearched {
		j.lastSearched, j.quotes = message, append(j.quotes, quotesIn(message, j.Request)...)
	}
}

// withoutQuotes keeps prompts out of the record, which is logged and stored.
func (j *Journal) withoutQuotes(text string) string {
	for _, quote := range j.quotes {
		text = strings.ReplaceAll(text, quote, leftOut)
	}
	return text
}
