package proxytest

import (
	"net/http"
	"strings"

	"patchbay/proxy/profile"
)

func geminiVendors() []Vendor {
	// Google's own preset has its new gateways name the protocol, so it is no default.
	google := func(model string, rules ...Rule) Vendor {
		return Vendor{Preset: "gemini", Model: model, Wire: profile.Gemini, Path: "/v1beta", Replays: true, Dialect: Dialect{Rules: append(rules, noEncryptedKeyword)}}
	}
	return []Vendor{
		google("gemini-3-pro-preview", efforts("low", "high")),
		google("gemini-3.7-flash", efforts("low", "medium", "high")),
		google("gemini-2.5-pro"),
		google("gemini-2.5-flash"),
		{Preset: "opencode-zen", Model: "gemini-3.1-pro", Wire: profile.Gemini, Path: "/zen/v1", Default: true, Replays: true, Dialect: Dialect{OpenAIList: true, Rules: []Rule{needsSession}}},
	}
}

// VertexPath is the path of a project's gateway at Vertex AI.
const VertexPath = "/v1/projects/acme/locations/global"

func cloudVendors() []Vendor {
	vendor := func(preset, model string, wire profile.Wire, base, endpoint string, dialect Dialect) Vendor {
		dialect.Rules = append(dialect.Rules, servedAt(endpoint))
		return Vendor{Preset: preset, Model: model, Wire: wire, Path: base, Default: true, Replays: true, Dialect: dialect}
	}
	bearer := func(rules ...Rule) Dialect { return Dialect{KeyHeader: "Authorization", Rules: rules} }
	claude := []Rule{thinkingTypes("adaptive", "disabled"), summarizedThinking, inlineImages, noEncryptedKeyword}
	const publishers = VertexPath + "/publishers/"
	openWeights := vendor("bedrock", "openai.gpt-oss-120b", profile.Chat, "/v1", "/v1/chat/completions", Dialect{Reasoning: ReasoningField})
	openWeights.Replays = false
	return []Vendor{
		vendor("vertex", "gemini-3.1-pro-preview", profile.Gemini, VertexPath, publishers+"google/models/gemini-3.1-pro-preview:streamGenerateContent", bearer()),
		vendor("vertex", "claude-opus-5", profile.Anthropic, VertexPath, publishers+"anthropic/models/claude-opus-5:streamRawPredict", bearer(claude...)),
		vendor("bedrock", "anthropic.claude-opus-5", profile.Anthropic, "/v1", "/anthropic/v1/messages", Dialect{KeyHeader: "X-Api-Key", Rules: claude}),
		vendor("bedrock", "openai.gpt-5.5", profile.Responses, "/v1", "/openai/v1/responses", Dialect{HalfNative: true, Rules: []Rule{noWebSearch}}),
		openWeights,
		vendor("azure-entra", "gpt-5.5", profile.Responses, "/openai/v1", "/openai/v1/responses", bearer(noAPIKeyHeader)),
	}
}

func servedAt(path string) Rule {
	return func(r *Request) *Error {
		if strings.TrimSuffix(r.Path, "/compact") == path {
			return nil
		}
		return &Error{Status: http.StatusNotFound, Message: "This model is not served at " + r.Path}
	}
}

// noAPIKeyHeader holds at Azure, which checks that header in place of the token if it is there.
func noAPIKeyHeader(r *Request) *Error {
	if r.Header.Get("Api-Key") == "" {
		return nil
	}
	return BadKey()
}
