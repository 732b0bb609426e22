package profile

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/http/httpguts"
)

// Kind is the type of a flag's value.
type Kind string

// The kinds of flag.
const (
	Bool   Kind = "bool"
	Choice Kind = "choice"
	List   Kind = "list"
	Number Kind = "number"
	Text   Kind = "text"
)

// Field describes one flag of Profile.
type Field struct {
	Name    string
	Help    string
	Kind    Kind
	Choices []string // for Choice; the first is the default

	index int
}

var fields = sync.OnceValue(func() []Field {
	var all []Field
	for _, member := range reflect.VisibleFields(reflect.TypeFor[Profile]()) {
		field := Field{Name: member.Tag.Get("flag"), Help: member.Tag.Get("help"), Kind: Text, index: member.Index[0]}
		switch choices := member.Tag.Get("choices"); {
		case choices != "":
			field.Kind, field.Choices = Choice, SplitList(choices)
		case member.Type.Kind() == reflect.Bool:
			field.Kind = Bool
		case member.Type.Kind() == reflect.Int:
			field.Kind = Number
		case member.Type.Kind() == reflect.Slice:
			field.Kind = List
		}
		all = append(all, field)
	}
	return all
})

// Fields lists every flag. Callers must not change the result.
func Fields() []Field { return fields() }

func findField(flag string) (Field, bool) {
	for _, field := range fields() {
		if field.Name == flag {
			return field, true
		}
	}
	return Field{}, false
}

func (p *Profile) member(field Field) reflect.Value {
	return reflect.ValueOf(p).Elem().Field(field.index)
}

// Set changes one flag. A list that starts with "+" adds to the present list;
// any other replaces it.
func (p *Profile) Set(flag, value string) error {
	field, ok := findField(flag)
	if !ok {
		return fmt.Errorf("unknown flag %q", flag)
	}
	if err := field.assign(p.member(field), strings.TrimSpace(value)); err != nil {
		return fmt.Errorf("%s: %w", flag, err)
	}
	return nil
}

func (f Field) assign(member reflect.Value, value string) error {
	switch f.Kind {
	case Bool:
		on, err := ParseBool(value)
		if err != nil {
			return err
		}
		member.SetBool(on)
	case Choice:
		choice, err := ParseChoice(value, f.Choices)
		if err != nil {
			return err
		}
		member.SetString(choice)
	case List:
		added, extends := strings.CutPrefix(value, "+")
		var kept []string
		if extends {
			kept = member.Interface().([]string)
		}
		member.Set(reflect.ValueOf(union(kept, SplitList(added))))
	case Number:
		count, err := ParseCount(value)
		if err != nil {
			return err
		}
		member.SetInt(int64(count))
	case Text:
		// Every text flag is a header name or a protocol word.
		if value != "" && !httpguts.ValidHeaderFieldName(value) {
			return fmt.Errorf("%q is not a single word of letters, digits, - and _", value)
		}
		member.SetString(value)
	}
	return nil
}

// Get returns a flag as text that Set accepts, or "" for an unknown flag.
func (p *Profile) Get(flag string) string {
	field, ok := findField(flag)
	if !ok {
		return ""
	}
	value := p.member(field).Interface()
	if list, ok := value.([]string); ok {
		return strings.Join(list, ",")
	}
	return fmt.Sprint(value)
}

// Learn applies a lesson. Lessons outlive releases, so one that names no flag
// or no longer parses is ignored.
func (p *Profile) Learn(lesson Lesson) {
	value := lesson.Value
	if field, _ := findField(lesson.Flag); field.Kind == List {
		value = "+" + value
	}
	_ = p.Set(lesson.Flag, value)
}

// Check reports the first flag that Set would refuse.
func (f Flags) Check() error {
	var scratch Profile
	for flag, value := range f {
		if err := scratch.Set(flag, value); err != nil {
			return err
		}
	}
	return nil
}

// union never writes to the array behind kept, which other profiles may share.
func union(kept, added []string) []string {
	all := slices.Clip(kept)
	for _, member := range added {
		if !slices.Contains(all, member) {
			all = append(all, member)
		}
	}
	return all
}
