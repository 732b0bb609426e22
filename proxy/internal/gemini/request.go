// Package gemini speaks Google's generateContent wire, as the Gemini API and Vertex AI serve it.
package gemini

import (
	"net/url"
	"slices"
	"strings"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
)

// These are the names in a profile's omit flag for what older models refuse.
const (
	// omitCallIDs leaves the ids out of calls and results, which are then matched by their order.
	omitCallIDs = "call_ids"
	// omitResultParts moves the images of a result to a message that follows it.
	omitResultParts = "result_parts"
	// omitFormatWithTools asks for structured output in words while tools are declared.
	omitFormatWithTools = "format_with_tools"
)

// largestBudget is the most thinking tokens that every model takes.
const largestBudget = 24576

// path returns the endpoint below the base URL. The wire names the model there and not in the body.
func path(p *conv.Prompt) string {
	segments := strings.Split(strings.TrimPrefix(p.Model, "models/"), "/")
	for i, segment := range segments {
		segments[i] = url.PathEscape(segment)
	}
	endpoint := "/models/" + strings.Join(segments, "/") + ":streamGenerateContent?alt=sse"
	if p.Profile.VertexPaths {
		return "/publishers/google" + endpoint
	}
	return endpoint
}

func refusesFormat(p *conv.Prompt) bool {
	return len(p.Functions) > 0 && (p.Choice == "required" || p.Chosen != "" || p.Omits(omitFormatWithTools))
}

func encode(p *conv.Prompt) [][]byte {
	b := rawjson.NewBody().Object("")
	if system := conv.Paragraphs(p.System); len(system) > 0 {
		b.Object("systemInstruction").Array("parts").Object("").Text("text", system...).End().End().End()
	}
	if len(p.Functions) > 0 {
		b.Array("tools").Object("").Array("functionDeclarations")
		for _, function := range p.Functions {
			declared := conv.Function{Name: wireName(function.Name), Description: function.Description, Parameters: fitSchema(function.Parameters)}
			p.WriteFunction(b.Object(""), declared, "parametersJsonSchema").End()
		}
		b.End().End().End()
	}
	writeContents(b, p)
	return p.End(b, rawjson.Encode(options{newToolConfig(p), newGenerationConfig(p)}).Object())
}

// wireName makes a function's name start with a letter or an underscore, as the wire demands.
func wireName(name string) string {
	if name != "" && (name[0] == '-' || '0' <= name[0] && name[0] <= '9') {
		return "_" + name
	}
	return name
}

type options struct {
	ToolConfig       toolConfig       `json:"toolConfig,omitzero"`
	GenerationConfig generationConfig `json:"generationConfig,omitzero"`
}

type toolConfig struct {
	Calling struct {
		Mode    string   `json:"mode"`
		Allowed []string `json:"allowedFunctionNames,omitzero"`
	} `json:"functionCallingConfig"`
}

type generationConfig struct {
	MaxOutputTokens    int           `json:"maxOutputTokens,omitzero"`
	Temperature        rawjson.Value `json:"temperature,omitzero"`
	TopP               rawjson.Value `json:"topP,omitzero"`
	ResponseMimeType   string        `json:"responseMimeType,omitzero"`
	ResponseJSONSchema rawjson.Value `json:"responseJsonSchema,omitzero"`
	Thinking           thinking      `json:"thinkingConfig,omitzero"`
}

type thinking struct {
	IncludeThoughts bool   `json:"includeThoughts,omitzero"`
	Level           string `json:"thinkingLevel,omitzero"`
	Budget          *int   `json:"thinkingBudget,omitzero"`
}

func newToolConfig(p *conv.Prompt) (config toolConfig) {
	switch {
	case len(p.Functions) == 0:
	case p.Chosen != "":
		config.Calling.Mode, config.Calling.Allowed = "ANY", []string{wireName(p.Chosen)}
	case p.Choice == "required":
		config.Calling.Mode = "ANY"
	case p.Choice == "none":
		config.Calling.Mode = "NONE"
	case slices.ContainsFunc(p.Functions, func(function conv.Function) bool { return string(function.Strict) == "true" }):
		// The wire has one switch that holds all calls to their schemas.
		config.Calling.Mode = "VALIDATED"
	}
	return config
}

func newGenerationConfig(p *conv.Prompt) generationConfig {
	config := generationConfig{MaxOutputTokens: p.OutputLimit(), Thinking: newThinking(p)}
	if !p.Omits("temperature") {
		config.Temperature = p.Request.Fields.Get("temperature")
	}
	if !p.Omits("top_p") {
		config.TopP = p.Request.Fields.Get("top_p")
	}
	if p.Format.Type != "" {
		config.ResponseMimeType, config.ResponseJSONSchema = "application/json", fitSchema(p.Format.Schema)
	}
	return config
}

func newThinking(p *conv.Prompt) thinking {
	effort := p.Effort()
	switch {
	case p.Profile.Thinking == "none" || p.Profile.NoReasoning:
		return thinking{}
	case effort == "none":
		return thinking{Budget: new(0)}
	case effort == "" || p.Profile.EffortField == "none":
		return thinking{IncludeThoughts: true}
	case p.Profile.Thinking == "adaptive":
		level := conv.NearestEffort(effort, []string{"minimal", "low", "medium", "high"})
		return thinking{IncludeThoughts: true, Level: strings.ToUpper(level)}
	}
	return thinking{IncludeThoughts: true, Budget: new(min(conv.ThinkingBudget(effort), largestBudget))}
}
