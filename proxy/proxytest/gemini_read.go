package proxytest

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// gemini is Google's generateContent wire. Like Google, it refuses any member that it does not know.
type gemini struct {
	model  string
	events bool // the URL asks for server-sent events
}

type geminiRequest struct {
	System   geminiContent   `json:"systemInstruction"`
	Contents []geminiContent `json:"contents"`
	Tools    []struct {
		Functions []struct {
			Name        string         `json:"name"`
			Description string         `json:"description"`
			Schema      jsontext.Value `json:"parametersJsonSchema"`
		} `json:"functionDeclarations"`
	} `json:"tools"`
	ToolConfig struct {
		Calling struct {
			Mode    string   `json:"mode"`
			Allowed []string `json:"allowedFunctionNames"`
		} `json:"functionCallingConfig"`
	} `json:"toolConfig"`
	Generation     geminiGeneration `json:"generationConfig"`
	SafetySettings jsontext.Value   `json:"safetySettings"`
	Labels         jsontext.Value   `json:"labels"`
}

type geminiGeneration struct {
	MaxOutputTokens int            `json:"maxOutputTokens"`
	Temperature     float64        `json:"temperature"`
	TopP            float64        `json:"topP"`
	TopK            float64        `json:"topK"`
	MimeType        string         `json:"responseMimeType"`
	Schema          jsontext.Value `json:"responseJsonSchema"`
	Thinking        struct {
		IncludeThoughts bool   `json:"includeThoughts"`
		Level           string `json:"thinkingLevel"`
		Budget          *int   `json:"thinkingBudget"`
	} `json:"thinkingConfig"`
}

type geminiContent struct {
	Role  string       `json:"role"`
	Parts []geminiPart `json:"parts"`
}

type geminiPart struct {
	Text      string `json:"text"`
	Thought   bool   `json:"thought"`
	Signature string `json:"thoughtSignature"`
	Inline    *struct {
		MimeType string `json:"mimeType"`
		Data     string `json:"data"`
	} `json:"inlineData"`
	File *struct {
		MimeType string `json:"mimeType"`
		URI      string `json:"fileUri"`
	} `json:"fileData"`
	Call   *geminiCall   `json:"functionCall"`
	Result *geminiResult `json:"functionResponse"`
}

type geminiCall struct {
	ID        string         `json:"id"`
	Name      string         `json:"name"`
	Arguments jsontext.Value `json:"args"`
}

type geminiResult struct {
	ID       string         `json:"id"`
	Name     string         `json:"name"`
	Response jsontext.Value `json:"response"`
	Parts    []geminiPart   `json:"parts"`
}

// isOldGemini reports whether the model is of a generation that has no call ids, levels or media in results.
func (r *Request) isOldGemini() bool {
	return strings.HasPrefix(r.Model, "gemini-1") || strings.HasPrefix(r.Model, "gemini-2")
}

func (g gemini) read(r *Request) *Error {
	var body geminiRequest
	if err := json.Unmarshal(r.Body, &body, json.RejectUnknownMembers(true)); err != nil {
		return geminiUnreadable(err)
	}
	calling, generation := body.ToolConfig.Calling, body.Generation
	r.Model, r.Stream, r.MaxTokens, r.Effort = g.model, g.events, generation.MaxOutputTokens, strings.ToLower(generation.Thinking.Level)
	r.ToolChoice = cmp.Or(strings.Join(calling.Allowed, ","), strings.NewReplacer("any", "required", "validated", "auto").Replace(strings.ToLower(calling.Mode)))
	if generation.MimeType == "application/json" {
		r.Format, r.Schema = "json_object", generation.Schema
	}
	if r.Schema != nil {
		r.Format = "json_schema"
	}
	for _, part := range body.System.Parts {
		r.System = join(r.System, part.Text)
	}
	for _, tool := range body.Tools {
		for _, function := range tool.Functions {
			r.Tools = append(r.Tools, Tool{
				Type: "function", Name: function.Name, Description: function.Description, Parameters: function.Schema, Strict: calling.Mode == "VALIDATED",
			})
		}
	}
	for i, content := range body.Contents {
		if problem := content.read(r); problem != "" {
			return invalid("", "* GenerateContentRequest.contents[%d]: %s", i, problem)
		}
	}
	return cmp.Or(checkTools(r), checkGeminiTools(r), checkGeminiTurns(r), checkGeminiFormat(r, generation), checkGeminiThinking(r, generation))
}

