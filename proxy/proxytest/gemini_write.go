package proxytest

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"patchbay/proxy/profile"
)

// geminiParts returns the parts of an answer, and apart from them the one that closes it.
// The first call is signed. With no call, the signature comes last, on empty text.
func geminiParts(r *Request, reply Reply) (parts []jsontext.Value, closing jsontext.Value) {
	if r.Field("generationConfig.thinkingConfig.includeThoughts") == "true" {
		for _, piece := range reply.deltas(reply.Reasoning) {
			parts = append(parts, fill(`{"text":%s,"thought":true}`, piece))
		}
	}
	for _, piece := range reply.deltas(reply.Text) {
		parts = append(parts, fill(`{"text":%s}`, piece))
	}
	signature := fill(`{"thoughtSignature":%s}`, r.Sign(reply.Reasoning))
	for _, call := range reply.Calls {
		arguments := cmp.Or(call.Arguments, "{}")
		if !isObject(arguments) {
			break // The server parses calls itself, and sends none that is broken.
		}
		members := fill(`{"name":%s,"args":%s}`, call.Name, jsontext.Value(arguments))
		if !r.isOldGemini() {
			members = merge(members, fill(`{"id":%s}`, call.ID))
		}
		parts, signature = append(parts, merge(fill(`{"functionCall":%s}`, members), signature)), nil
	}
	if reply.Reasoning == "" {
		signature = nil
	}
	return parts, merge(fill(`{"text":""}`), signature)
}

func geminiChunk(r *Request, parts []jsontext.Value, more jsontext.Value) jsontext.Value {
	candidate := merge(fill(`{"content":{"parts":%s,"role":"model"},"index":0}`, parts), more)
	return fill(`{"candidates":[%s],"modelVersion":%s,"responseId":"r1"}`, candidate, r.Model)
}

// geminiEnding returns the last chunk, which has the finish reason and the usage.
func geminiEnding(r *Request, reply Reply, parts []jsontext.Value) jsontext.Value {
	natural := "STOP"
	if slices.ContainsFunc(reply.Calls, func(call Call) bool { return !isObject(cmp.Or(call.Arguments, "{}")) }) {
		natural = "MALFORMED_FUNCTION_CALL"
	}
	reason := cmp.Or([...]string{Length: "MAX_TOKENS", Filtered: "SAFETY"}[reply.Finish], natural)
	ending := geminiChunk(r, parts, fill(`{"finishReason":%s}`, reason))
	if reply.Finish == Filtered && reply.Text == "" && reply.Reasoning == "" && reply.Calls == nil {
		ending = fill(`{"promptFeedback":{"blockReason":"PROHIBITED_CONTENT"}}`)
	}
	if reply.NoUsage {
		return ending
	}
	u := reply.Usage
	return merge(ending, fill(`{"usageMetadata":%s}`, struct {
		Prompt   int `json:"promptTokenCount,omitzero"`
		Cached   int `json:"cachedContentTokenCount,omitzero"`
		Answer   int `json:"candidatesTokenCount,omitzero"`
		Thoughts int `json:"thoughtsTokenCount,omitzero"`
		Total    int `json:"totalTokenCount,omitzero"`
	}{u.Input, u.Cached, u.Output - u.Reasoning, u.Reasoning, u.Input + u.Output}))
}

func geminiEvent(data jsontext.Value) string { return fmt.Sprintf("data: %s\r\n\r\n", data) }

func (gemini) stream(r *Request, reply Reply) (content, ending []string) {
	parts, closing := geminiParts(r, reply)
	for _, part := range parts {
		content = append(content, geminiEvent(geminiChunk(r, []jsontext.Value{part}, nil)))
	}
	return content, []string{geminiEvent(geminiEnding(r, reply, []jsontext.Value{closing}))}
}

func (gemini) whole(r *Request, reply Reply) jsontext.Value {
	parts, closing := geminiParts(r, reply)
	return geminiEnding(r, reply, append(parts, closing))
}

func (gemini) errorEvent(e *Error) string { return geminiEvent(e.envelope(profile.Gemini)) }

func geminiEnvelope(e *Error) jsontext.Value {
	status := cmp.Or(e.Status, http.StatusBadRequest)
	name := map[int]string{
		400: "INVALID_ARGUMENT", 401: "UNAUTHENTICATED", 403: "PERMISSION_DENIED", 404: "NOT_FOUND",
		429: "RESOURCE_EXHAUSTED", 500: "INTERNAL", 503: "UNAVAILABLE", 504: "DEADLINE_EXCEEDED",
	}[status]
	return fill(`{"error":{"code":%s,"message":%s,"status":%s}}`, status, e.Message, cmp.Or(name, "UNKNOWN"))
}

// geminiPage returns a page of the model list, which holds at most 50 however many are asked for.
func geminiPage(models []Model, token string) jsontext.Value {
	start, _ := strconv.Atoi(token)
	end := min(start+50, len(models))
	var entries []jsontext.Value
	for _, model := range models[min(start, end):end] {
		listed := keywords{"name": fill(`%s`, "models/"+model.ID), "supportedGenerationMethods": fill(`["generateContent","countTokens"]`)}
		if model.Window > 0 {
			listed["inputTokenLimit"] = fill(`%s`, model.Window)
		}
		maps.Copy(listed, decode[keywords](jsontext.Value(model.Extra)))
		entries = append(entries, fill(`%s`, listed))
	}
	if end == len(models) {
		return fill(`{"models":%s}`, entries)
	}
	return fill(`{"models":%s,"nextPageToken":%s}`, entries, strconv.Itoa(end))
}
