package toolmap

import (
	"bytes"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"patchbay/proxy/internal/rawjson"
)

// deepestFit bounds how far into arguments values are fitted, as each level is read anew.
const deepestFit = 8

// fitter gives a call's values the types that its tool's schema names, where
// only one reading is possible. Text is never changed, nor anything that fits.
type fitter struct {
	schema *tree
	root   forms
}

func newFitter(schema rawjson.Value) *fitter {
	f := &fitter{schema: &tree{raw: schema}}
	f.root = f.formsOf(f.schema)
	return f
}

// forms is what a value may be: the nodes of a schema, with references followed and unions opened.
type forms []*tree

func (f *fitter) formsOf(schemas ...*tree) (all forms) {
	const mostForms = 64
	for read := 0; len(schemas) > 0; read++ {
		if read == mostForms {
			return nil
		}
		node, waiting := schemas[0], len(schemas)-1
		schemas = slices.Clip(schemas[1:])
		if ref := node.get("$ref"); ref != nil {
			schemas = append(schemas, f.schema.follow(ref.raw.Text().String()))
		}
		for _, union := range unions {
			schemas = append(schemas, node.get(union).list()...)
		}
		if len(schemas) == waiting || node.get("type") != nil {
			all = append(all, node)
		}
	}
	return all
}

// allows reports whether a value may have a type. A form that names no type allows all.
func (all forms) allows(kind string) bool {
	return len(all) == 0 || slices.ContainsFunc(all, func(node *tree) bool {
		declared := node.get("type").value()
		return declared == nil || bytes.Contains(declared, []byte(`"`+kind+`"`))
	})
}

// open reports whether nothing is known of a value.
func (all forms) open() bool { return all.allows("anything") }

// inside returns the forms of a member of an object, or of the elements of an array.
func (f *fitter) inside(all forms, container byte, name string) forms {
	var schemas []*tree
	for _, node := range all {
		schema := node.get("items")
		if container == '{' {
			if schema = node.get("properties").get(name); schema == nil {
				schema = node.get("additionalProperties")
			}
		}
		if schema.value().Kind() == '{' {
			schemas = append(schemas, schema)
		}
	}
	return f.formsOf(schemas...)
}

// fit returns the arguments with their values fitted and every other byte kept.
func (f *fitter) fit(arguments rawjson.Value) rawjson.Value {
	if !arguments.IsObject() {
		return arguments
	}
	return f.value(arguments, f.root, 0)
}

// mayChange reports whether fit could change an argument.
func (f *fitter) mayChange(name string) bool {
	all := f.inside(f.root, '{', name)
	return !all.open() && slices.ContainsFunc([]string{"integer", "number", "boolean", "array", "object"}, all.allows)
}

func (f *fitter) value(value rawjson.Value, all forms, depth int) rawjson.Value {
	if depth > deepestFit || len(all) == 0 {
		return value
	}
	if value.Kind() == '"' && !all.allows("string") {
		value = unquoted(value, all)
	}
	switch value.Kind() {
	case '0':
		if !all.open() && (all.allows("integer") || all.allows("number")) {
			return whole(value)
		}
	case '{', '[':
		return f.members(value, all, depth)
	}
	return value
}

func (f *fitter) members(container rawjson.Value, all forms, depth int) rawjson.Value {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(container), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	_, _ = decoder.ReadToken() // the container is valid JSON
	kind, copied := container.Kind(), 0
	inner := f.inside(all, '[', "")
	var fitted rawjson.Value
	for {
		member, err := decoder.ReadValue()
		if kind == '{' && err == nil {
			inner = f.inside(all, kind, rawjson.Value(member).Text().String())
			member, err = decoder.ReadValue()
		}
		if err != nil {
			return append(fitted, container[copied:]...)
		}
		end := int(decoder.InputOffset())
		fitted = append(fitted, container[copied:end-len(member)]...)
		fitted, copied = append(fitted, f.value(rawjson.Value(member), inner, depth+1)...), end
	}
}

// unquoted returns the JSON in a string, if it is of a type that the schema wants.
func unquoted(quoted rawjson.Value, all forms) rawjson.Value {
	inner := rawjson.Value(bytes.TrimSpace(quoted.Unquote()))
	if word := string(inner); word == "True" || word == "False" {
		inner = rawjson.Value(strings.ToLower(word))
	}
	if !inner.Valid() {
		return quoted
	}
	kinds := map[byte]string{'0': "number", 't': "boolean", 'f': "boolean", '[': "array", '{': "object", 'n': "null"}
	isInteger := inner.Kind() == '0' && !bytes.ContainsAny(whole(inner), ".eE")
	if all.allows(kinds[inner.Kind()]) || isInteger && all.allows("integer") {
		return inner
	}
	return quoted
}

// whole writes a whole number without its fraction or exponent. Codex declares
// its counts as numbers, and then refuses 9000.0.
func whole(number rawjson.Value) rawjson.Value {
	const longest, largest = 32, 1 << 53
	if len(number) > longest || !bytes.ContainsAny(number, ".eE") {
		return number
	}
	// The float only rules out exponents that would be costly to work out exactly.
	near, err := strconv.ParseFloat(string(number), 64)
	if err != nil || math.Abs(near) > largest || near == 0 && bytes.ContainsAny(number, "eE") {
		return number
	}
	if exact, ok := new(big.Rat).SetString(string(number)); ok && exact.IsInt() {
		return rawjson.Value(exact.Num().String())
	}
	return number
}