func (c geminiContent) read(r *Request) (problem string) {
	switch {
	case c.Role != "user" && c.Role != "model":
		return "Please use a valid role: user, model."
	case len(c.Parts) == 0:
		return "contents.parts must not be empty."
	case c.Role == "model":
		return c.readReply(r)
	case slices.ContainsFunc(c.Parts, func(p geminiPart) bool { return p.Result != nil }):
		return c.readResults(r)
	}
	view := Message{Role: "user"}
	for _, part := range c.Parts {
		problem = cmp.Or(problem, part.read(&view))
	}
	r.add(view)
	return problem
}

func (c geminiContent) readReply(r *Request) (problem string) {
	view := Message{Role: "assistant"}
	for _, part := range c.Parts {
		_, signed := r.verifySignature(part.Signature)
		switch {
		case signed:
			view.Signature = part.Signature
		case part.Signature != "" && part.Signature != "skip_thought_signature_validator":
			return "Corrupted thought signature."
		}
		switch call := part.Call; {
		case part.Thought && part.Text != "":
			view.Reasoning += part.Text
		case call == nil:
			problem = cmp.Or(problem, part.read(&view))
		case call.Arguments.Kind() != '{':
			return "Invalid value at 'function_call.args' (type.googleapis.com/google.protobuf.Struct)"
		case call.ID != "" && r.isOldGemini():
			return `Invalid JSON payload received. Unknown name "id" at 'contents.parts.function_call': Cannot find field.`
		case call.ID == "" && !r.isOldGemini():
			return "The model gives an empty answer to calls without their id."
		default:
			id := cmp.Or(call.ID, fmt.Sprintf("%d.%d", len(r.Messages), len(view.Calls)))
			view.Calls = append(view.Calls, Call{ID: id, Name: call.Name, Arguments: string(call.Arguments), Signature: part.Signature})
		}
	}
	if len(view.Calls) > 0 && (len(r.Messages) == 0 || r.LastMessage().Role == "assistant") {
		return "Please ensure that function call turn comes immediately after a user turn or after a function response turn."
	}
	r.add(view)
	return problem
}

func (c geminiContent) readResults(r *Request) (problem string) {
	calls := r.LastMessage().Calls
	if len(calls) != len(c.Parts) {
		return "Please ensure that the number of function response parts is equal to the number of function call parts of the function call turn."
	}
	for i, part := range c.Parts {
		switch result := part.Result; {
		case result == nil:
			return "Requests ending with a model turn are not supported."
		case result.Name != calls[i].Name || result.ID != calls[i].ID && !r.isOldGemini():
			return "function_response: The name and id must match those of the function call."
		case result.Response.Kind() != '{':
			return "Invalid value at 'function_response.response' (type.googleapis.com/google.protobuf.Struct)"
		case result.Parts != nil && r.isOldGemini():
			return "Multimodal function responses are not supported for this model."
		}
		view := Message{Role: "tool", CallID: calls[i].ID, Text: plain(decode[keywords](part.Result.Response)["output"])}
		for _, media := range part.Result.Parts {
			problem = cmp.Or(problem, media.read(&view))
		}
		r.add(view)
	}
	return problem
}

func (p geminiPart) read(view *Message) (problem string) {
	switch {
	case p.Text != "" && view.Role != "tool":
		view.Text = join(view.Text, p.Text)
	case p.File != nil && p.File.MimeType != "" && strings.HasPrefix(p.File.URI, "http"):
		view.Images = append(view.Images, p.File.URI)
	case p.Inline == nil:
		return "parts.data: required oneof field 'data' must have one initialized field"
	case strings.HasPrefix(p.Inline.MimeType, "audio/"), p.Inline.MimeType == "application/pdf", p.Inline.MimeType == "text/plain":
	case !slices.Contains([]string{"image/png", "image/jpeg", "image/webp", "image/heic", "image/heif"}, p.Inline.MimeType):
		return "Unsupported MIME type: " + p.Inline.MimeType
	default:
		if _, err := base64.StdEncoding.DecodeString(p.Inline.Data); err != nil {
			return "Invalid value at 'inline_data.data' (TYPE_BYTES), Base64 decoding failed"
		}
		view.Images = append(view.Images, "data:"+p.Inline.MimeType+";base64,"+p.Inline.Data)
	}
	return ""
}
