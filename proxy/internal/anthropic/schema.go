package anthropic

import (
	"slices"

	"patchbay/proxy/internal/rawjson"
)

var (
	bounds = []string{
		"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minLength", "maxLength",
		"minItems", "maxItems", "uniqueItems", "minProperties", "maxProperties", "propertyNames",
	}
	stringFormats = []string{"date-time", "time", "date", "duration", "email", "hostname", "uri", "ipv4", "ipv6", "uuid"}
)

// strictSchema fits a schema to Anthropic's grammar compiler, which wants closed objects,
// and takes no oneOf, no bounds and few formats. Those move to the description, for the model to read.
func strictSchema(schema rawjson.Value) rawjson.Value {
	return rawjson.EditSchema(schema, func(node *rawjson.Object, _ bool) {
		if node.Get("properties") != nil || string(node.Get("type")) == `"object"` {
			node.Set("additionalProperties", rawjson.Value("false"))
		}
		if branches := node.Get("oneOf"); branches != nil && node.Get("anyOf") == nil {
			node.Set("anyOf", branches)
			node.Delete("oneOf")
		}
		for _, bound := range bounds {
			describeInstead(node, bound)
		}
		if !slices.Contains(stringFormats, node.Get("format").Text().String()) {
			describeInstead(node, "format")
		}
	})
}

func describeInstead(node *rawjson.Object, keyword string) {
	if value := node.Get(keyword); value != nil {
		node.Set("description", slices.Concat(node.Get("description").Text(), rawjson.Quote(" ("+keyword+": "+string(value)+")")).Value())
		node.Delete(keyword)
	}
}
