package anthropic

import (
	"bytes"
	"encoding/base64"
	"strings"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
)

// block opens the block for one part.
func (w *messageWriter) block(part conv.Part) *rawjson.Builder {
	switch part.Kind {
	case conv.TextPart:
		return w.Typed("", "text").Text("text", part.Text)
	case conv.AudioPart:
		return w.Typed("", "text").String("text", "[Audio is left out: this model cannot hear it.]")
	}
	kind := "document"
	mediaType, data, inline := part.DataURL()
	if part.Kind == conv.ImagePart {
		kind, mediaType = "image", imageType(mediaType, data)
	}
	switch {
	case !inline:
		return w.Typed("", kind).Typed("source", "url").Text("url", part.Text).End()
	case mediaType == "application/pdf", kind == "image" && mediaType != "":
		return w.Typed("", kind).Typed("source", "base64").String("media_type", mediaType).Text("data", data).End()
	case strings.HasPrefix(mediaType, "text/"), mediaType == "application/json":
		if text, err := base64.StdEncoding.AppendDecode(nil, data.AppendPlain(nil)); err == nil {
			return w.Typed("", kind).Typed("source", "text").String("media_type", "text/plain").Text("data", rawjson.Quote(text)).End()
		}
	}
	return w.Typed("", "text").String("text", "[An attachment is left out: this model cannot read its format.]")
}

// imageTypes are all that the wire takes, with how their base64 starts.
var imageTypes = []struct{ name, start string }{
	{"image/png", "iVBOR"}, {"image/jpeg", "/9j/"}, {"image/gif", "R0lGOD"}, {"image/webp", "UklGR"},
}

// imageType goes by the data first, since tools mislabel images and the wire then
// refuses every later turn. It is empty for a format that the wire does not take.
func imageType(declared string, data rawjson.Text) (name string) {
	for _, known := range imageTypes {
		if bytes.HasPrefix(data, []byte(known.start)) {
			return known.name
		}
		if known.name == declared {
			name = declared
		}
	}
	return name
}
