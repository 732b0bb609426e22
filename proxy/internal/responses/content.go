package responses

import (
	"bytes"
	"cmp"
	"slices"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
)

type part struct {
	Type      rawjson.Text
	Text      rawjson.Text
	Refusal   rawjson.Text
	Encrypted rawjson.Text
	ImageURL  rawjson.Value
	Detail    rawjson.Text
	AudioURL  rawjson.Text
	Audio     rawjson.Value
	FileData  rawjson.Text
	FileURL   rawjson.Text
	Filename  rawjson.Text
	// MCP spells media as data and a type.
	Data     rawjson.Text
	MimeType rawjson.Text
}

func (p *part) read(in *rawjson.Reader) {
	for name := range in.Members() {
		switch string(name) {
		case "type":
			p.Type = in.Text()
		case "text":
			p.Text = in.Text()
		case "refusal":
			p.Refusal = in.Text()
		case "encrypted_content":
			p.Encrypted = in.Text()
		case "image_url":
			p.ImageURL = in.Value()
		case "detail":
			p.Detail = in.Text()
		case "audio_url":
			p.AudioURL = in.Text()
		case "input_audio":
			p.Audio = in.Value()
		case "file_data":
			p.FileData = in.Text()
		case "file_url":
			p.FileURL = in.Text()
		case "filename":
			p.Filename = in.Text()
		case "data":
			p.Data = in.Text()
		case "mimeType":
			p.MimeType = in.Text()
		default:
			in.Value()
		}
	}
}

// readContent takes a string, a list of parts, or a tool's structured result.
func readContent(in *rawjson.Reader) (parts []conv.Part) {
	if in.Kind() == '[' {
		for i := range in.Elements() {
			limitEntries(in, i+1)
			parts = append(parts, readPart(in))
		}
		return parts
	}
	value := in.Value()
	if inner := value.Object().Get("content"); inner.Kind() == '[' {
		in.Fail(rawjson.Read(inner, func(in *rawjson.Reader) { parts = readContent(in) }))
	} else if value != nil {
		parts = []conv.Part{{Text: value.Text()}}
	}
	return parts
}

func readPart(in *rawjson.Reader) conv.Part {
	if in.Kind() != '{' {
		return conv.Part{Text: in.Text()}
	}
	var wire part
	return wire.convert(in.Span(wire.read))
}

func (p *part) convert(raw rawjson.Value) conv.Part {
	switch {
	case p.Text != nil:
		return conv.Part{Text: p.Text}
	case p.Refusal != nil:
		return conv.Part{Text: p.Refusal}
	case p.Encrypted != nil && isCiphertext(p.Encrypted):
		return conv.Say("[Encrypted content from another provider is unavailable.]")
	case p.Encrypted != nil:
		return conv.Part{Text: p.Encrypted}
	case p.ImageURL.Kind() == '{':
		return conv.Part{Kind: conv.ImagePart, Text: p.ImageURL.Object().Get("url").Text()}
	case p.ImageURL != nil:
		return conv.Part{Kind: conv.ImagePart, Text: p.ImageURL.Text(), Detail: p.Detail.String()}
	case string(p.Type) == "image" && p.Data != nil:
		return conv.Part{Kind: conv.ImagePart, Text: dataURL(p.MimeType.String(), p.Data)}
	case p.Audio.Kind() == '{':
		audio := p.Audio.Object()
		return conv.Part{Kind: conv.AudioPart, Text: dataURL("audio/"+audio.Get("format").Text().String(), audio.Get("data").Text())}
	case p.AudioURL != nil:
		return conv.Part{Kind: conv.AudioPart, Text: p.AudioURL}
	case p.FileData != nil:
		return conv.Part{Kind: conv.FilePart, Text: dataURL("application/pdf", p.FileData), Detail: p.Filename.String()}
	case p.FileURL != nil:
		return conv.Part{Kind: conv.FilePart, Text: p.FileURL, Detail: p.Filename.String()}
	}
	return conv.Say("[" + cmp.Or(p.Type.String(), "unknown") + " content] " + string(readable(raw)))
}

// dataURL makes base64 a data URL, unless it is one.
func dataURL(mediaType string, data rawjson.Text) rawjson.Text {
	if bytes.HasPrefix(data, []byte("data:")) {
		return data
	}
	return slices.Concat(rawjson.Quote("data:"+mediaType+";base64,"), data)
}

// isCiphertext tells real encrypted content, one long base64 token, from the
// plain text that Codex puts in the same field.
func isCiphertext(text rawjson.Text) bool {
	if len(text) < 64 && !bytes.HasPrefix(text, []byte("gAAAA")) {
		return false
	}
	return !slices.ContainsFunc(text, func(c byte) bool {
		letter := 'a' <= c|0x20 && c|0x20 <= 'z'
		return !letter && (c < '0' || c > '9') && bytes.IndexByte([]byte("+/=_-"), c) < 0
	})
}

// readable lists the text and numbers in a value of unknown shape, a line each,
// without ids or encrypted content.
func readable(value rawjson.Value) []byte {
	var lines [][]byte
	rawjson.Walk(value, func(name string, leaf rawjson.Value) {
		plumbing := slices.Contains([]string{"type", "id", "call_id", "status", "encrypted_content"}, name)
		if text := leaf.Text(); !plumbing && len(text) > 0 && !isCiphertext(text) && !bytes.HasPrefix(text, []byte("data:")) {
			lines = append(lines, text.AppendPlain([]byte(name+": ")))
		}
	})
	return bytes.Join(lines, []byte("\n"))
}
