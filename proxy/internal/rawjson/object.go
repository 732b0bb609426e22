package rawjson

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// Member is one name and value of an object.
type Member struct {
	Name  string
	Value Value
}

// Object is a JSON object whose members keep their order and spelling, for
// editing JSON whose shape belongs to someone else.
type Object []Member

// UnmarshalJSONFrom reads one level of an object.
func (o *Object) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	*o = make(Object, 0, 8)
	r := Reader{dec: dec, data: dec.UnreadBuffer(), start: int(dec.InputOffset())}
	for name := range r.Members() {
		*o = append(*o, Member{string(name), r.Value()})
	}
	return r.err
}

// Get returns a member's value, which is empty if it is null or missing.
func (o Object) Get(name string) Value {
	for _, member := range o {
		if member.Name == name {
			return member.Value
		}
	}
	return nil
}

// Set replaces a member, or adds it at the end.
func (o *Object) Set(name string, value Value) {
	if i := slices.IndexFunc(*o, func(m Member) bool { return m.Name == name }); i >= 0 {
		(*o)[i].Value = value
		return
	}
	*o = append(*o, Member{name, value})
}

// Delete removes members.
func (o *Object) Delete(names ...string) {
	*o = slices.DeleteFunc(*o, func(m Member) bool { return slices.Contains(names, m.Name) })
}

// Value returns the object as JSON.
func (o Object) Value() Value {
	var b Builder
	return b.Object("").Members(o).End().Bytes()
}

// ArrayOf returns elements as a JSON array.
func ArrayOf(elements []Value) Value {
	var b Builder
	return b.Values("", elements).Bytes()
}
