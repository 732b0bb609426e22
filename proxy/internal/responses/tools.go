package responses

import (
	"cmp"
	"errors"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
)

// maxToolDepth bounds JSON nesting where a tool list starts, and so the nesting of namespaces.
const maxToolDepth = 32

type tool struct {
	Type        rawjson.Text
	Name        rawjson.Text
	Description rawjson.Text
	Parameters  rawjson.Value
	Strict      rawjson.Value
	Format      rawjson.Value
	Tools       []conv.Tool
}

func (t *tool) read(in *rawjson.Reader) {
	for name := range in.Members() {
		switch string(name) {
		case "type":
			t.Type = in.Text()
		case "name":
			t.Name = in.Text()
		case "description":
			t.Description = in.Text()
		case "parameters":
			t.Parameters = in.Value()
		case "strict":
			t.Strict = in.Value()
		case "format":
			t.Format = in.Value()
		case "tools":
			t.Tools = readTools(in)
		default:
			in.Value()
		}
	}
}

func readTools(in *rawjson.Reader) (tools []conv.Tool) {
	if in.Kind() != '[' {
		if in.Value() != nil && in.Depth() == 1 {
			in.Fail(errors.New("tools must be a list"))
		}
		return nil
	}
	if in.Depth() > maxToolDepth {
		in.Fail(errors.New("tool namespaces are nested too deeply"))
	}
	count := 0
	for i := range in.Elements() {
		switch kind := in.Kind(); {
		case kind != '{' && in.Depth() > 2:
			in.Value() // in an item that lists something else under "tools"
		case kind != '{':
			in.FailType()
		default:
			tools = append(tools, readTool(in))
			count += countTools(tools[len(tools)-1:])
		}
		limitEntries(in, max(i+1, count))
	}
	return tools
}

func countTools(tools []conv.Tool) int {
	count := len(tools)
	for i := range tools {
		count += countTools(tools[i].Members)
	}
	return count
}

func readTool(in *rawjson.Reader) conv.Tool {
	var wire tool
	raw := in.Span(wire.read)
	format := wire.Format.Object()
	declared := conv.Tool{
		Type: cmp.Or(wire.Type.String(), "function"), Name: wire.Name.String(),
		Description: wire.Description, Parameters: wire.Parameters, Strict: wire.Strict,
		Syntax: format.Get("syntax").Text(), Grammar: format.Get("definition").Text(),
		Members: wire.Tools, Raw: raw,
	}
	if declared.Name == "" && in.Depth() == 2 && (declared.Type == "function" || declared.Type == "custom") {
		in.Fail(errors.New("a " + declared.Type + " tool has no name"))
	}
	return declared
}

type toolChoice struct {
	Type      string       `json:"type"`
	Name      string       `json:"name"`
	Namespace string       `json:"namespace"`
	Mode      string       `json:"mode"`
	Tools     []toolChoice `json:"tools"`
}

func (c toolChoice) toolName() conv.ToolName {
	return conv.ToolName{Namespace: c.Namespace, Name: cmp.Or(c.Name, c.Type)}
}

func (r *reader) readToolChoice(value rawjson.Value) error {
	if value.Kind() != '{' {
		r.ToolChoice.Mode = value.Text().String()
	} else {
		var choice toolChoice
		if err := rawjson.Decode(value, &choice); err != nil {
			return errors.New("tool_choice has the wrong form")
		}
		r.ToolChoice.Mode = cmp.Or(choice.Mode, "required")
		if choice.Type != "allowed_tools" {
			r.ToolChoice.Named = new(choice.toolName())
		}
		for _, allowed := range choice.Tools {
			r.ToolChoice.Allowed = append(r.ToolChoice.Allowed, allowed.toolName())
		}
	}
	switch r.ToolChoice.Mode {
	case "", "auto", "none", "required":
		return nil
	}
	return errors.New("tool_choice must be auto, none, required or a tool")
}
