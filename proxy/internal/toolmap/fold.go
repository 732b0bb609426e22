package toolmap

import (
	"bytes"
	"cmp"
	"slices"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
	"patchbay/proxy/record"
)

const (
	otherToolsName        = "call_other_tool"
	otherToolsDescription = "Calls one of the tools that the instructions list under Other tools."
	otherToolsSchema      = `{"type":"object","properties":{"tool":{"type":"string","description":"The tool's name."},` +
		`"arguments":{"type":"string","description":"The tool's arguments, as a JSON object."}},"required":["tool","arguments"]}`
	otherToolsHeading = `# Other tools\n\nThese tools work like the rest, but you must call them through `
)

// fold takes the tools that the gateway would refuse, for their number or their
// schemas, out of the list. They are described in words, and called through one function.
func (m *Map) fold() {
	quirks := m.options.Profile
	if quirks.NoToolListRepair || !m.chooseFolded() {
		return
	}
	m.otherTools = &entry{ToolName: conv.ToolName{Name: otherToolsName}}
	m.claimName(m.otherTools)
	m.OtherTools = rawjson.Text(otherToolsHeading + m.otherTools.flat + ".")
	all := m.Functions
	m.Functions = nil
	for i, function := range all {
		if !m.entries[i].folded {
			m.Functions = append(m.Functions, function)
			continue
		}
		pieces := slices.Concat([]rawjson.Text{rawjson.Text(`\n\n## ` + function.Name + `\n`)}, function.Description)
		for _, piece := range append(pieces, rawjson.Text(`\nArguments: `), rawjson.Quote(function.Parameters)) {
			m.OtherTools = append(m.OtherTools, piece...)
		}
	}
	m.options.Note(record.Repair, "offered %d tools through %s, as the gateway cannot take them in its list", len(all)-len(m.Functions), m.otherTools.flat)
	description := []rawjson.Text{rawjson.Text(otherToolsDescription)}
	m.Functions = append(m.Functions, conv.Function{Name: m.otherTools.flat, Description: description, Parameters: rawjson.Value(otherToolsSchema)})
}

// chooseFolded marks the tools to fold, and reports whether there are any. The
// last go first, and Codex's own tools, which have no namespace, last of all.
func (m *Map) chooseFolded() bool {
	quirks := m.options.Profile
	if quirks.MaxTools == 0 && !quirks.PlainSchemas {
		return false
	}
	var listed []*entry
	for i, e := range m.entries {
		if e.folded = quirks.PlainSchemas && !isPlain(m.Functions[i].Parameters.Object(), 0); !e.folded {
			listed = append(listed, e)
		}
	}
	room := cmp.Or(quirks.MaxTools, len(listed)+len(m.Hosted)+1) - len(m.Hosted)
	if len(listed) == len(m.entries) && len(listed) <= room {
		return false
	}
	slices.SortStableFunc(listed, func(a, b *entry) int { return min(len(a.path), 1) - min(len(b.path), 1) })
	for _, e := range listed[min(max(room-1, 0), len(listed)):] {
		e.folded = true
	}
	return true
}

// isPlain reports whether a schema has only what every gateway takes.
func isPlain(node rawjson.Object, depth int) bool {
	const deepest = 4
	kind := node.Get("type")
	if depth > deepest || kind.Kind() != '"' || slices.ContainsFunc(node, func(member rawjson.Member) bool { return !isPlainKeyword(member, kind) }) {
		return false
	}
	properties := node.Get("properties").Object()
	switch string(kind) {
	case `"array"`:
		return isPlain(node.Get("items").Object(), depth+1)
	case `"object"`:
		unknown := func(name rawjson.Value) bool { return properties.Get(name.Text().String()) == nil }
		intricate := func(property rawjson.Member) bool {
			return !isSafe(property.Name) || !isPlain(property.Value.Object(), depth+1)
		}
		return (depth == 0 || len(properties) > 0) && !slices.ContainsFunc(node.Get("required").Array(), unknown) && !slices.ContainsFunc(properties, intricate)
	}
	return slices.Contains([]string{`"string"`, `"number"`, `"integer"`, `"boolean"`}, string(kind))
}

func isPlainKeyword(member rawjson.Member, kind rawjson.Value) bool {
	const mostChoices = 50
	switch member.Name {
	case "additionalProperties":
		return string(member.Value) == "false"
	case "enum":
		return string(kind) == `"string"` && len(member.Value.Array()) <= mostChoices && !bytes.Contains(member.Value, []byte(`""`))
	}
	return slices.Contains([]string{"type", "description", "properties", "required", "items"}, member.Name)
}

// refold writes a past call of a folded tool as the model must make it.
func (m *Map) refold(call *conv.Call) {
	if e := m.byFlat[call.Name]; e != nil && e.folded {
		var b rawjson.Builder
		call.Arguments = b.Object("").String("tool", call.Name).Quoted("arguments", call.Arguments).End().Bytes()
		call.Name = m.otherTools.flat
	}
}

// unfold reads a call of the function that stands for the folded tools.
func unfold(arguments rawjson.Value) (name string, inner rawjson.Value) {
	envelope := arguments.Object()
	if inner = envelope.Get("arguments"); inner.Kind() == '"' {
		inner = inner.Unquote()
	}
	return envelope.Get("tool").Text().String(), inner
}
