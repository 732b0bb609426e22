package keycommand

import (
	"slices"
	"strings"
	"testing"
	"time"
)

func FuzzSplit(f *testing.F) {
	f.Add(`az account get-access-token --query "access\"Token" a\ b ''`, true)
	f.Add(`“C:\Program Files\key.exe” 'a b'`, false)
	f.Fuzz(func(t *testing.T, line string, backslashEscapes bool) {
		words, err := split(line, backslashEscapes)
		if err != nil {
			return
		}
		var quoted []string
		for _, word := range words {
			quoted = append(quoted, "'"+strings.ReplaceAll(word, "'", `'"'"'`)+"'")
		}
		if again, err := split(strings.Join(quoted, " "), backslashEscapes); err != nil || !slices.Equal(again, words) || words[0] == "" {
			t.Fatalf("%q was quoted and read as %q, %v", words, again, err)
		}
	})
}

func FuzzParseToken(f *testing.F) {
	for _, output := range []string{
		"\ufeffya29.abc\r\n", "a.eyJleHAiOjE5MDAwMDAwMDB9.c", `{"accessToken":"k","expires_on":1900000000}`,
		`{"token":"k","expires_in":"60"}`, `{"token":"k","expiresAt":"2030-01-01T00:00:00Z"}`, `{"token":"k","expires_on":1e300}`,
	} {
		f.Add(output)
	}
	now := time.Unix(1_800_000_000, 0)
	f.Fuzz(func(t *testing.T, output string) {
		got, err := parseToken(output, now, func(key string) (string, error) { return key, nil })
		switch {
		case err != nil, got.key != "" && got.renewAt.IsZero() && got.expires.IsZero():
		case got.key == "" || !got.renewAt.After(now) || got.renewAt.After(got.expires):
			t.Fatalf("the token is %+v", got)
		}
	})
}
