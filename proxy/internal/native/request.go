// Package native speaks the Responses wire. A gateway with the whole API gets the
// request as it came; a half-native one gets plain functions and messages.
package native

import (
	"slices"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
)

// Encode returns the body of a request, in pieces.
func Encode(p *conv.Prompt) [][]byte {
	b := p.Begin()
	if system := conv.Paragraphs(p.System); len(system) > 0 {
		b.Text("instructions", system...)
	}
	hasTools := len(p.Functions)+len(p.Hosted) > 0
	if hasTools {
		b.Array("tools")
		for _, function := range p.Functions {
			// On this wire a function that does not say is strict.
			if function.Strict == nil {
				function.Strict = rawjson.Value("false")
			}
			p.WriteFunction(b.Typed("", "function"), function, "parameters").End()
		}
		for _, tool := range p.Hosted {
			b.Raw("", tool)
		}
		b.End()
	}
	writeInput(b, p)
	return p.End(b, fields(p, hasTools))
}

// fields starts from the client's own, so that what Patchbay does not know passes through.
func fields(p *conv.Prompt, hasTools bool) rawjson.Object {
	sent := slices.Clone(p.Request.Fields)
	// It describes the user's machine and workspace.
	if !p.KeepsClientMetadata {
		sent.Delete("client_metadata")
	}
	if limit := p.OutputLimit(); limit > 0 && !p.Request.Compact {
		sent.Set("max_output_tokens", rawjson.Encode(limit))
	}
	setReasoning(&sent, p)
	setText(&sent, p)
	if p.Profile.FullResponses {
		return sent
	}
	sent.Set("stream", rawjson.Value("true"))
	sent.Delete("tool_choice", "stream_options")
	var choice rawjson.Builder
	switch {
	case !hasTools:
		sent.Delete("parallel_tool_calls")
	case p.Chosen != "":
		sent.Set("tool_choice", choice.Typed("", "function").String("name", p.Chosen).End().Bytes())
	case p.Choice != "":
		sent.Set("tool_choice", rawjson.Encode(p.Choice))
	}
	return sent
}

func setReasoning(sent *rawjson.Object, p *conv.Prompt) {
	if p.Profile.NoReasoning {
		removeReasoning(sent)
		return
	}
	reasoning := sent.Get("reasoning").Object()
	if effort := p.Effort(); effort != "" {
		reasoning.Set("effort", rawjson.Encode(effort))
	}
	if p.Omits("reasoning_effort") || p.WantedEffort == "" {
		reasoning.Delete("effort")
	}
	setNested(sent, "reasoning", reasoning, p)
}

// removeReasoning also stops asking for encrypted reasoning, which OpenAI refuses for a model that has none.
func removeReasoning(sent *rawjson.Object) {
	include := slices.DeleteFunc(sent.Get("include").Array(), func(name rawjson.Value) bool {
		return string(name) == `"reasoning.encrypted_content"`
	})
	sent.Delete("reasoning", "include")
	if len(include) > 0 {
		sent.Set("include", rawjson.ArrayOf(include))
	}
}

func setText(sent *rawjson.Object, p *conv.Prompt) {
	text := sent.Get("text").Object()
	if p.Format.Type == "" && p.Request.Format.Type != "" {
		text.Delete("format")
	} else if p.Format.Type != p.Request.Format.Type {
		text.Set("format", rawjson.Encode(p.Format))
	}
	setNested(sent, "text", text, p)
}

func setNested(sent *rawjson.Object, name string, members rawjson.Object, p *conv.Prompt) {
	members.Delete(p.Profile.Omit...)
	if len(members) == 0 {
		sent.Delete(name)
	} else {
		sent.Set(name, members.Value())
	}
}
