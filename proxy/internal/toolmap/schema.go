package toolmap

import (
	"bytes"
	"slices"

	"patchbay/proxy/internal/rawjson"
	"patchbay/proxy/profile"
)

const emptySchema = `{"type":"object","properties":{}}`

var unions = []string{"anyOf", "oneOf", "allOf"}

// fitSchema makes a tool's parameters acceptable to a gateway, and reports
// whether Codex had marked any as encrypted. Most pass through untouched.
func fitSchema(schema rawjson.Value, quirks *profile.Profile) (fitted rawjson.Value, encrypted bool) {
	if schema.Kind() != '{' {
		return rawjson.Value(emptySchema), false
	}
	mentions := func(keyword string) bool { return bytes.Contains(schema, []byte(keyword+`"`)) }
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

// objectRoot gives a schema the plain object root that OpenAI and Anthropic demand.
// A union's branches become optional properties; Codex still checks each call.
func objectRoot(root rawjson.Object) rawjson.Object {
	properties, required := root.Get("properties").Object(), root.Get("required").Array()
	for _, union := range unions {
		for _, branch := range root.Get(union).Array() {
			members := resolve(root, branch.Object())
			for _, property := range members.Get("properties").Object() {
				properties.Set(property.Name, either(properties.Get(property.Name), property.Value))
			}
			if union == "allOf" {
				required = append(required, members.Get("required").Array()...)
				root.Set("required", rawjson.ArrayOf(required))
			}
		}
	}
	root.Delete(unions...)
	root.Set("type", rawjson.Value(`"object"`))
	root.Set("properties", properties.Value())
	return root
}

// resolve follows a reference to one of the root's own definitions.
func resolve(root, node rawjson.Object) rawjson.Object {
	for _, holder := range []string{"$defs", "definitions"} {
		if name, found := bytes.CutPrefix(node.Get("$ref").Text(), []byte("#/"+holder+"/")); found {
			return root.Get(holder).Object().Get(string(name)).Object()
		}
	}
	return node
}

func either(first, second rawjson.Value) rawjson.Value {
	if first == nil || bytes.Equal(first, second) {
		return second
	}
	branches := []rawjson.Value{first}
	if object := first.Object(); len(object) == 1 && object.Get("anyOf") != nil {
		branches = object.Get("anyOf").Array()
	}
	return rawjson.Object{{Name: "anyOf", Value: rawjson.ArrayOf(append(branches, second))}}.Value()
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
