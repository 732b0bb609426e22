package toolmap

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"patchbay/proxy/internal/rawjson"
)

func FuzzFit(f *testing.F) {
	f.Add([]byte(runSchema), []byte(`{"cmd":"1","ms":"9e3","n":2.0,"tty":"True","rule":"[\"a\"]","node":"{\"kids\":[{\"size\":\"3\"}]}"}`))
	f.Add([]byte(`{"properties":{"a":{"$ref":"#/anyOf/0"},"b":{"$ref":"#"}},"anyOf":[{"type":"integer"}]}`), []byte(`{"a":"1","b":{"a":"2"}}`))
	f.Fuzz(func(t *testing.T, schema, arguments []byte) {
		if !rawjson.Value(schema).IsObject() {
			return
		}
		if inlined := inlineReferences(schema); !inlined.IsObject() {
			t.Fatalf("inlining gave %s", inlined)
		}
		fitted := newFitter(schema).fit(arguments)
		if !rawjson.Value(arguments).IsObject() && !bytes.Equal(fitted, arguments) {
			t.Fatalf("what is no object became %s", fitted)
		}
		sameName := func(a, b rawjson.Member) bool { return a.Name == b.Name }
		if rawjson.Value(arguments).IsObject() != fitted.IsObject() || !slices.EqualFunc(rawjson.Value(arguments).Object(), fitted.Object(), sameName) {
			t.Fatalf("the arguments became %s", fitted)
		}
		if again := newFitter(schema).fit(fitted); !bytes.Equal(again, fitted) {
			t.Fatalf("%s was fitted again, to %s", fitted, again)
		}
	})
}

func FuzzMendPatch(f *testing.F) {
	f.Add("*** Begin Patch ***\n*** create file: a ***\n+new\n+*** End Patch")
	f.Add("**update file:b\r\n@@\r\n-old\r\n same\r\n**End Patch**\n*** Begin Patch\n*** Delete File: c\n*** End of Patch\n")
	content := func(patch []byte) []string {
		return slices.DeleteFunc(strings.Split(string(bytes.TrimSpace(patch)), "\n"), func(line string) bool { return strings.HasPrefix(line, "**") })
	}
	f.Fuzz(func(t *testing.T, patch string) {
		mended := mendPatch([]byte(patch))
		if string(mended) == patch {
			return
		}
		if !bytes.HasPrefix(mended, []byte(patchStart+"\n")) || !bytes.HasSuffix(mended, []byte("\n"+patchEnd)) {
			t.Fatalf("the mended patch lacks an edge: %q", mended)
		}
		before := content([]byte(patch))
		if lines := strings.Split(strings.TrimSpace(patch), "\n"); strings.HasPrefix(lines[len(lines)-1], "+") {
			before = before[:len(before)-1]
		}
		if !slices.Equal(content(mended), before) {
			t.Fatalf("the content changed: %q", mended)
		}
	})
}
