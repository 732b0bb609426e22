package responses

import (
	"cmp"
	"errors"

	"github.com/go-json-experiment/json/jsontext"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
)

// maxToolDepth bounds JSON nesting where a tool list starts, and so the nesting of namespaces.
const maxToolDepth = 32

type tool struct {
	Type        rawjson.Text  `json:"type"`
	Name        rawjson.Text  `json:"name"`
	Description rawjson.Text  `json:"description"`
	Parameters  rawjson.Value `json:"parameters"`
	Strict      rawjson.Value `json:"strict"`
	Format      rawjson.Value `json:"format"`
	Tools       toolList      `json:"tools"`
}

type toolList []conv.Tool

func (list *toolList) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '[' {
		if value, err := dec.ReadValue(); err != nil || value.Kind() == 'n' || dec.StackDepth() > 1 {
			return err
		}
		return errors.New("tools must be a list")
	}
	if dec.StackDepth() > maxToolDepth {
		return errors.New("tool namespaces are nested too deeply")
	}
	tools := 0
	return eachEntry(dec, func(dec *jsontext.Decoder) error {
		before := len(*list)
		err := list.readTool(dec)
		if tools += countTools((*list)[before:]); tools > mostEntries {
			return errCrowded
		}
		return err
	})
}

func countTools(tools []conv.Tool) int {
	count := len(tools)
	for i := range tools {
		count += countTools(tools[i].Members)
	}
	return count
}

func (list *toolList) readTool(dec *jsontext.Decoder) error {
	if kind := dec.PeekKind(); kind != '{' && dec.StackDepth() > 2 {
		return dec.SkipValue() // in an item that lists something else under "tools"
	}
	var wire tool
	raw, err := rawjson.DecodeSpan(dec, &wire)
	if err != nil {
		return err
	}
	format := wire.Format.Object()
	declared := conv.Tool{
		Type: cmp.Or(wire.Type.String(), "function"), Name: wire.Name.String(),
		Description: wire.Description, Parameters: wire.Parameters, Strict: wire.Strict,
		Syntax: format.Get("syntax").Text(), Grammar: format.Get("definition").Text(),
		Members: wire.Tools, Raw: raw,
	}
	if declared.Name == "" && dec.StackDepth() == 2 && (declared.Type == "function" || declared.Type == "custom") {
		return errors.New("a " + declared.Type + " tool has no name")
	}
	*list = append(*list, declared)
	return nil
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
