package catalog

import (
	"bytes"
	"cmp"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

const noToolsWarning = "The gateway says that this model cannot call tools, which Codex needs."

// entry is one model as a gateway's list describes it.
type entry struct{ object }

type page struct {
	entries   []entry
	nextQuery string // asks for the next page, if there is one
}

// parsePage reads OpenAI's and Anthropic's "data", Codex's "models" and a bare array.
func parsePage(body []byte) (p page, ok bool) {
	body = withoutBOM(body)
	top, isObject := decode[object](body)
	if !isObject {
		top = object{"data": body}
	}
	data, hasData := decodeEntries(top["data"])
	models, hasModels := decodeEntries(top["models"])
	p.entries = merge(data, models)
	if top.text("has_more") == "true" && len(data) > 0 {
		p.nextQuery = "after_id=" + url.QueryEscape(cmp.Or(top.text("last_id"), data[len(data)-1].id()))
	}
	if token := top.text("nextPageToken"); token != "" {
		p.nextQuery = "pageToken=" + url.QueryEscape(token)
	}
	// Ollama with no model sends a null list.
	return p, hasData || hasModels || top.text("object") == "list"
}

func withoutBOM(body []byte) []byte { return bytes.TrimPrefix(body, []byte("\ufeff")) }

func decodeEntries(array jsontext.Value) ([]entry, bool) {
	members, ok := decode[[]jsontext.Value](array)
	entries := make([]entry, len(members))
	for i, raw := range members {
		if entries[i].object, _ = decode[object](raw); entries[i].object == nil {
			entries[i].object = object{"id": raw}
		}
	}
	return entries, ok
}

// merge joins the two lists of a gateway that describes each model twice.
func merge(data, models []entry) []entry {
	byID := map[string]entry{}
	for _, e := range data {
		byID[e.id()] = e
	}
	for _, e := range models {
		if same, ok := byID[e.id()]; ok {
			maps.Copy(same.object, e.object)
		} else {
			data = append(data, e)
		}
	}
	return data
}

func (e entry) id() string {
	// Gemini lists ids with a prefix that requests do not need.
	if id := e.text("id"); e.text("owned_by") == "google" || strings.HasPrefix(id, "models/gemini") {
		return strings.TrimPrefix(id, "models/")
	}
	if e.isGoogles() {
		return strings.TrimPrefix(e.text("name"), "models/")
	}
	return e.text("id", "slug", "model", "name")
}

// isGoogles reports whether the entry has the form of the Gemini API's own list.
func (e entry) isGoogles() bool {
	return e.text("id") == "" && (strings.HasPrefix(e.text("name"), "models/") || e.object["supportedGenerationMethods"] != nil)
}

func (e entry) listed() Listed {
	listed := Listed{ID: e.id(), Reported: map[string]string{}, Wires: e.listedWires()}
	listed.NotForChat = namedAsNotForChat(listed.ID) || namedAsNotForChat(e.text(baseModelField)) || e.saysNotForChat()
	if e.saysNoTools() {
		listed.Warning = noToolsWarning
	}
	e.reportCodexFields(&listed)
	if name := cleanText(e.text("display_name", "displayName", "name")); strings.TrimPrefix(name, "models/") != listed.ID {
		listed.report(nameField, name)
	}
	listed.report(windowField, e.window())
	listed.report(maxOutputField, e.outputCap())
	listed.report(modalitiesField, e.modalities())
	e.reportPrices(&listed)
	e.reportReasoning(&listed)
	return listed
}

// report keeps a value if it is there and Codex would accept it.
func (l *Listed) report(name, text string) {
	if text == "" {
		return
	}
	if stored, err := fieldsByName()[name].Parse(text); err == nil {
		l.Reported[name] = stored
	}
}

// reportCodexFields passes on whatever the gateway says under the names of our own fields.
func (e entry) reportCodexFields(listed *Listed) {
	for name, raw := range e.object {
		field := fieldsByName()[name]
		switch {
		case field == nil, field.userOnly, field.Kind == Price:
			// Prices under these names come in unknown units.
		case name == "description" && e.text("slug") == "":
			// Other lists describe a model in paragraphs, which would swamp the picker.
		case name == reviewField:
			// A gateway may name a reviewer among its own models only, so the gateway's name is added later.
			if id := scalar(raw); CheckID(id) == nil {
				listed.Reported[name] = id
			}
		case field.Kind == List:
			members, _ := e.list(name)
			listed.report(name, strings.Join(members, ","))
		case raw.Kind() == '{' && name == "truncation_policy":
			listed.report(name, e.count(name+".limit")+" "+e.text(name+".mode"))
		default:
			listed.report(name, scalar(raw))
		}
	}
	listed.report(promptField, e.text("model_messages.instructions_template"))
}

func (e entry) window() string {
	// The window that a server runs with comes before the one that the model was trained for.
	return e.count("context_window", "loaded_context_length", "max_model_len", "meta.n_ctx", "max_input_tokens",
		"top_provider.context_length", "context_length", "max_context_length", "inputTokenLimit", "limit.context", "max_context_window")
}

func (e entry) outputCap() string {
	paths := []string{"max_output_tokens", "max_completion_tokens", "top_provider.max_completion_tokens", "outputTokenLimit", "limit.output"}
	// Beside anything but Anthropic's max_input_tokens, max_tokens may mean the window.
	if e.count("max_input_tokens") != "" {
		paths = append(paths, "max_tokens")
	}
	return e.count(paths...)
}

func (e entry) modalities() string {
	sees := e.text("capabilities.vision", "capabilities.image_input.supported", "supports_image_in", "supports_image_input", "supports_vision", "modalities.vision")
	if inputs, ok := e.list("input_modalities", "architecture.input_modalities", "modalities.input"); ok {
		sees = strconv.FormatBool(slices.Contains(inputs, "image"))
	}
	return map[string]string{"true": "text,image", "false": "text"}[sees]
}

func (e entry) reportPrices(listed *Listed) {
	pricing, _ := decode[object](e.object["pricing"])
	paths, scale := []string{"prompt", "completion", "input_cache_read", "input_cache_write"}, 1e6
	switch {
	case pricing.text("hourly") != "":
		// Together quotes a million tokens, and zero for models that it rents by the hour.
		if pricing.text("output") == "0" {
			return
		}
		paths, scale = []string{"input", "output", "cached_input"}, 1
	case pricing["prompt"].Kind() != '"':
		// Only OpenRouter's form, which is text, is known to be per token.
		return
	}
	for i, path := range paths {
		if price, err := strconv.ParseFloat(pricing.text(path), 64); err == nil {
			listed.report(priceFields()[i], formatPrice(price*scale))
		}
	}
}

var notForChatName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`embed|rerank|whisper|transcribe|moderation|dall-?e|diffusion|minilm|` +
		`(^|[^a-z])(tts|asr|speech|audio|realtime|live|image|imagen|video|veo|sora|flux|sdxl|lyria|ocr|guard|bge|gte|e5|aqa|orpheus|babbage|davinci)($|[^a-z])`)
})

func namedAsNotForChat(id string) bool {
	return notForChatName().MatchString(strings.ToLower(id[strings.LastIndex(id, "/")+1:]))
}

func (e entry) saysNotForChat() bool {
	if methods, _ := e.list("supportedGenerationMethods"); len(methods) > 0 && !slices.Contains(methods, "generateContent") {
		return true
	}
	if outputs, ok := e.list("architecture.output_modalities", "output_modalities"); ok && !slices.Contains(outputs, "text") {
		return true
	}
	return e.text("capabilities.completion_chat", "capabilities.chat_completion", "supports_chat") == "false" ||
		notForChatName().MatchString(strings.ToLower(e.text("type", "mode")))
}

func (e entry) saysNoTools() bool {
	parameters, ok := e.list("supported_parameters")
	return ok && !slices.Contains(parameters, "tools") || e.text("capabilities.function_calling", "supports_tools") == "false"
}
