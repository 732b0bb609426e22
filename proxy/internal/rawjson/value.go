package rawjson

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Real clients and gateways send lone surrogates and repeated keys.
var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// Decode unmarshals data. Every Text and Value in the result is a slice of data.
func Decode(data []byte, into any) error { return json.Unmarshal(data, into, lenient) }

// Encode marshals one of our own types, which cannot fail.
func Encode(value any) Value {
	encoded, err := json.Marshal(value, lenient)
	if err != nil {
		panic(err)
	}
	return encoded
}

// Value is one JSON value as it was written. Null decodes as an empty Value.
type Value []byte

// Kind returns the value's first byte, or 0 if it is empty.
func (v Value) Kind() byte { return byte(jsontext.Value(v).Kind()) }

// Valid reports whether v is exactly one JSON value.
func (v Value) Valid() bool { return jsontext.Value(v).IsValid(lenient) }

// IsObject reports whether v is exactly one JSON object.
func (v Value) IsObject() bool { return v.Kind() == '{' && v.Valid() }

// Text returns a string's contents, nothing for null, and other values as their JSON.
func (v Value) Text() Text {
	switch v.Kind() {
	case 0, 'n':
		return nil
	case '"':
		return Text(v[1 : len(v)-1 : len(v)-1])
	}
	return Quote(v)
}

// OneLine turns line ends into spaces, in place, since a line end would end an event.
func (v Value) OneLine() Value {
	if bytes.IndexByte(v, '\n') < 0 && bytes.IndexByte(v, '\r') < 0 {
		return v
	}
	for i, c := range v {
		if c == '\n' || c == '\r' {
			v[i] = ' '
		}
	}
	return v
}

// Unquote returns the plain text of a string value.
func (v Value) Unquote() []byte {
	// The error only reports that invalid UTF-8 was replaced.
	plain, _ := jsontext.AppendUnquote(make([]byte, 0, len(v)), v)
	return plain
}

// Object returns an object's members, or nil if v is not an object.
func (v Value) Object() Object {
	var object Object
	if v.Kind() != '{' || Decode(v, &object) != nil {
		return nil
	}
	return object
}

// Array returns an array's elements, or nil if v is not an array.
func (v Value) Array() []Value {
	var elements []Value
	if v.Kind() != '[' || Decode(v, &elements) != nil {
		return nil
	}
	return elements
}

// UnmarshalJSONFrom keeps the next value without copying it.
func (v *Value) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	value, err := dec.ReadValue()
	*v = Value(slices.Clip(value))
	if v.Kind() == 'n' {
		*v = nil
	}
	return err
}

// MarshalJSON writes the value, or null if it is empty.
func (v Value) MarshalJSON() ([]byte, error) {
	if len(v) == 0 {
		return []byte("null"), nil
	}
	return v, nil
}

// Adjacent splits values that follow each other with nothing but space between.
// It returns nil if any part is not JSON.
func Adjacent(data []byte) []Value {
	var values []Value
	dec := jsontext.NewDecoder(bytes.NewBuffer(data), lenient)
	for end := int64(len(bytes.TrimRight(data, " \t\r\n"))); dec.InputOffset() < end; {
		value, err := dec.ReadValue()
		if err != nil {
			return nil
		}
		values = append(values, Value(slices.Clip(value)))
	}
	return values
}

// Walk calls visit for each string, number and boolean in v, with the name of the last member before it.
func Walk(v Value, visit func(name string, leaf Value)) {
	dec := jsontext.NewDecoder(bytes.NewBuffer(v), lenient)
	for name := ""; ; {
		inside, count := dec.StackIndex(dec.StackDepth())
		if kind := dec.PeekKind(); kind == 0 || bytes.IndexByte([]byte("{}[]"), byte(kind)) >= 0 {
			if _, err := dec.ReadToken(); err != nil {
				return
			}
			continue
		}
		leaf, err := dec.ReadValue()
		switch {
		case err != nil:
			return
		case inside == '{' && count%2 == 0:
			name = Value(leaf).Text().String()
		default:
			visit(name, Value(leaf))
		}
	}
}
