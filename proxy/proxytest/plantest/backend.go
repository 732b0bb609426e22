// Package plantest is a strict stand-in for the backend of a ChatGPT plan, with
// a made-up login for the real Codex. Its rules come from Codex's source and from
// other people's reports; they have not been checked against the live service.
package plantest

import (
	"bytes"
	_ "embed"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"patchbay/proxy/profile"
	"patchbay/proxy/proxytest"
)

// The models that the backend lists.
const (
	LiteModel  = "gpt-7-lite"  // the default: tools in an input item, and called from code
	PlainModel = "gpt-6-plain" // not offered through the API
)

// UsedPercent is how much of the plan's five hours the backend reports as used, until it is spent.
const UsedPercent = 42

//go:embed models.json
var models []byte

// Backend serves one account. Set the fields before Start.
type Backend struct {
	// Model answers the requests that pass the backend's own checks, and records them.
	Model  proxytest.Gateway
	Region string // the routing override that the account needs, if any

	Origin string // set by Start
	URL    string // set by Start; the gateway's URL

	mu       sync.Mutex
	tokens   []string // every one issued; only the last is valid, unless revoked
	revoked  bool
	spentFor time.Duration // zero unless the plan is spent
	refusals []string
	calls    []Call
}

// Call is a request to one of the endpoints for tools.
type Call struct {
	Path   string
	Header http.Header
	Body   []byte
}

// Start serves b on loopback until the test ends. The test fails if b has refused a request's form.
func Start(t testing.TB, b *Backend) *Backend {
	b.Model.Wires, b.Model.Dialect.Rules = []profile.Wire{profile.Responses}, append(b.Model.Dialect.Rules, checkRequest)
	b.issue()
	routes := http.NewServeMux()
	routes.HandleFunc("POST /oauth/token", b.renew)
	routes.HandleFunc("GET /backend-api/wham/accounts/check", b.describeAccount)
	routes.HandleFunc("GET /backend-api/codex/models", b.guard(b.listModels))
	routes.HandleFunc("POST /backend-api/codex/responses", b.guard(b.respond))
	routes.HandleFunc("POST /backend-api/codex/alpha/search", b.guard(b.tool(`{"output":"The plan found it."}`)))
	routes.HandleFunc("POST /backend-api/codex/images/", b.guard(b.tool(`{"created":1,"data":[{"b64_json":"`+onePixel+`"}]}`)))
	server := httptest.NewServer(routes)
	b.Origin, b.URL = server.URL, server.URL+"/backend-api/codex"
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
		if refusals := slices.Concat(b.refusals, b.Model.Refusals()); len(refusals) > 0 {
			t.Errorf("the plan's backend refused: %q", refusals)
		}
	})
	return b
}

const onePixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="

// Spend makes the plan answer that its limit is reached and will be reset after
// a wait. It stays spent until Reset, so that no test depends on the clock.
func (b *Backend) Spend(wait time.Duration) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.spentFor = wait
}

// Reset makes the plan answer again.
func (b *Backend) Reset() { b.Spend(0) }

// ToolCalls returns the requests for searches and images so far.
func (b *Backend) ToolCalls() []Call {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.calls)
}

func answer(w http.ResponseWriter, status int, body string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, body)
}

func (b *Backend) refuse(w http.ResponseWriter, reason string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.refusals = append(b.refusals, reason)
	answer(w, http.StatusBadRequest, fmt.Sprintf(`{"detail":%q}`, reason))
}

