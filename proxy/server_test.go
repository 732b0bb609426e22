package proxy

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"patchbay/proxy/catalog"
	"patchbay/proxy/gateway"
	"patchbay/proxy/profile"
	"patchbay/proxy/proxytest"
)

const (
	testToken = "local-token-0123"
	testKey   = "sk-test-0123456789"
	hello     = `{"model":"patchbay","input":"hi"}`
)

func testServer(t testing.TB, g *proxytest.Gateway) (*Server, *Config) {
	reach := &gateway.Gateway{Name: "g", URL: proxytest.Start(t, g).URL, Wire: profile.Chat}
	reach.Secrets = func(context.Context) (gateway.Secrets, error) { return gateway.Secrets{Key: testKey}, nil }
	server, config := &Server{}, &Config{
		Token: testToken, Gateways: map[string]*gateway.Gateway{"g": reach},
		Catalog: catalog.Build(catalog.Input{Active: "g/coder", Sources: []catalog.Source{{Gateway: reach}}}),
	}
	server.SetConfig(config)
	return server, config
}

// call serves one request; headers come in pairs.
func call(server *Server, route string, body io.Reader, headers ...string) *httptest.ResponseRecorder {
	method, path, _ := strings.Cut(route, " ")
	request, recorder := httptest.NewRequest(method, "http://127.0.0.1:1"+path, body), httptest.NewRecorder()
	request.Header.Set("Authorization", "Bearer "+testToken)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
		if headers[i] == "Host" {
			request.Host = headers[i+1]
		}
	}
	server.ServeHTTP(recorder, request)
	return recorder
}

func want(t *testing.T, got *httptest.ResponseRecorder, status int, text string) {
	t.Helper()
	if got.Code != status || !strings.Contains(got.Body.String(), text) {
		t.Errorf("got %d %.500s, want %d with %q", got.Code, got.Body, status, text)
	}
}

func TestGuard(t *testing.T) {
	g := &proxytest.Gateway{}
	server, _ := testServer(t, g)
	for header, status := range map[[2]string]int{
		{"Authorization", ""}: 401, {"Authorization", "Bearer wrong"}: 401, {"Authorization", "Basic " + testToken}: 401,
		{"Host", "evil.example:8788"}: 403, {"Host", "127.0.0.1.evil.example"}: 403,
		{"Origin", "https://evil.example"}: 403, {"Origin", "null"}: 403, {"Origin", "http://localhost:3000"}: 403,
		{"Upgrade", "websocket"}: 426,
	} {
		for _, route := range []string{"POST /v1/responses", "GET /v1/models", "GET /patchbay/status"} {
			want(t, call(server, route, strings.NewReader(hello), header[:]...), status, "Patchbay")
		}
	}
	if len(g.Requests()) > 0 {
		t.Error("a refused request reached the gateway")
	}
	want(t, call(server, "GET /v1/models", nil, "Host", "[::1]:1"), 200, "models")
	want(t, call(server, "GET /v1/responses", nil), 405, "method")
	want(t, call(server, "POST /v1/embeddings", nil), 404, "/v1/responses")
	want(t, call(server, "GET /patchbay/hello?nonce=n", nil, "Authorization", ""), 200, Proof(testToken, "n"))
}

func TestHeadersStayHome(t *testing.T) {
	g := &proxytest.Gateway{Script: proxytest.InOrder(proxytest.Reply{Text: "ok", Header: http.Header{"Openai-Model": {"other"}}})}
	server, config := testServer(t, g)
	got := call(server, "POST /v1/responses", strings.NewReader(hello), "Chatgpt-Account-Id", "mine", "X-Codex-Turn-Metadata", `{"cwd":"mine"}`, "Cookie", "mine", "User-Agent", "mine")
	var sent strings.Builder
	if err := g.Last().Header.Write(&sent); err != nil || strings.Contains(sent.String(), "mine") || strings.Contains(sent.String(), testToken) {
		t.Error(sent.String(), err)
	}
	if h := got.Header(); h.Get("Openai-Model") != "" || h.Get("X-Reasoning-Included") != "true" || h.Get("X-Models-Etag") != config.Catalog.ETag() {
		t.Error(h)
	}
}

type zeros struct{}

func (zeros) Read(buffer []byte) (int, error) {
	clear(buffer)
	return len(buffer), nil
}

func compressed(t *testing.T, encoding string, body io.Reader) io.Reader {
	var out bytes.Buffer
	var writer io.WriteCloser = gzip.NewWriter(&out)
	if encoding == "zstd" {
		writer, _ = zstd.NewWriter(&out, zstd.WithEncoderLevel(zstd.SpeedFastest))
	}
	if _, err := io.Copy(writer, body); err != nil || writer.Close() != nil {
		t.Fatal(err)
	}
	return &out
}

