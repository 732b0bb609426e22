package proxytest

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Checks that several wires share.

const alphanumerics = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

func safeName(name string) bool {
	return name != "" && strings.Trim(name, alphanumerics+"_-") == ""
}

func isObject(text string) bool {
	value := jsontext.Value(text)
	return value.IsValid() && value.Kind() == '{'
}

func isImageURL(url string) bool {
	return strings.HasPrefix(url, "http://") || strings.HasPrefix(url, "https://") ||
		strings.HasPrefix(url, "data:image/") && strings.Contains(url, ";base64,")
}

// checkTools applies the rules for declared tools and the choice among them.
func checkTools(r *Request) *Error {
	seen := map[[2]string]bool{}
	for i, tool := range r.Tools {
		param := fmt.Sprintf("tools[%d]", i)
		switch root := decode[schema](tool.Parameters); {
		case tool.Type != "function" && tool.Type != "custom":
			continue
		case !safeName(tool.Name):
			return invalid(param+".name", "Invalid '%s.name': string does not match pattern. Expected a string that matches the pattern '^[a-zA-Z0-9_-]+$'.", param)
		case len(tool.Name) > 64 && tool.Namespace == "":
			return invalid(param+".name", "Invalid '%s.name': string too long. Expected a string with maximum length 64, but got a string with length %d instead.", param, len(tool.Name))
		case seen[[2]string{tool.Namespace, tool.Name}]:
			return invalid("tools", "tools: Tool names must be unique.")
		case tool.Parameters != nil && plain(root.Type) != "object":
			return invalid(param+".parameters", `Invalid schema for function '%s': schema must be a JSON Schema of 'type: "object"', got 'type: %s'.`, tool.Name, root.Type)
		}
		seen[[2]string{tool.Namespace, tool.Name}] = true
	}
	named := !slices.Contains([]string{"", "auto", "none", "required"}, r.ToolChoice)
	if named && !slices.ContainsFunc(r.Tools, func(t Tool) bool { return t.Name == r.ToolChoice }) {
		return invalid("tool_choice", "Tool choice '%s' not found in 'tools' parameter.", r.ToolChoice)
	}
	return nil
}

// unpaired finds the first call whose result does not directly follow it, or the
// first result that answers no open call.
func unpaired(messages []Message) (unanswered, orphan string, found bool) {
	var open []string
	for _, m := range append(slices.Clip(messages), Message{}) {
		if m.Role == "tool" {
			i := slices.Index(open, m.CallID)
			if i < 0 {
				return "", m.CallID, true
			}
			open = slices.Delete(open, i, i+1)
			continue
		}
		if len(open) > 0 {
			return open[0], "", true
		}
		for _, call := range m.Calls {
			open = append(open, call.ID)
		}
	}
	return "", "", false
}

func repeatedCallID(r *Request) (id string, found bool) {
	seen := map[string]bool{}
	for _, call := range r.Calls() {
		if seen[call.ID] {
			return call.ID, true
		}
		seen[call.ID] = true
	}
	return "", false
}

// schema is one level of a JSON Schema.
type schema struct {
	Type       jsontext.Value            `json:"type"`
	Properties map[string]jsontext.Value `json:"properties"`
	Defs       map[string]jsontext.Value `json:"$defs"`
	Items      jsontext.Value            `json:"items"`
	AnyOf      []jsontext.Value          `json:"anyOf"`
	OneOf      []jsontext.Value          `json:"oneOf"`
	AllOf      []jsontext.Value          `json:"allOf"`
}

// keywords is one level of a JSON Schema, by keyword.
type keywords map[string]jsontext.Value

func (k keywords) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return k[name] != nil })
}

// anySchema reports whether bad holds for a schema or one nested in it.
func anySchema(value jsontext.Value, bad func(keywords) bool) bool {
	if value.Kind() != '{' {
		return false
	}
	s := decode[schema](value)
	nested := slices.Concat(slices.Collect(maps.Values(s.Properties)), slices.Collect(maps.Values(s.Defs)), s.AnyOf, s.OneOf, s.AllOf)
	return bad(decode[keywords](value)) ||
		slices.ContainsFunc(append(nested, s.Items), func(v jsontext.Value) bool { return anySchema(v, bad) })
}

// firstUnknown returns a member of object that is not among the known names,
// which are separated by spaces.
func firstUnknown(object map[string]jsontext.Value, known string) string {
	for _, name := range slices.Sorted(maps.Keys(object)) {
		if !slices.Contains(strings.Fields(known), name) {
			return name
		}
	}
	return ""
}
