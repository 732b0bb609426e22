package toolmap

import (
	"slices"

	"patchbay/proxy/internal/rawjson"
)

var unions = []string{"anyOf", "oneOf", "allOf"}

// objectRoot gives a schema the plain object root that OpenAI and Anthropic demand.
// A union's branches become optional properties; Codex still checks each call.
func objectRoot(root rawjson.Object) rawjson.Object {
	root.Set("type", rawjson.Value(`"object"`))
	root.Set("properties", root.Get("properties").Object().Value())
	if slices.ContainsFunc(unions, func(union string) bool { return root.Get(union) != nil }) {
		mergeBranches(&root)
	}
	root.Delete(unions...)
	return root
}

func mergeBranches(root *rawjson.Object) {
	m := merger{forms: map[string][]rawjson.Value{}, seen: map[[2]string]bool{}}
	m.add(*root, true)
	definitions := definitionsOf(*root)
	for _, union := range unions {
		for _, value := range root.Get(union).Array() {
			branch := value.Object()
			if ref := branch.Get("$ref").Text().String(); definitions[ref] != nil {
				branch = definitions[ref].Object()
				delete(definitions, ref) // a second use adds nothing
			}
			m.add(branch, union == "allOf")
		}
	}
	root.Set("properties", m.properties().Value())
	if len(m.required) > 0 {
		root.Set("required", rawjson.ArrayOf(m.required))
	}
}

// definitionsOf returns a root's own definitions by their references.
func definitionsOf(root rawjson.Object) map[string]rawjson.Value {
	definitions := map[string]rawjson.Value{}
	for _, holder := range []string{"$defs", "definitions"} {
		for _, definition := range root.Get(holder).Object() {
			definitions["#/"+holder+"/"+definition.Name] = definition.Value
		}
	}
	return definitions
}

// merger gathers the properties of several schemas, each with every form that it takes.
type merger struct {
	names    []string
	forms    map[string][]rawjson.Value
	required []rawjson.Value
	seen     map[[2]string]bool
}

func (m *merger) add(schema rawjson.Object, binding bool) {
	for _, property := range schema.Get("properties").Object() {
		if m.forms[property.Name] == nil {
			m.names = append(m.names, property.Name)
		}
		if m.isNew("properties/"+property.Name, property.Value) {
			m.forms[property.Name] = append(m.forms[property.Name], property.Value)
		}
	}
	for _, name := range schema.Get("required").Array() {
		if binding && m.isNew("required", name) {
			m.required = append(m.required, name)
		}
	}
}

func (m *merger) isNew(place string, value rawjson.Value) bool {
	key := [2]string{place, string(value)}
	seen := m.seen[key]
	m.seen[key] = true
	return !seen
}

func (m *merger) properties() rawjson.Object {
	properties := make(rawjson.Object, len(m.names))
	for i, name := range m.names {
		forms := m.forms[name]
		properties[i] = rawjson.Member{Name: name, Value: forms[0]}
		if len(forms) > 1 {
			properties[i].Value = rawjson.Object{{Name: "anyOf", Value: rawjson.ArrayOf(forms)}}.Value()
		}
	}
	return properties
}
