package proxytest

import (
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

func geminiUnreadable(err error) *Error {
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok && errors.Is(err, json.ErrUnknownName) {
		return invalid("", "Invalid JSON payload received. Unknown name %q: Cannot find field.", semantic.JSONPointer.LastToken())
	}
	return invalid("", "Invalid JSON payload received. %v", err)
}

func hasRefWithSiblings(k keywords) bool {
	for name := range k {
		if k.has("$ref") && !strings.HasPrefix(name, "$") {
			return true
		}
	}
	return false
}

func checkGeminiTools(r *Request) *Error {
	switch {
	case slices.ContainsFunc(r.Tools, func(t Tool) bool { return strings.ContainsAny(t.Name[:min(1, len(t.Name))], "-0123456789") }):
		return invalid("", "Invalid function name. Must start with a letter or an underscore.")
	case r.ToolChoice != "" && len(r.Tools) == 0:
		return invalid("", "Function calling config is set without function_declarations.")
	case r.anyToolSchema(hasRefWithSiblings), anySchema(r.Schema, hasRefWithSiblings):
		return invalid("", "Schema.ref was set alongside unsupported fields.")
	}
	return nil
}

func checkGeminiTurns(r *Request) *Error {
	_, _, mismatched := unpaired(r.Messages)
	switch {
	case len(r.Messages) == 0:
		return invalid("", "* GenerateContentRequest.contents: contents is not specified")
	case mismatched:
		return invalid("", "Please ensure that function response turn comes immediately after a function call turn.")
	case r.LastMessage().Role == "assistant":
		return invalid("", "Requests ending with a model turn are not supported.")
	case r.isOldGemini():
		return nil
	}
	return needsThoughtSignature(r)
}

func checkGeminiFormat(r *Request, generation geminiGeneration) *Error {
	switch {
	case generation.Schema != nil && r.Format == "":
		return invalid("", "Response_schema with a response mime type 'text/plain' is unsupported.")
	case r.Format != "" && r.forcesTool():
		return invalid("", "Forced function calling (ANY mode) with a response mime type: 'application/json' is unsupported")
	case r.Format != "" && len(r.Tools) > 0 && r.isOldGemini():
		return invalid("", "Function calling with a response mime type: 'application/json' is unsupported")
	}
	return nil
}

func checkGeminiThinking(r *Request, generation geminiGeneration) *Error {
	switch budget := generation.Thinking.Budget; {
	case r.Effort != "" && budget != nil:
		return invalid("", "You can only set only one of thinking budget and thinking level.")
	case r.Effort != "" && r.isOldGemini():
		return invalid("", "Thinking level is not supported for this model.")
	case !slices.Contains([]string{"", "minimal", "low", "medium", "high"}, r.Effort):
		return invalid("", "Invalid value at 'generation_config.thinking_config.thinking_level'")
	case budget == nil:
	case *budget == 0 && strings.Contains(r.Model, "-pro"):
		return invalid("", "Budget 0 is invalid. This model only works in thinking mode.")
	case *budget > 24576:
		return invalid("", "The thinking budget %d is invalid. Please choose a value between 0 and 24576.", *budget)
	}
	return nil
}
