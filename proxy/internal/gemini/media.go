package gemini

import (
	"mime"
	"path/filepath"
	"slices"
	"strings"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
)

// writePart fills the open part with text or media.
func writePart(b *rawjson.Builder, part conv.Part) *rawjson.Builder {
	mediaType, data, inline := part.DataURL()
	switch {
	case !part.IsMedia():
		return b.Text("text", part.Text)
	case !inline:
		return b.Object("fileData").String("mimeType", typeAtURL(part)).Text("fileUri", part.Text).End()
	case strings.HasPrefix(mediaType, "text/"), mediaType == "application/json":
		mediaType = "text/plain"
	case !isReadable(mediaType):
		// The wire would refuse this request and every later one of the thread.
		return b.String("text", "[An attachment is left out: this model cannot read its format.]")
	}
	return b.Object("inlineData").String("mimeType", mediaType).Text("data", data).End()
}

func isReadable(mediaType string) bool {
	return strings.HasPrefix(mediaType, "audio/") || strings.HasPrefix(mediaType, "video/") ||
		slices.Contains([]string{"image/png", "image/jpeg", "image/webp", "image/heic", "image/heif", "application/pdf"}, mediaType)
}

// fitsInResult reports whether a result may hold the media itself.
func fitsInResult(part conv.Part) bool {
	mediaType, _, _ := part.DataURL()
	return slices.Contains([]string{"image/png", "image/jpeg", "image/webp", "application/pdf", "text/plain"}, mediaType)
}

// typeAtURL guesses the type of remote media, which Vertex AI wants stated.
func typeAtURL(part conv.Part) string {
	address, _, _ := strings.Cut(part.Text.String(), "?")
	switch guess := mime.TypeByExtension(filepath.Ext(address)); {
	case isReadable(guess):
		return guess
	case part.Kind == conv.ImagePart:
		return "image/jpeg"
	}
	return "application/pdf"
}
