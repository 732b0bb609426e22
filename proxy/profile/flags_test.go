package profile

import (
	"slices"
	"strings"
	"testing"
)

func TestSetReadsValuesAsPeopleTypeThem(t *testing.T) {
	for _, test := range []struct{ flag, typed, want string }{
		{"token_cap", " Max-Completion-Tokens\r\n", "max_completion_tokens"},
		{"effort_field", "reasoning.effort", "reasoning.effort"},
		{"no_images", "YES", "true"},
		{"no_images", "off", "false"},
		{"omit", "store, user  store", "store,user"},
		{"omit", `["store", "user"]`, "store,user"},
		{"drop_keywords", "$schema,minLength", "$schema,minLength"},
		{"session_header", "X-Thread", "X-Thread"},
	} {
		var p Profile
		if err := p.Set(test.flag, test.typed); err != nil || p.Get(test.flag) != test.want {
			t.Errorf("%s = %q gives %q, %v; want %q", test.flag, test.typed, p.Get(test.flag), err, test.want)
		}
	}
}

func TestSetNamesTheFault(t *testing.T) {
	for _, test := range []struct{ flag, typed, want string }{
		{"colour", "red", `unknown flag "colour"`},
		{"call_ids", "long", "safe, alnum9"},
		{"no_images", "maybe", "neither true nor false"},
		{"session_header", "X-A\r\nX-B: 1", "single word"},
	} {
		if err := (Flags{test.flag: test.typed}).Check(); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s = %q: error %v, want one with %q", test.flag, test.typed, err, test.want)
		}
	}
}

func TestEveryFieldRoundTrips(t *testing.T) {
	p := Resolve(nil, Chat, "kimi-k3")
	for _, field := range Fields() {
		var copied Profile
		if err := copied.Set(field.Name, p.Get(field.Name)); err != nil || copied.Get(field.Name) != p.Get(field.Name) || field.Help == "" {
			t.Errorf("%+v does not round-trip: %v", field, err)
		}
	}
}

func TestLearnLeavesCopiesAlone(t *testing.T) {
	shared := Profile{Omit: append(make([]string, 0, 8), "user")}
	first, second := shared, shared
	first.Learn(Lesson{Flag: "omit", Value: "store"})
	first.Learn(Lesson{Flag: "omit", Value: "store"})
	second.Learn(Lesson{Flag: "omit", Value: "metadata"})
	second.Learn(Lesson{Flag: "no_images", Value: "true"})
	second.Learn(Lesson{Flag: WireFlag, Value: "chat"})
	if !slices.Equal(first.Omit, []string{"user", "store"}) || !slices.Equal(second.Omit, []string{"user", "metadata"}) || !second.NoImages {
		t.Errorf("first omits %v; second omits %v with no_images %v", first.Omit, second.Omit, second.NoImages)
	}
}