func (b *Backend) guard(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		switch {
		case !b.accepts(token):
			// It repeats the token, so that tests see whether Patchbay hides it.
			answer(w, http.StatusUnauthorized, fmt.Sprintf(`{"error":{"code":"token_expired","message":"The token %s has expired."}}`, token))
		case r.Header.Get("Chatgpt-Account-Id") != AccountID:
			b.refuse(w, "the account's id is missing")
		case r.Method == http.MethodGet:
			next(w, r)
		case r.Header.Get("X-Openai-Account-Routing-Override") != b.Region:
			b.refuse(w, "the request names the wrong region")
		case r.Header.Get("X-Openai-Actor-Authorization") != "":
			b.refuse(w, "the request has a second authorization")
		case r.Header.Get("Originator") == "" || len(r.Header["User-Agent"]) != 1 || strings.Contains(r.UserAgent(), "Patchbay"):
			b.refuse(w, "the request lacks Codex's own originator or user agent")
		default:
			next(w, r)
		}
	}
}

func (b *Backend) listModels(w http.ResponseWriter, r *http.Request) {
	if strings.Count(r.URL.Query().Get("client_version"), ".") != 2 {
		b.refuse(w, "client_version is required")
		return
	}
	answer(w, http.StatusOK, string(models))
}

func (b *Backend) tool(result string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		b.mu.Lock()
		defer b.mu.Unlock()
		b.calls = append(b.calls, Call{strings.TrimPrefix(r.URL.Path, "/backend-api/codex"), r.Header, body})
		answer(w, http.StatusOK, result)
	}
}

func (b *Backend) respond(w http.ResponseWriter, r *http.Request) {
	b.mu.Lock()
	spent, reset, used := b.spentFor > 0, time.Now().Add(b.spentFor), 100
	b.mu.Unlock()
	if !spent {
		reset, used = time.Now().Add(time.Hour), UsedPercent
	}
	for name, value := range map[string]int64{
		"Primary-Used-Percent": int64(used), "Primary-Window-Minutes": 300, "Primary-Reset-At": reset.Unix(),
		"Secondary-Used-Percent": 7, "Secondary-Window-Minutes": 10080, "Secondary-Reset-At": time.Now().Add(72 * time.Hour).Unix(),
	} {
		w.Header().Set("X-Codex-"+name, strconv.FormatInt(value, 10))
	}
	body, err := decompress(r.Body)
	switch {
	case err != nil || r.Header.Get("Content-Encoding") != "zstd":
		b.refuse(w, "the body is not compressed as Codex compresses it")
	case spent:
		answer(w, http.StatusTooManyRequests, fmt.Sprintf(`{"error":{"type":"usage_limit_reached","message":"The usage limit has been reached","plan_type":"pro","resets_at":%d}}`, reset.Unix()))
	default:
		w.Header().Set("X-Codex-Turn-State", "turn-state-of-the-plan")
		w.Header().Set("Set-Cookie", "session=of-the-plan")
		r.Body = io.NopCloser(bytes.NewReader(body))
		r.Header.Del("Content-Encoding")
		b.Model.ServeHTTP(w, r)
	}
}

func decompress(body io.Reader) ([]byte, error) {
	decoder, err := zstd.NewReader(body, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	defer decoder.Close()
	return io.ReadAll(decoder)
}

// checkRequest holds the rules in which the backend is stricter than the API.
func checkRequest(r *proxytest.Request) *proxytest.Error {
	known := []string{
		"model", "instructions", "input", "tools", "tool_choice", "parallel_tool_calls", "reasoning", "store", "stream",
		"stream_options", "include", "service_tier", "prompt_cache_key", "text", "client_metadata",
	}
	for name := range r.Fields {
		if !slices.Contains(known, name) {
			return &proxytest.Error{Message: "Unsupported parameter: " + name}
		}
	}
	switch {
	case r.Model != LiteModel && r.Model != PlainModel:
		return &proxytest.Error{Message: "The model " + r.Model + " is not supported with a ChatGPT account."}
	case !r.Stream || r.Field("store") != "false":
		return &proxytest.Error{Message: "stream must be true and store false"}
	case slices.ContainsFunc(r.Messages, func(m proxytest.Message) bool { return m.Role == "system" }):
		return &proxytest.Error{Message: "System messages are not allowed"}
	}
	return nil
}
