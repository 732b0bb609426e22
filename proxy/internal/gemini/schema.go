package gemini

import (
	"bytes"
	"slices"
	"strings"

	"patchbay/proxy/internal/rawjson"
)

// fitSchema rewrites the two parts of JSON Schema that Gemini gets wrong: it ignores
// const, and refuses $ref beside any keyword that does not start with $.
func fitSchema(schema rawjson.Value) rawjson.Value {
	if !bytes.Contains(schema, []byte(`"$ref"`)) && !bytes.Contains(schema, []byte(`"const"`)) {
		return schema
	}
	return rawjson.EditSchema(schema, func(node *rawjson.Object, _ bool) {
		if only := node.Get("const"); only.Kind() == '"' || only.Kind() == '0' {
			node.Set("enum", rawjson.ArrayOf([]rawjson.Value{only}))
			node.Delete("const")
		}
		hasSiblings := slices.ContainsFunc(*node, func(member rawjson.Member) bool { return !strings.HasPrefix(member.Name, "$") })
		if target := node.Get("$ref"); target != nil && hasSiblings && node.Get("anyOf") == nil {
			// A choice of one branch means the same, and keeps the description.
			node.Set("anyOf", rawjson.ArrayOf([]rawjson.Value{rawjson.Object{{Name: "$ref", Value: target}}.Value()}))
			node.Delete("$ref")
		}
	})
}
