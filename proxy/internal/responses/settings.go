package responses

import (
	"cmp"
	"slices"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
)

// echoedSettings are the fields that a response repeats from its request, each
// with the value that the Open Responses schema needs if the request has none.
var echoedSettings = [...]struct{ name, absent string }{
	{"parallel_tool_calls", "true"}, {"metadata", "{}"}, {"temperature", "1"}, {"top_p", "1"},
	{"presence_penalty", "0"}, {"frequency_penalty", "0"}, {"top_logprobs", "0"},
	{"max_output_tokens", "null"}, {"max_tool_calls", "null"}, {"truncation", `"disabled"`}, {"service_tier", `"default"`},
	{"previous_response_id", "null"}, {"safety_identifier", "null"}, {"prompt_cache_key", "null"}, {"access_programs", "null"},
}

// settings returns what a response object must say about its request. Tools and
// instructions stay empty, as they would be most of the bytes of a short answer.
func settings(request *conv.Request) rawjson.Object {
	members := rawjson.Object{
		{Name: "instructions"},
		{Name: "tools", Value: rawjson.Value("[]")},
		// Patchbay stores no response, whatever the request asked for.
		{Name: "store", Value: rawjson.Value("false")},
		{Name: "background", Value: rawjson.Value("false")},
		{Name: "tool_choice", Value: toolChoiceSetting(request)},
		{Name: "text", Value: textSetting(request)},
		{Name: "reasoning", Value: reasoningSetting(request)},
	}
	for _, setting := range echoedSettings {
		value := request.Fields.Get(setting.name)
		if value == nil {
			value = rawjson.Value(setting.absent)
		}
		members = append(members, rawjson.Member{Name: setting.name, Value: value.OneLine()})
	}
	return members
}

// toolChoiceSetting repeats a choice that the schema has a form for, and gives only the mode of any other.
func toolChoiceSetting(request *conv.Request) rawjson.Value {
	sent := request.Fields.Get("tool_choice")
	members := sent.Object()
	switch kind := members.Get("type").Text().String(); {
	case kind == "function", kind == "allowed_tools" && members.Get("mode") != nil:
		return sent.OneLine()
	case request.ToolChoice.Forced():
		return rawjson.Value(`"required"`)
	case request.ToolChoice.Mode == "none":
		return rawjson.Value(`"none"`)
	}
	return rawjson.Value(`"auto"`)
}

func textSetting(request *conv.Request) rawjson.Value {
	var b rawjson.Builder
	format := request.Format
	b.Object("").Typed("format", cmp.Or(format.Type, "text"))
	if format.Type == "json_schema" {
		sent := request.Fields.Get("text").Object().Get("format").Object()
		b.String("name", format.Name).Raw("description", sent.Get("description")).Raw("schema", nil)
		b.Raw("strict", rawjson.Encode(string(sent.Get("strict")) == "true"))
	}
	return b.End().OptionalString("verbosity", request.Verbosity).End().Bytes()
}

// reasoningSetting gives null for a word that the schema does not list.
func reasoningSetting(request *conv.Request) rawjson.Value {
	sent := request.Fields.Get("reasoning").Object()
	if sent == nil {
		return nil
	}
	oneOf := func(name string, words ...string) rawjson.Value {
		if value := sent.Get(name); slices.Contains(words, value.Text().String()) {
			return value
		}
		return nil
	}
	var b rawjson.Builder
	b.Object("").Raw("effort", oneOf("effort", "none", "low", "medium", "high", "xhigh"))
	return b.Raw("summary", oneOf("summary", "auto", "concise", "detailed")).End().Bytes()
}
