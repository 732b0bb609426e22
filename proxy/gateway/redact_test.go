package gateway

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"html"
	"math/rand/v2"
	"net/url"
	"strconv"
	"strings"
	"testing"
)

const awkwardKey = "sk-a+b/c=d&e<f>g?h~0123456789=="

func spellEach(text, format string) string {
	var spelled strings.Builder
	for _, c := range []byte(text) {
		fmt.Fprintf(&spelled, format, c)
	}
	return spelled.String()
}

var escapers = map[string]func(string) string{
	"JSON slashes":       strings.NewReplacer(`\`, `\\`, "/", `\/`).Replace,
	"JSON by Gson":       strings.NewReplacer(`\`, `\\`, "=", `\u003d`, "&", `\u0026`, "<", `\u003c`).Replace,
	"JSON by .NET":       strings.NewReplacer(`\`, `\\`, "+", `\u002B`, ">", `\u003E`).Replace,
	"JSON throughout":    func(s string) string { return spellEach(s, `\u%04x`) },
	"Python bytes":       func(s string) string { return spellEach(s, `\x%02x`) },
	"query":              url.QueryEscape,
	"path":               url.PathEscape,
	"lower-case percent": func(s string) string { return spellEach(s, "%%%02x") },
	"HTML":               html.EscapeString,
	"named entities":     strings.NewReplacer("&", "&amp;", "+", "&plus;", "/", "&sol;", "=", "&equals;").Replace,
	"decimal entities":   func(s string) string { return spellEach(s, "&#%03d;") },
	"hex entities":       func(s string) string { return spellEach(s, "&#x%X;") },
}

func TestKeyIsHiddenUnderAnyTwoLayersOfEscapes(t *testing.T) {
	for innerName, inner := range escapers {
		for outerName, outer := range escapers {
			got := Hide(`a\n%20&lt; `+outer(inner(awkwardKey))+"\n\\u003d z", awkwardKey)
			if got != `a\n%20&lt; [redacted]`+"\n\\u003d z" {
				t.Errorf("%s inside %s: %s", innerName, outerName, got)
			}
		}
	}
}

func TestKeyIsHiddenInsideEncodedData(t *testing.T) {
	wrapped := func(data []byte) string {
		encoded := base64.StdEncoding.EncodeToString(data)
		return encoded[:20] + "\r\n" + encoded[20:]
	}
	for name, encode := range map[string]func([]byte) string{
		"base64":         base64.StdEncoding.EncodeToString,
		"URL base64":     base64.RawURLEncoding.EncodeToString,
		"wrapped":        wrapped,
		"wrapped, JSON":  func(data []byte) string { return strconv.Quote(wrapped(data)) },
		"base64, in URL": func(data []byte) string { return url.QueryEscape(base64.StdEncoding.EncodeToString(data)) },
		"hex":            hex.EncodeToString,
	} {
		for _, before := range []string{"", "a", "a:", "me:"} {
			got := Hide(encode([]byte(before+awkwardKey+"!")), awkwardKey)
			if rest, found := strings.CutSuffix(got[:strings.Index(got, "]")+1], "[redacted]"); !found || len(rest) > 6 || len(got) > 28 {
				t.Errorf("%s after %q: %s", name, before, got)
			}
		}
	}
}

func TestKeyThatLooksEscapedIsHidden(t *testing.T) {
	const secret = `pass%41word&more`
	if got := Hide(html.EscapeString(secret), secret); got != "[redacted]" {
		t.Error(got)
	}
}

func TestRedactCoversSecretHeaders(t *testing.T) {
	got := keyed("").Redact(t.Context(), key+` sk-te\/st+0123 sk-te%2Fst%2B0123 second-secret`)
	if got != strings.TrimSpace(strings.Repeat("[redacted] ", 4)) {
		t.Error(got)
	}
}

func TestTextWithoutTheKeyIsLeftAlone(t *testing.T) {
	pieces := []string{`\`, `\u00`, "3d", "%", "2B", "&", "#", "amp;", ";", "\n", "é", "\xff", "sk-a+b/c", "Ollama", "none"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var text strings.Builder
		for range random.IntN(12) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		if got := Hide(text.String(), awkwardKey, "ollama", "none", ""); got != text.String() {
			t.Fatalf("%q became %q", text.String(), got)
		}
		if got := Hide(text.String()+" "+url.QueryEscape(awkwardKey), awkwardKey); !strings.HasSuffix(got, " [redacted]") {
			t.Fatalf("after %q: %q", text.String(), got)
		}
	}
}

func BenchmarkHideInTenMegabytes(b *testing.B) {
	text := strings.Repeat(`if a \u003c b \u0026\u0026 c {\n\treturn \"100%\" // an ordinary line of code\n`, 1<<17)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		Hide(text, awkwardKey)
	}
}
