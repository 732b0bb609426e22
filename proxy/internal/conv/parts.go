package conv

import (
	"bytes"
	"slices"

	"patchbay/proxy/internal/rawjson"
)

// Say returns a text part.
func Say(plain string) Part { return Part{Text: rawjson.Quote(plain)} }

// UserSays returns a user item made by Patchbay.
func UserSays(parts ...Part) Item { return Item{Kind: UserItem, Parts: parts} }

// IsMedia reports whether the part is anything but text.
func (p Part) IsMedia() bool { return p.Kind != TextPart }

// DataURL splits a base64 data URL.
func (p Part) DataURL() (mediaType string, data rawjson.Text, ok bool) {
	rest, isData := bytes.CutPrefix(p.Text, []byte("data:"))
	if !isData {
		return "", nil, false
	}
	header, data, ok := bytes.Cut(rest, []byte(";base64,"))
	header, _, _ = bytes.Cut(header, []byte(";"))
	return rawjson.Text(header).String(), data, ok
}

// HasMedia reports whether any part is not text.
func HasMedia(parts []Part) bool { return slices.ContainsFunc(parts, Part.IsMedia) }

// Lines returns the pieces of one string that has each text part on its own line.
func Lines(parts []Part) []rawjson.Text { return joined(parts, rawjson.Text(`\n`)) }

// Paragraphs is Lines with an empty line between parts.
func Paragraphs(parts []Part) []rawjson.Text { return joined(parts, rawjson.Text(`\n\n`)) }

func joined(parts []Part, separator rawjson.Text) []rawjson.Text {
	pieces := make([]rawjson.Text, 0, 2*len(parts))
	for _, part := range parts {
		if part.IsMedia() || len(part.Text) == 0 {
			continue
		}
		if len(pieces) > 0 {
			pieces = append(pieces, separator)
		}
		pieces = append(pieces, part.Text)
	}
	return pieces
}

// ReplaceImages returns items in which replace has had its say on every image.
// Items are copied before they change, since a request serves several attempts.
func ReplaceImages(items []Item, replace func(Part) Part) []Item {
	copied := false
	for i := range items {
		partsCopied := false
		for j, part := range items[i].Parts {
			if part.Kind != ImagePart {
				continue
			}
			part = replace(part)
			if part.Kind == ImagePart && bytes.Equal(part.Text, items[i].Parts[j].Text) {
				continue
			}
			if !copied {
				items, copied = slices.Clone(items), true
			}
			if !partsCopied {
				items[i].Parts, items[i].Raw, partsCopied = slices.Clone(items[i].Parts), nil, true
			}
			items[i].Parts[j] = part
		}
	}
	return items
}

// Images returns every image in items, oldest first.
func Images(items []Item) []Part {
	var images []Part
	ReplaceImages(items, func(image Part) Part {
		images = append(images, image)
		return image
	})
	return images
}

// Said returns the text of the assistant's messages among items.
func Said(items []Item) rawjson.Text {
	var parts []Part
	for _, item := range items {
		if item.Kind == AssistantItem {
			parts = append(parts, item.Parts...)
		}
	}
	return slices.Concat(Paragraphs(parts)...)
}
