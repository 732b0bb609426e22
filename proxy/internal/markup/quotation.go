package markup

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
)

// mostWords bounds how many words of a call are looked for in the history, and mostCompared how many calls.
const (
	mostWords    = 32
	mostCompared = 64
)

// copiedFrom reports whether any of the calls stands in something that the model
// was given to read: a file, a page, or a person's message. It goes by words, as
// the source may have line numbers or be escaped as JSON or HTML.
func copiedFrom(history []conv.Item, calls []call) bool {
	var sources []byte
	for _, item := range history {
		if item.Kind == conv.AssistantItem || item.Kind == conv.ReasoningItem {
			continue
		}
		// A call's arguments count too, as they may have written a file that holds markup.
		text := slices.Concat(conv.Lines(item.Parts)...).String() + string(item.Call.Arguments)
		if conv.Mentions(text, signs...) {
			sources = append(append(sources, text...), '\n')
		}
	}
	if len(sources) == 0 {
		return false
	}
	return len(calls) > mostCompared || slices.ContainsFunc(calls, func(c call) bool { return c.standsIn(sources) })
}

func (c call) standsIn(sources []byte) bool {
	name := c.name[strings.LastIndexAny(c.name, ".:/")+1:]
	if !bytes.Contains(sources, []byte(name)) {
		return false
	}
	found, sought := 0, 0
	rawjson.Walk(c.arguments, func(_ string, leaf rawjson.Value) {
		for word := range strings.FieldsFuncSeq(leaf.Text().String(), isSeparator) {
			if sought == mostWords {
				return
			}
			sought++
			if bytes.Contains(sources, []byte(word)) {
				found++
			}
		}
	})
	// A model may misquote a word or two.
	return 4*found >= 3*sought
}

// isSeparator leaves only ASCII words, since a source may hold other letters as escapes.
func isSeparator(r rune) bool {
	return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r)
}

// justReadUnseen reports whether the model has just been given something whose text is not in the
// history, such as a picture or the pages of a gateway's own search, and has not been asked again since.
func justReadUnseen(history []conv.Item) bool {
	for _, item := range slices.Backward(history) {
		switch {
		case item.Kind == conv.CallItem, item.State.Kind == conv.NudgeState:
			return false
		case item.Kind == conv.OtherItem, conv.HasMedia(item.Parts):
			return true
		}
	}
	return false
}

// introducesQuotation reports whether the words before some markup present it as something to be read.
func introducesQuotation(leadIn []byte) bool {
	leadIn = bytes.ToLower(bytes.TrimSpace(leadIn))
	sentence := leadIns().lastSentence.Find(leadIn[bytes.LastIndexByte(leadIn, '\n')+1:])
	return leadIns().quotes.Match(sentence) || leadIns().presents.Match(sentence) && !leadIns().acts.Match(sentence)
}

type leadInPatterns struct{ lastSentence, quotes, presents, acts *regexp.Regexp }

var leadIns = sync.OnceValue(func() leadInPatterns {
	return leadInPatterns{
		lastSentence: regexp.MustCompile(`(?:[^.!?。！？]|[.!?]\S)*[.!?。！？]?$`),
		quotes:       regexp.MustCompile(`\b(?:quot(?:e|es|ed|ing)|verbatim|for example|for instance|an example|looks? like|show you|do not run|don't run)\b|原文|引用如下|例如|比如|举例|不要[运执]行`),
		presents: regexp.MustCompile(`\b(?:here(?:'s|’s| is| are| it is)|follows|following|below|contains|says|reads)\b|\b(?:is|are|was|has):\W*$|` +
			`\b(?:contain(?:ed)?|contents?|said|shows?|holds|includes?|example|ends with|found|returned|decoded?s?|output|text|file|page)\b.*:\W*$|` +
			`如下|以下|写着|写道|(?:内容|包含|显示|示例).*[:：]$|[是为][:：]$`),
		acts: regexp.MustCompile(`\b(?:let me|let's|i'll|i’ll|i will|i need to|going to)\b|^\s*(?:now |next, )?(?:check|read|runn|creat|writ|updat|open|search|look)ing\b|让我|我[来先将会再需]`),
	}
})
