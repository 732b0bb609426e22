package toolmap

import (
	"bytes"
	"slices"

	"patchbay/proxy/internal/rawjson"
	"patchbay/proxy/profile"
)

const emptySchema = `{"type":"object","properties":{}}`

// fitSchema makes a tool's parameters acceptable to a gateway, and reports
// whether Codex had marked any as encrypted. Most pass through untouched.
func fitSchema(schema rawjson.Value, quirks *profile.Profile) (fitted rawjson.Value, encrypted bool) {
	if schema.Kind() != '{' {
		return rawjson.Value(emptySchema), false
	}
	mentions := func(keyword string) bool { return bytes.Contains(schema, []byte(keyword+`"`)) }
	if quirks.InlineRefs && !quirks.NoToolListRepair && mentions("$ref") {
		schema = inlineReferences(schema)
	}
	if quirks.ExplicitTypes || mentions("encrypted") || slices.ContainsFunc(quirks.DropKeywords, mentions) {
		schema = rawjson.EditSchema(schema, func(node *rawjson.Object, isProperty bool) {
			encrypted = encrypted || string(node.Get("encrypted")) == "true"
			node.Delete("encrypted")
			node.Delete(quirks.DropKeywords...)
			if quirks.ExplicitTypes {
				spellOutType(node, isProperty)
			}
		})
	}
	if bytes.HasPrefix(schema, []byte(`{"type":"object","properties":{`)) && !mentions("Of") {
		return schema, encrypted
	}
	return objectRoot(schema.Object()).Value(), encrypted
}

// spellOutType rewrites a node for validators that want exactly one source of its type.
func spellOutType(node *rawjson.Object, isProperty bool) {
	declared := node.Get("type")
	switch {
	case node.Get("$ref") != nil && node.Get("$defs") == nil && node.Get("definitions") == nil:
		*node = rawjson.Object{{Name: "$ref", Value: node.Get("$ref")}}
	case node.Get("anyOf") != nil && declared != nil:
		branches := node.Get("anyOf").Array()
		for i, branch := range branches {
			if object := branch.Object(); object.Get("type") == nil && object.Get("$ref") == nil {
				object.Set("type", declared)
				branches[i] = object.Value()
			}
		}
		node.Set("anyOf", rawjson.ArrayOf(branches))
		node.Delete("type")
	case isProperty && declared == nil && !slices.ContainsFunc(unions, func(union string) bool { return node.Get(union) != nil }):
		node.Set("type", rawjson.Encode(impliedType(*node)))
	}
}

func impliedType(node rawjson.Object) string {
	example := node.Get("const")
	if choices := node.Get("enum").Array(); len(choices) > 0 {
		example = choices[0]
	}
	switch {
	case node.Get("properties") != nil, node.Get("additionalProperties") != nil, example.Kind() == '{':
		return "object"
	case node.Get("items") != nil, example.Kind() == '[':
		return "array"
	case example.Kind() == '0', node.Get("minimum") != nil, node.Get("maximum") != nil:
		return "number"
	case example.Kind() == 't', example.Kind() == 'f':
		return "boolean"
	}
	return "string"
}
