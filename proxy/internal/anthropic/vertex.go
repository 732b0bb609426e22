package anthropic

import (
	"net/url"
	"regexp"
	"sync"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
)

// Vertex AI serves the same wire, but with the model in the URL and the API's version in the body.

var releaseDate = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`-(20\d{6})$`) })

func path(p *conv.Prompt) string {
	if !p.Profile.VertexPaths {
		return "/messages"
	}
	// Vertex AI writes @ before the date where Anthropic writes a dash.
	return "/publishers/anthropic/models/" + url.PathEscape(releaseDate().ReplaceAllString(p.Model, "@$1")) + ":streamRawPredict"
}

func beginBody(p *conv.Prompt) *rawjson.Builder {
	if !p.Profile.VertexPaths {
		return p.Begin()
	}
	return rawjson.NewBody().Object("").Word("anthropic_version", "vertex-2023-10-16")
}
