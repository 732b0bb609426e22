package clues

import (
	"hash/fnv"
	"html"
	"regexp"
	"slices"
	"strings"
	"sync"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
)

// Opening is a digest of the first words of a message. Codex does not say which thread
// a title or a recap is about, but it quotes that thread's messages.
type Opening uint64

const (
	openingLength = 48
	// mostOpenings is more messages than a title or a recap quotes.
	mostOpenings = 64
)

func openingOf(message string) Opening {
	line, _, _ := strings.Cut(strings.TrimSpace(message), "\n")
	digest := fnv.New64a()
	digest.Write([]byte(strings.TrimSpace(line[:min(len(line), openingLength)])))
	return Opening(digest.Sum64())
}

// Openings returns those of the latest messages of the user and the model, the latest first.
func Openings(items []conv.Item) (openings []Opening) {
	for i := len(items) - 1; i >= 0 && len(openings) < mostOpenings; i-- {
		if items[i].Kind != conv.UserItem && items[i].Kind != conv.AssistantItem {
			continue
		}
		for _, part := range items[i].Parts[:min(len(items[i].Parts), mostOpenings)] {
			if !part.IsMedia() {
				// An escape takes at most six bytes for each of the text's.
				start := part.Text[:min(len(part.Text), 8*openingLength)]
				openings = append(openings, openingOf(start[:rawjson.WholeEscapes(start)].String()))
			}
		}
	}
	return openings
}

// Quotes is what a job's prompt quotes of a thread.
type Quotes struct {
	Openings []Opening
	// IsFirstPrompt is set if that is only what the user has just typed, in the folder that the job names.
	IsFirstPrompt bool
}

var (
	recapSpeaker = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:\n\n|\nConversation:\n)(?:User|Assistant|Pending user request): `)
	})
	titleMessage = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<message role="\w+">([^<]*)`) })
)

// TitleQuotes reads the prompt of a title, which has the user's first message or else the latest messages.
func TitleQuotes(items []conv.Item) (quotes Quotes) {
	instructions, typed, hasFirstPrompt := strings.Cut(lastUserText(items), "\nUser prompt:\n")
	for _, message := range titleMessage().FindAllStringSubmatch(instructions, mostOpenings) {
		quotes.Openings = append(quotes.Openings, openingOf(html.UnescapeString(message[1])))
	}
	if len(quotes.Openings) == 0 && hasFirstPrompt {
		return Quotes{Openings: []Opening{openingOf(typed)}, IsFirstPrompt: true}
	}
	return quotes
}

// RecapQuotes reads the prompt of a recap.
func RecapQuotes(items []conv.Item) (quotes Quotes) {
	for _, message := range recapSpeaker().Split("\n"+lastUserText(items), mostOpenings)[1:] {
		quotes.Openings = append(quotes.Openings, openingOf(message))
	}
	return quotes
}

func lastUserText(items []conv.Item) string {
	texts := slices.Collect(userTexts(items))
	if len(texts) == 0 {
		return ""
	}
	return texts[len(texts)-1].String()
}
