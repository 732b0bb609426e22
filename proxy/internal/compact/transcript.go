package compact

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
)

// transcript writes a history as labelled text and images. Unlike calls and their results, that can be divided anywhere.
func transcript(history []conv.Item) (entries []conv.Part) {
	// The leading instructions are no part of the work, and Codex sends them again after a compaction.
	for len(history) > 1 && history[0].Kind == conv.DeveloperItem {
		history = history[1:]
	}
	for _, item := range history {
		heading, text := "[Note]", conv.Lines(item.Parts)
		switch item.Kind {
		case conv.ReasoningItem, conv.ControlItem:
			continue
		case conv.UserItem:
			heading = "[User]"
		case conv.AssistantItem:
			heading = "[Assistant]"
		case conv.CallItem:
			heading, text = "[Call "+item.Call.ID+" of "+item.Call.Name+"]", []rawjson.Text{rawjson.Quote(item.Call.Arguments)}
		case conv.ResultItem:
			heading = "[Result of call " + item.Call.ID + "]"
		}
		entries = append(entries, conv.Part{Text: append(rawjson.Quote(heading+"\n"), slices.Concat(text...)...)})
		for _, part := range item.Parts {
			if part.IsMedia() {
				entries = append(entries, part)
			}
		}
	}
	return entries
}

// taskOf returns the user's first and latest messages, within a number of tokens.
func taskOf(history []conv.Item, tokens int) (task []conv.Part) {
	var messages []conv.Part
	for _, item := range history {
		if text := slices.Concat(conv.Lines(item.Parts)...); item.Kind == conv.UserItem && len(text) > 0 && !isContext(text) {
			messages = append(messages, conv.Part{Text: text})
		}
	}
	const latest = 3
	if len(messages) > 1+latest {
		messages = slices.Delete(messages, 1, len(messages)-latest)
	}
	for _, message := range messages {
		start, _ := takePiece([]conv.Part{message}, tokens/len(messages))
		task = append(task, start...)
	}
	return task
}

// isContext finds what Codex itself sends in the user's name.
func isContext(text rawjson.Text) bool {
	return bytes.HasPrefix(text, []byte("<environment_context>")) || bytes.HasPrefix(text, []byte("# AGENTS.md instructions"))
}

func tokensOf(parts []conv.Part) int { return (&conv.Item{Parts: parts}).Tokens() }

// takePiece returns the first entries that fit a number of tokens, and the rest. It divides only an entry that is too long by itself.
func takePiece(entries []conv.Part, tokens int) (piece, rest []conv.Part) {
	used := 0
	for i := range entries {
		used += tokensOf(entries[i : i+1])
		switch {
		case used <= tokens:
		case i > 0:
			return entries[:i], entries[i:]
		case entries[0].IsMedia():
			return entries[:1], entries[1:]
		default:
			parts := divideAll(entries[0].Text.AppendPlain(nil), tokens*conv.BytesPerToken)
			if len(parts) < 2 {
				return entries[:1], entries[1:]
			}
			return parts[:1], slices.Concat(parts[1:], entries[1:])
		}
	}
	return entries, nil
}

// divideAll cuts up the whole of a text at once, so that its end is not copied again for each piece.
func divideAll(text []byte, limit int) (parts []conv.Part) {
	for len(text) > 0 {
		var start []byte
		start, text = divide(text, limit)
		parts = append(parts, conv.Part{Text: rawjson.Quote(start)})
	}
	return parts
}

// divide cuts text within a number of bytes, at a line end or a space if there is one nearby, so that no fact is split.
func divide(text []byte, limit int) (start, end []byte) {
	at := max(limit, utf8.UTFMax)
	if len(text) <= at {
		return text, nil
	}
	for _, separator := range []byte("\n ") {
		if found := bytes.LastIndexByte(text[:at], separator); found > at/2 {
			return text[:found+1], text[found+1:]
		}
	}
	// Bytes that are not UTF-8 may have no start of a character near them.
	for earliest := at - (utf8.UTFMax - 1); at > earliest && !utf8.RuneStart(text[at]); {
		at--
	}
	return text[:at], text[at:]
}
