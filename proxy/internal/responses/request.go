// Package responses is Codex's side of the proxy: it reads requests and writes events.
package responses

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
	"patchbay/proxy/record"
)

// Read parses a request in one pass. The result keeps slices of body.
func Read(body []byte) (*conv.Request, *conv.Error) {
	var r reader
	r.Items = make([]conv.Item, 0, min(len(body)/1024, 4096))
	err := rawjson.Read(bytes.TrimPrefix(body, []byte("\ufeff")), r.read)
	if err == nil {
		err = r.readOptions()
	}
	if err != nil {
		return nil, conv.Errorf(record.BadRequest, "The request is not valid: %s.", explain(err))
	}
	r.Tools = append(r.Tools, r.hoisted...)
	return &r.Request, nil
}

// ReadItems parses items that a Writer made, as the client's next request would carry them.
func ReadItems(items []rawjson.Value) []conv.Item {
	var r reader
	_ = rawjson.Read(rawjson.ArrayOf(items), r.readInput) // a Writer makes only valid items
	return r.Items
}

// explain names the place of a fault without quoting the request.
func explain(err error) string {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Sprintf("bad JSON at byte %d: %v", syntax.ByteOffset, syntax.Err)
	}
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		if semantic.Err != nil {
			return semantic.Err.Error()
		}
		return fmt.Sprintf("%.100s has the wrong type", semantic.JSONPointer)
	}
	return err.Error()
}

type reader struct {
	conv.Request
	hoisted []conv.Tool
	parts   int
}

func (r *reader) read(in *rawjson.Reader) {
	for name := range in.Members() {
		switch string(name) {
		case "model":
			if kind := in.Kind(); kind != '"' && kind != 'n' {
				in.FailType()
			}
			r.Model = in.Text().String()
		case "instructions":
			r.Instructions = in.Text()
		case "input":
			r.readInput(in)
		case "tools":
			r.Tools = append(r.Tools, readTools(in)...)
		default:
			limitEntries(in, len(r.Fields)+1)
			r.Fields = append(r.Fields, rawjson.Member{Name: string(name), Value: in.Value()})
		}
	}
}

func (r *reader) readInput(in *rawjson.Reader) {
	switch in.Kind() {
	case '"':
		r.Items = append(r.Items, conv.UserSays(conv.Part{Text: in.Text()}))
	case '[':
		for i := range in.Elements() {
			limitEntries(in, i+1)
			r.readItem(in)
			limitEntries(in, r.parts+len(r.hoisted))
		}
	default:
		in.Value()
		in.Fail(errors.New("input must be a string or a list of items"))
	}
}

func (r *reader) readItem(in *rawjson.Reader) {
	switch in.Kind() {
	case '{':
		var wire item
		if raw := in.Span(wire.read); raw != nil {
			r.addItem(&wire, raw)
		}
	case 'n':
		in.Value()
		in.Fail(errors.New("an input item is not an object"))
	default:
		in.FailType()
	}
}

// mostEntries bounds a request's items, parts, tools and fields, as an entry of
// three bytes takes a hundred times that in memory.
const mostEntries = 250_000

func limitEntries(in *rawjson.Reader, entries int) {
	if entries > mostEntries {
		in.Fail(errors.New("it has more than 250,000 items, content parts, tools or fields"))
	}
}

// options are the top-level fields that Patchbay acts on.
type options struct {
	Stream     bool          `json:"stream"`
	ToolChoice rawjson.Value `json:"tool_choice"`
	MaxOutput  float64       `json:"max_output_tokens"`
	CacheKey   string        `json:"prompt_cache_key"`
	Reasoning  struct {
		Effort rawjson.Text `json:"effort"`
	} `json:"reasoning"`
	Text struct {
		Format    conv.Format `json:"format"`
		Verbosity string      `json:"verbosity"`
	} `json:"text"`
}

func (r *reader) readOptions() error {
	var o options
	if err := rawjson.Decode(r.Fields.Value(), &o); err != nil {
		return err
	}
	r.Stream, r.CacheKey, r.MaxOutput = o.Stream, o.CacheKey, int(min(o.MaxOutput, 1<<30))
	r.Effort, r.Verbosity = o.Reasoning.Effort.String(), o.Text.Verbosity
	if o.Text.Format.Type != "text" {
		r.Format = o.Text.Format
	}
	r.Continues = r.Fields.Get("previous_response_id") != nil || r.Fields.Get("conversation") != nil
	switch {
	case r.Model == "":
		return errors.New("it names no model")
	case len(r.Items) == 0 && !r.Continues && r.Fields.Get("prompt") == nil:
		return errors.New("it has no input")
	case r.MaxOutput < 0:
		return errors.New("max_output_tokens is negative")
	}
	return r.readToolChoice(o.ToolChoice)
}
