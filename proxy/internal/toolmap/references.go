package toolmap

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"patchbay/proxy/internal/rawjson"
)

// references finds what each $ref in one schema points to.
type references struct {
	root  rawjson.Value
	found map[string]rawjson.Object
}

// find returns nil for a reference that leads nowhere or outside the schema.
func (r *references) find(ref string) rawjson.Object {
	if node, known := r.found[ref]; known {
		return node
	}
	if r.found == nil {
		r.found = map[string]rawjson.Object{}
	}
	r.found[ref] = follow(r.root, ref).Object()
	return r.found[ref]
}

func follow(value rawjson.Value, ref string) rawjson.Value {
	pointer, err := url.PathUnescape(ref)
	steps := strings.Split(pointer, "/")
	if err != nil || steps[0] != "#" {
		return nil
	}
	for _, step := range steps[1:] {
		elements := value.Array()
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(elements) {
			value = elements[i]
		} else {
			value = value.Object().Get(strings.NewReplacer("~1", "/", "~0", "~").Replace(step))
		}
	}
	return value
}

// mostInlined bounds the bytes that inlining adds to one schema, since definitions that share others multiply.
const mostInlined = 64 << 10

// inlineReferences puts each definition in the place of the references to it.
// Where a definition holds itself, the inner one keeps only its type.
func inlineReferences(schema rawjson.Value) rawjson.Value {
	in := inliner{refs: references{root: schema}}
	return in.schema(schema, []string{"#"})
}

type inliner struct {
	refs  references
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
	target := in.refs.find(ref)
	if !slices.Contains(within, ref) && len(within) < deepest && in.added < mostInlined {
		value := target.Value()
		in.added += len(value)
		return in.schema(value, append(slices.Clip(within), ref)).Object()
	}
	note := "Has the form of " + ref[strings.LastIndexByte(ref, '/')+1:] + ", as above."
	stub := rawjson.Object{{Name: "description", Value: rawjson.Encode(note)}}
	if kind := target.Get("type"); kind != nil {
		stub.Set("type", kind)
	}
	if string(target.Get("type")) == `"array"` {
		stub.Set("items", rawjson.Value("{}")) // validators want every array to have this
	}
	return stub
}
