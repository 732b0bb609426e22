package proxytest

import (
	"net/http"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"patchbay/proxy/profile"
)

// DefaultModel is the one model that a Gateway lists unless told otherwise.
const DefaultModel = "coder"

// Model is a model that a Gateway lists and serves.
type Model struct {
	ID       string
	Window   int    // listed, and enforced against Request.Tokens; 0 means neither
	TextOnly bool   // images are refused
	Extra    string // a JSON object of further members for the listing
}

func (g *Gateway) listModels(w http.ResponseWriter, in *http.Request) {
	wire, entry, window := profile.Chat, `{"id":%s,"object":"model","created":1,"owned_by":"script"}`, "context_length"
	if in.Header.Get("Anthropic-Version") != "" {
		wire, entry, window = profile.Anthropic, `{"id":%s,"type":"model","created_at":"2026-01-01T00:00:00Z"}`, "max_input_tokens"
	}
	if slices.Equal(g.Wires, []profile.Wire{profile.Gemini}) && !g.Dialect.OpenAIList || in.Header.Get("X-Goog-Api-Key") != "" {
		wire = profile.Gemini
	}
	if !g.authorized(wire, in.Header) {
		writeError(w, wire, BadKey())
		return
	}
	models := g.Models
	if models == nil {
		models = []Model{{ID: DefaultModel}}
	}
	if wire == profile.Gemini {
		writeJSON(w, http.StatusOK, geminiPage(models, in.URL.Query().Get("pageToken")))
		return
	}
	var entries []jsontext.Value
	for _, model := range models {
		listed := merge(fill(entry, model.ID), jsontext.Value(model.Extra))
		if model.Window > 0 {
			listed = merge(listed, fill(`{%s:%s}`, window, model.Window))
		}
		entries = append(entries, listed)
	}
	writeJSON(w, http.StatusOK, fill(`{"object":"list","data":%s,"has_more":false}`, entries))
}

func (g *Gateway) checkModel(r *Request) *Error {
	if g.Models == nil && r.Model != "" {
		return nil
	}
	i := slices.IndexFunc(g.Models, func(m Model) bool { return m.ID == r.Model })
	switch {
	case i < 0:
		return &Error{
			Status: http.StatusNotFound, Code: "model_not_found",
			Message:   "The model `" + r.Model + "` does not exist or you do not have access to it.",
			anthropic: &Error{Status: http.StatusNotFound, Type: "not_found_error", Message: "model: " + r.Model},
			gemini:    &Error{Status: http.StatusNotFound, Message: "models/" + r.Model + " is not found for API version v1beta, or is not supported for generateContent."},
		}
	case g.Models[i].TextOnly && len(r.Images()) > 0:
		return invalid("", "Invalid content type. image_url is only supported by certain models.")
	case g.Models[i].Window > 0 && r.Tokens() > g.Models[i].Window:
		return Overflow(r.Tokens(), g.Models[i].Window)
	}
	return nil
}
