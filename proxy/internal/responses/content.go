package responses

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
)

type part struct {
	Type      rawjson.Text  `json:"type"`
	Text      rawjson.Text  `json:"text"`
	Refusal   rawjson.Text  `json:"refusal"`
	Encrypted rawjson.Text  `json:"encrypted_content"`
	ImageURL  rawjson.Value `json:"image_url"`
	Detail    rawjson.Text  `json:"detail"`
	AudioURL  rawjson.Text  `json:"audio_url"`
	Audio     rawjson.Value `json:"input_audio"`
	FileData  rawjson.Text  `json:"file_data"`
	FileURL   rawjson.Text  `json:"file_url"`
	Filename  rawjson.Text  `json:"filename"`
	// MCP spells media as data and a type.
	Data     rawjson.Text `json:"data"`
	MimeType rawjson.Text `json:"mimeType"`
}

// content is a string, a list of parts, or a tool's structured result.
type content []conv.Part

func (c *content) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '[' {
		var value rawjson.Value
		err := value.UnmarshalJSONFrom(dec)
		if inner := value.Object().Get("content"); inner.Kind() == '[' {
			return rawjson.Decode(inner, c)
		} else if value != nil {
			*c = content{{Text: value.Text()}}
		}
		return err
	}
	return eachEntry(dec, c.readPart)
}

func (c *content) readPart(dec *jsontext.Decoder) error {
	var wire part
	if dec.PeekKind() != '{' {
		err := json.UnmarshalDecode(dec, &wire.Text)
		*c = append(*c, conv.Part{Text: wire.Text})
		return err
	}
	raw, err := rawjson.DecodeSpan(dec, &wire)
	*c = append(*c, wire.convert(raw))
	return err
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
