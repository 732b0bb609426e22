package proxy

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"patchbay/proxy/internal/rawjson"
	"patchbay/proxy/proxytest"
)

// BenchmarkTurn serves one turn of Codex in a thread of 1 MB and 660 items, and in one of ten times the size.
func BenchmarkTurn(b *testing.B) {
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		_, _ = io.WriteString(w, strings.Repeat(`data: {"choices":[{"delta":{"content":"the word"}}]}`+"\n\n", 50)+"data: [DONE]\n\n")
	}))
	defer upstream.Close()
	output := rawjson.Quote(strings.Repeat("\tif err := run(\"a\\b\"); err != nil {\n\t\treturn err // not expected\n\t}\n", 55))
	for _, steps := range []int{220, 2200} {
		body := []byte(`{"model":"patchbay","stream":true,"tools":[{"name":"f"}],"input":[{"role":"user","content":"Go."}`)
		for i := range steps {
			body = fmt.Appendf(body, `,{"type":"message","role":"assistant","content":[{"type":"output_text","text":"Next file."}]},`+
				`{"type":"function_call","call_id":"c%d","name":"f","arguments":"{\"cmd\":\"cat %[1]d\"}"},{"type":"function_call_output","call_id":"c%[1]d","output":"%s"}`, i, []byte(output))
		}
		body = append(body, "]}"...)
		b.Run(fmt.Sprint(3*steps, " items"), func(b *testing.B) {
			server, config := testServer(b, &proxytest.Gateway{})
			config.Gateways["g"].URL = upstream.URL
			b.ReportAllocs()
			for b.Loop() {
				if got := call(server, "POST /v1/responses", bytes.NewReader(body), "X-Codex-Turn-Metadata", "{}", "Thread-Id", "one"); !strings.Contains(got.Body.String(), "response.completed") {
					b.Fatal(got.Body)
				}
			}
		})
	}
}
