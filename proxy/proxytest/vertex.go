package proxytest

import (
	"net/url"
	"strings"

	"patchbay/proxy/profile"
)

// routeByModel finds the wires whose URL names the model: Gemini, and Claude on Vertex AI.
func routeByModel(address *url.URL) (profile.Wire, codec) {
	base, call, _ := strings.Cut(address.Path, "/models/")
	model, method := call[:max(0, strings.LastIndex(call, ":"))], call[strings.LastIndex(call, ":")+1:]
	onVertex := strings.Contains(base, "/locations/")
	switch {
	case method == "streamRawPredict" && onVertex && strings.HasSuffix(base, "/publishers/anthropic"):
		return profile.Anthropic, vertexClaude{model: model}
	case method == "streamGenerateContent" && onVertex == strings.HasSuffix(base, "/publishers/google") && !strings.HasSuffix(base, "/openai"):
		return profile.Gemini, gemini{model: model, events: address.Query().Get("alt") == "sse"}
	}
	return "", nil
}

// vertexClaude is the Messages wire with the model in the URL and the version in the body.
type vertexClaude struct {
	anthropic
	model string
}

func (v vertexClaude) read(r *Request) *Error {
	switch {
	case r.Fields["model"] != nil:
		return invalid("", "model: Extra inputs are not permitted")
	case r.Field("anthropic_version") != "vertex-2023-10-16":
		return invalid("", "anthropic_version: Field required")
	}
	delete(r.Fields, "anthropic_version")
	r.Model = v.model
	return v.anthropic.read(r)
}