func TestCompressedRequests(t *testing.T) {
	server, _ := testServer(t, &proxytest.Gateway{})
	for _, encoding := range []string{"gzip", "zstd"} {
		want(t, call(server, "POST /v1/responses", compressed(t, encoding, strings.NewReader(hello)), "Content-Encoding", encoding), 200, "completed")
		want(t, call(server, "POST /v1/responses", strings.NewReader(hello), "Content-Encoding", encoding), 400, "cannot be read")
	}
	want(t, call(server, "POST /v1/responses", strings.NewReader(hello), "Content-Encoding", "br"), 415, "gzip")
	bomb := compressed(t, "zstd", io.LimitReader(zeros{}, maxRequest+1))
	want(t, call(server, "POST /v1/responses", bomb, "Content-Encoding", "zstd"), 413, "128 MiB")
}

func TestBadRequestsNameTheirCause(t *testing.T) {
	server, _ := testServer(t, &proxytest.Gateway{})
	const start = `{"model":"patchbay","input":`
	for body, cause := range map[string]string{
		``: "JSON", `[]`: "object", `{"input":"hi"}`: "no model", `{"model":"patchbay"}`: "no input", `{"model":7,"input":"hi"}`: "model",
		start + `7}`: "input must be", start + `[7]}`: "/input/0", start + `[null]}`: "not an object", start + `"hi"} x`: "byte",
		start + `"hi","stream":"yes"}`: "stream", start + `"hi","tools":7}`: "tools must", start + `"hi","tools":[{"type":"function"}]}`: "no name",
		start + `"hi","tool_choice":"maybe"}`: "tool_choice", start + `[]}`: "no input",

		start + `"hi","x":` + strings.Repeat("[", 100000):                        "depth",
		start + `"hi","tools":[` + strings.Repeat(`{"name":"n","tools":[`, 1000): "too deeply",
	} {
		want(t, call(server, "POST /v1/responses", strings.NewReader(body)), 400, cause)
	}
	want(t, call(server, "POST /v1/responses", strings.NewReader("\ufeff"+hello+"\r\n")), 200, "completed")
}

func TestPanicCostsOneRequest(t *testing.T) {
	server, config := testServer(t, &proxytest.Gateway{})
	working := config.Gateways["g"].Secrets
	config.Gateways["g"].Secrets = func(context.Context) (gateway.Secrets, error) { panic("broken") }
	want(t, call(server, "POST /v1/responses", strings.NewReader(`{"model":"patchbay","input":"hi","stream":true}`)), 200, "response.failed")
	config.Gateways["g"].Secrets = working
	want(t, call(server, "POST /v1/responses", strings.NewReader(hello)), 200, "completed")
}

func TestCaptureIsRedactedAndEnds(t *testing.T) {
	server, config := testServer(t, &proxytest.Gateway{Script: proxytest.InOrder(proxytest.Reply{Text: testKey, ChunkSize: 100})})
	var captured strings.Builder
	server.Capture = func(_ uint64, part string, body []byte) { captured.WriteString(part + " " + string(body)) }
	ask := func() {
		call(server, "POST /v1/responses", strings.NewReader(`{"model":"patchbay","input":"`+testKey+testToken+`"}`))
	}
	ask()
	if captured.Len() > 0 {
		t.Fatal("captured by default")
	}
	config.CaptureUntil = time.Now().Add(time.Hour)
	ask()
	if text := captured.String(); strings.Count(text, "[redacted]") != 5 || strings.Contains(text, testKey) || strings.Contains(text, testToken) {
		t.Error(text)
	}
}

func TestSilentlyCutPromptFails(t *testing.T) {
	server, config := testServer(t, &proxytest.Gateway{Script: proxytest.InOrder(proxytest.Reply{Text: "ok", Usage: &proxytest.Usage{Input: 4096, Output: 1}})})
	long := `{"model":"patchbay","input":"` + strings.Repeat("word ", 10000) + `"}`
	want(t, call(server, "POST /v1/responses", strings.NewReader(long)), 200, "completed")
	config.Gateways["g"].Flags = profile.Flags{"truncates_silently": "true"}
	want(t, call(server, "POST /v1/responses", strings.NewReader(long)), 400, "cuts prompts to 4096 tokens")
}

func TestUnreadableKeyIsAKeyProblem(t *testing.T) {
	server, config := testServer(t, &proxytest.Gateway{})
	config.Gateways["g"].Secrets = func(context.Context) (gateway.Secrets, error) {
		return gateway.Secrets{}, errors.New("the keychain is locked")
	}
	want(t, call(server, "POST /v1/responses", strings.NewReader(hello)), 401, "the keychain is locked")
}
