package gemini

import (
	"slices"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
)

// speaker is whose parts a content holds. Results have the user's role too, but Vertex AI
// refuses a content that mixes them with anything else.
type speaker uint8

const (
	nobody speaker = iota
	user
	model
	tool
)

// contentWriter joins turns into contents that start and end on the user's side.
type contentWriter struct {
	*rawjson.Builder
	prompt *conv.Prompt
	open   speaker
}

func writeContents(b *rawjson.Builder, p *conv.Prompt) {
	w := contentWriter{Builder: b.Array("contents"), prompt: p}
	for _, turn := range p.Turns {
		if !turn.Assistant {
			w.message(turn.Items[0].Parts)
			continue
		}
		if w.open == nobody {
			w.message([]conv.Part{conv.Say("Begin.")})
		}
		w.reply(turn)
		w.results(turn)
	}
	if w.open == nobody || w.open == model {
		w.message([]conv.Part{conv.Say("Continue.")})
	}
	b.End().End().End()
}

// part opens a part, in a new content if the speaker changes.
func (w *contentWriter) part(from speaker) *rawjson.Builder {
	if w.open != from {
		if w.open != nobody {
			w.End().End()
		}
		role := "user"
		if from == model {
			role = "model"
		}
		w.open = from
		w.Object("").Word("role", role).Array("parts")
	}
	return w.Object("")
}

func (w *contentWriter) message(parts []conv.Part) {
	for _, part := range parts {
		if len(part.Text) > 0 {
			writePart(w.part(user), part).End()
		}
	}
}

// reply writes a model's thought summary, its text and its calls, in the order in which Gemini gives them.
func (w *contentWriter) reply(turn conv.Turn) {
	signatures := signaturesOf(turn)
	var thought, said []conv.Part
	for _, item := range turn.Items {
		if item.Kind == conv.AssistantItem {
			said = append(said, item.Parts...)
		} else if item.Kind == conv.ReasoningItem && w.prompt.Profile.Replay != "none" {
			thought = append(thought, item.Parts...)
		}
	}
	if text := conv.Paragraphs(thought); len(text) > 0 {
		w.part(model).Text("text", text...).Raw("thought", rawjson.Value("true")).End()
	}
	// The first call of a reply must be signed. One that another model made gets a stand-in.
	standIn := rawjson.Quote(w.prompt.Profile.SignatureFiller)
	if text := conv.Paragraphs(said); len(text) > 0 {
		sign(w.part(model).Text("text", text...), signatures[""]).End()
	} else if len(signatures[""]) > 0 {
		standIn = signatures[""]
	}
	for _, item := range turn.Items {
		if item.Kind != conv.CallItem {
			continue
		}
		signature := signatures[item.ClientCallID]
		if len(signature) == 0 || item.ClientCallID == "" {
			signature = standIn
		}
		standIn = nil
		sign(w.function(model, "functionCall", item.Call).Raw("args", item.Call.Arguments).End(), signature).End()
	}
}

func sign(part *rawjson.Builder, signature rawjson.Text) *rawjson.Builder {
	if len(signature) == 0 {
		return part
	}
	return part.Text("thoughtSignature", signature)
}

// function opens a part and, inside it, a call or a result.
func (w *contentWriter) function(from speaker, kind string, call conv.Call) *rawjson.Builder {
	w.part(from).Object(kind)
	if !w.prompt.Omits(omitCallIDs) {
		w.String("id", call.ID)
	}
	return w.String("name", wireName(call.Name))
}

func (w *contentWriter) results(turn conv.Turn) {
	// Media in a message of their own start a new turn, and with it the model forgets its thoughts so far.
	inside := !w.prompt.Omits(omitResultParts) && !slices.ContainsFunc(turn.Results, func(result conv.Item) bool {
		return slices.ContainsFunc(result.Parts, func(part conv.Part) bool { return part.IsMedia() && !fitsInResult(part) })
	})
	calls := slices.DeleteFunc(slices.Clone(turn.Items), func(item conv.Item) bool { return item.Kind != conv.CallItem })
	for i, result := range turn.Results {
		w.function(tool, "functionResponse", calls[i].Call).Object("response").Text("output", conv.ResultText(result)...).End()
		if inside && conv.HasMedia(result.Parts) {
			w.Array("parts")
			for _, part := range result.Parts {
				if part.IsMedia() {
					writePart(w.Object(""), part).End()
				}
			}
			w.End()
		}
		w.End().End()
	}
	if !inside {
		w.message(turn.ResultMedia())
	}
}
