package toolmap

import (
	"fmt"
	"testing"

	"patchbay/proxy/internal/rawjson"
)

func BenchmarkLargeSchema(b *testing.B) {
	for _, count := range []int{500, 5000} {
		var properties, definitions, values rawjson.Object
		for i := range count {
			name := fmt.Sprint("p", i)
			properties = append(properties, rawjson.Member{Name: name, Value: rawjson.Value(`{"$ref":"#/$defs/` + name + `"}`)})
			definitions = append(definitions, rawjson.Member{Name: name, Value: rawjson.Value(`{"type":"integer"}`)})
			values = append(values, rawjson.Member{Name: name, Value: rawjson.Value(`"1"`)})
		}
		schema, arguments := rawjson.Object{{Name: "properties", Value: properties.Value()}, {Name: "$defs", Value: definitions.Value()}}.Value(), values.Value()
		b.Run(fmt.Sprint("fit/", count), func(b *testing.B) {
			for b.Loop() {
				newFitter(schema).fit(arguments)
			}
		})
		b.Run(fmt.Sprint("inline/", count), func(b *testing.B) {
			for b.Loop() {
				inlineReferences(schema)
			}
		})
	}
}
