package toolmap

import (
	"slices"
	"strings"

	"patchbay/proxy/internal/rawjson"
)

// mostInlined bounds the bytes that inlining adds to one schema, since definitions that share others multiply.
const mostInlined = 64 << 10

// inlineReferences puts each definition in the place of the references to it.
// Where a definition holds itself, the inner one keeps only its type.
func inlineReferences(schema rawjson.Value) rawjson.Value {
	in := inliner{root: &tree{raw: schema}}
	return in.schema(schema, []string{"#"})
}

type inliner struct {
	root  *tree
	added int
}

func (in *inliner) schema(schema rawjson.Value, within []string) rawjson.Value {
	return rawjson.EditSchema(schema, func(node *rawjson.Object, _ bool) {
		node.Delete("$defs", "definitions")
		if ref := node.Get("$ref"); ref != nil {
			node.Delete("$ref")
			for _, member := range in.definition(ref.Text().String(), within) {
				if node.Get(member.Name) == nil {
					node.Set(member.Name, member.Value)
				}
			}
		}
	})
}

func (in *inliner) definition(ref string, within []string) rawjson.Object {
	const deepest = 16
	target := in.root.follow(ref)
	if !slices.Contains(within, ref) && len(within) < deepest && in.added < mostInlined {
		value := target.value().Object().Value()
		in.added += len(value)
		return in.schema(value, append(slices.Clip(within), ref)).Object()
	}
	note := "Has the form of " + ref[strings.LastIndexByte(ref, '/')+1:] + ", as above."
	stub := rawjson.Object{{Name: "description", Value: rawjson.Encode(note)}}
	if kind := target.get("type").value(); kind != nil {
		stub.Set("type", kind)
	}
	if string(target.get("type").value()) == `"array"` {
		stub.Set("items", rawjson.Value("{}")) // validators want every array to have this
	}
	return stub
}
