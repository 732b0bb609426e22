package conv

import (
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"patchbay/proxy/internal/rawjson"
	"patchbay/proxy/profile"
)

// Prompt is a request made ready for one model. A wire only has to spell it.
type Prompt struct {
	Request *Request
	Model   string // the gateway's id
	Profile *profile.Profile

	System    []Part
	Turns     []Turn // calls carry their flat names
	Functions []Function
	Hosted    []rawjson.Value // tools that the gateway runs
	// Choice is auto, none, required or empty; Chosen names the one required function.
	Choice, Chosen string
	Format         Format
	WantedEffort   string
	// MaxOutput is the limit that the client or user set, and OutputCap the model's own. Zero is unknown.
	MaxOutput, OutputCap int
	// Extra holds the user's own body fields.
	Extra map[string]jsontext.Value
	// MarkAs is the origin with which to mark a full gateway's encrypted content, or empty.
	MarkAs string
	// KeepsClientMetadata is set for the ChatGPT plan, to which Codex would send it anyway.
	KeepsClientMetadata bool
}

// Function is a tool in the one shape that every wire has.
type Function struct {
	Name        string
	Description []rawjson.Text
	Parameters  rawjson.Value
	Strict      rawjson.Value
}

// Omits reports whether the profile leaves a field out.
func (p *Prompt) Omits(field string) bool { return slices.Contains(p.Profile.Omit, field) }

// WriteFunction adds a function's members to the open object. Wires differ only in the schema's name.
func (p *Prompt) WriteFunction(b *rawjson.Builder, function Function, schemaName string) *rawjson.Builder {
	b.String("name", function.Name)
	if len(function.Description) > 1 || len(function.Description[0]) > 0 {
		b.Text("description", function.Description...)
	}
	if !p.Omits("strict") {
		b.Optional("strict", function.Strict)
	}
	return b.Raw(schemaName, function.Parameters)
}

// CachePoints returns the turns whose ends get a cache mark: where this request
// ends, and where the one before it did.
func (p *Prompt) CachePoints() (previous, last int) {
	last = len(p.Turns) - 1
	for reply, turn := range slices.Backward(p.Turns) {
		if turn.Assistant {
			return reply - 1, last
		}
	}
	return -1, last
}

// CacheMark adds Anthropic's cache mark to the open block.
func CacheMark(b *rawjson.Builder, mark bool) *rawjson.Builder {
	if mark {
		b.Typed("cache_control", "ephemeral").End()
	}
	return b
}

// LeastTokens is a low estimate of the prompt's length. Text runs to about four bytes a token.
func (p *Prompt) LeastTokens() int {
	size := textSize(p.System)
	for _, function := range p.Functions {
		size += len(function.Description[0]) + len(function.Parameters)
	}
	for _, turn := range p.Turns {
		for _, item := range slices.Concat(turn.Items, turn.Results) {
			if item.Kind == CallItem {
				size += len(item.Call.Arguments)
			} else if item.Kind != ReasoningItem {
				size += textSize(item.Parts)
			}
		}
	}
	return size / 5
}

func textSize(parts []Part) (size int) {
	for _, piece := range Lines(parts) {
		size += len(piece)
	}
	return size
}

// Begin starts a request body.
func (p *Prompt) Begin() *rawjson.Builder {
	return rawjson.NewBody().Object("").String("model", p.Model)
}

// End finishes a body with the wire's optional fields, less those that the
// profile omits, and with the user's own.
func (p *Prompt) End(b *rawjson.Builder, optional rawjson.Object) [][]byte {
	optional.Delete(p.Profile.Omit...)
	for _, name := range slices.Sorted(maps.Keys(p.Extra)) {
		optional.Set(name, merged(optional.Get(name), rawjson.Value(p.Extra[name])))
	}
	optional.Delete("model", "messages", "input", "system", "instructions", "tools")
	return b.Members(optional).End().Pieces()
}

// merged lays the user's value over ours, member by member if both are objects.
func merged(ours, users rawjson.Value) rawjson.Value {
	if ours.Kind() != '{' || users.Kind() != '{' {
		return users
	}
	object := ours.Object()
	for _, member := range users.Object() {
		object.Set(member.Name, member.Value)
	}
	return object.Value()
}

// ResultMedia returns the images and files in a turn's results, each batch under
// a heading, for wires whose results hold text only.
func (t Turn) ResultMedia() []Part {
	var media []Part
	for _, result := range t.Results {
		if !HasMedia(result.Parts) {
			continue
		}
		media = append(media, Say("[Attached to the result of tool call "+result.Call.ID+"]"))
		for _, part := range result.Parts {
			if part.IsMedia() {
				media = append(media, part)
			}
		}
	}
	return media
}

// ResultText returns the text of a result whose media travels apart.
func ResultText(result Item) []rawjson.Text {
	text := Lines(result.Parts)
	if len(text) == 0 && HasMedia(result.Parts) {
		return []rawjson.Text{rawjson.Text("[The result is attached below.]")}
	}
	return text
}
