package toolmap

import (
	"net/url"
	"strconv"
	"strings"

	"patchbay/proxy/internal/rawjson"
)

// tree is a part of a schema whose members are read once, when one is first asked for,
// so that many look-ups in a large schema cost no more than reading it. Nil is a missing part.
type tree struct {
	raw      rawjson.Value
	members  map[string]*tree // nil until raw has been read; an array's elements are there by index
	elements []*tree
}

func (t *tree) value() rawjson.Value {
	if t == nil {
		return nil
	}
	return t.raw
}

// get returns nil for a member that is missing or null.
func (t *tree) get(name string) *tree {
	if t == nil {
		return nil
	}
	t.read()
	if member := t.members[name]; member.value() != nil {
		return member
	}
	return nil
}

func (t *tree) list() []*tree {
	if t == nil {
		return nil
	}
	t.read()
	return t.elements
}

func (t *tree) read() {
	if t.members != nil {
		return
	}
	t.members = map[string]*tree{}
	for _, member := range t.raw.Object() {
		if t.members[member.Name] == nil {
			t.members[member.Name] = &tree{raw: member.Value}
		}
	}
	for i, element := range t.raw.Array() {
		t.elements = append(t.elements, &tree{raw: element})
		t.members[strconv.Itoa(i)] = t.elements[i]
	}
}

// follow returns what a $ref points to in the schema t, or nil if it leads nowhere or outside.
func (t *tree) follow(ref string) *tree {
	pointer, err := url.PathUnescape(ref)
	steps := strings.Split(pointer, "/")
	if err != nil || steps[0] != "#" {
		return nil
	}
	for _, step := range steps[1:] {
		t = t.get(strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~"))
	}
	return t
}
