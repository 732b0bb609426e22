// Package proxytest provides scripted model gateways for tests, the demo and
// benchmarks. One script plays on the Chat Completions, Anthropic Messages,
// Responses and Gemini wires, and each request is read into one view, so a scenario is
// written once. The gateways are strict: they refuse what real ones refuse.
package proxytest

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"patchbay/proxy/profile"
)

// Wires returns the wires that OpenAI- and Anthropic-style servers offer side by side.
func Wires() []profile.Wire {
	return []profile.Wire{profile.Chat, profile.Anthropic, profile.Responses}
}

// Gateway is a scripted gateway. The zero value serves every wire, takes any key
// and model, and answers "ok". Routes match by the end of the path, so any base
// path works. Set the fields before the first request.
type Gateway struct {
	Key     string         // empty: no key is needed
	Wires   []profile.Wire // nil: all; the others answer 404
	Models  []Model        // nil: lists DefaultModel, and takes any id
	Path    string         // what Start puts after the host; empty means /v1
	Dialect Dialect
	Script  Script
	Forget  bool // keep no requests, for benchmarks and long runs

	URL string // set by Start

	calls    atomic.Int64
	mu       sync.Mutex
	secret   string
	requests []*Request
}

// Start serves g on loopback until the test ends.
func Start(t testing.TB, g *Gateway) *Gateway {
	g.URL = serve(t, g) + cmp.Or(g.Path, "/v1")
	return g
}

func serve(t testing.TB, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(func() {
		server.CloseClientConnections() // Close would wait for stalled replies.
		server.Close()
	})
	return server.URL
}

// Requests returns the model requests so far, refused ones included.
func (g *Gateway) Requests() []*Request {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Clone(g.requests)
}

// Last returns the latest model request, or an empty one.
func (g *Gateway) Last() *Request {
	if requests := g.Requests(); len(requests) > 0 {
		return requests[len(requests)-1]
	}
	return &Request{}
}

// Refusals returns why the gateway refused requests before the script saw them.
func (g *Gateway) Refusals() []string {
	var reasons []string
	for _, r := range g.Requests() {
		if r.Refusal != nil {
			reasons = append(reasons, r.Refusal.Message)
		}
	}
	return reasons
}

// codec is one wire.
type codec interface {
	// read fills in the view of r and applies the wire's rules.
	read(r *Request) *Error
	// stream returns the events up to the last content, and those that finish the answer.
	stream(r *Request, reply Reply) (content, ending []string)
	whole(r *Request, reply Reply) jsontext.Value
	errorEvent(*Error) string
}

func route(address *url.URL) (profile.Wire, codec) {
	switch path := address.Path; {
	case strings.HasSuffix(path, "/chat/completions"):
		return profile.Chat, chat{}
	case strings.HasSuffix(path, "/v1/messages"):
		return profile.Anthropic, anthropic{}
	case strings.HasSuffix(path, "/responses"), strings.HasSuffix(path, "/responses/compact"):
		return profile.Responses, responses{}
	}
	return routeByModel(address)
}

func (g *Gateway) ServeHTTP(w http.ResponseWriter, in *http.Request) {
	if in.Method == http.MethodGet && strings.HasSuffix(in.URL.Path, "/models") {
		g.listModels(w, in)
		return
	}
	wire, codec := route(in.URL)
	if codec == nil || in.Method != http.MethodPost {
		http.NotFound(w, in)
		return
	}
	body, err := io.ReadAll(in.Body)
	if err != nil {
		return
	}
	r := &Request{Wire: wire, Path: in.URL.Path, Header: in.Header, Body: body, Done: in.Context().Done(), gateway: g}
	r.Refusal = g.admit(r, codec)
	// An empty object only asks whether the endpoint is there.
	if !g.Forget && string(body) != "{}" {
		g.mu.Lock()
		g.requests = append(g.requests, r)
		g.mu.Unlock()
	}
	reply := Reply{Text: "ok", Error: r.Refusal}
	if r.Refusal == nil && g.Script != nil {
		reply = g.Script(r)
	}
	play(w, r, codec, g.withDefaults(r, reply))
}

// admit reads r, and says why a real gateway would refuse it.
func (g *Gateway) admit(r *Request, codec codec) *Error {
	r.Compact = strings.HasSuffix(r.Path, "/compact")
	if g.Wires != nil && !slices.Contains(g.Wires, r.Wire) || r.Compact && g.Dialect.HalfNative {
		return &Error{Status: http.StatusNotFound, Message: "Not Found", Body: `{"detail":"Not Found"}`}
	}
	if !g.authorized(r.Wire, r.Header) {
		return BadKey()
	}
	if err := json.Unmarshal(r.Body, &r.Fields); err != nil {
		return unreadable(err)
	}
	if refusal := codec.read(r); refusal != nil {
		return refusal
	}
	for _, rule := range append([]Rule{g.checkModel}, g.Dialect.Rules...) {
		if refusal := rule(r); refusal != nil {
			return refusal
		}
	}
	return nil
}

func (g *Gateway) authorized(wire profile.Wire, header http.Header) bool {
	switch {
	case g.Key == "":
		return true
	case g.Dialect.KeyHeader == "Authorization":
	case g.Dialect.KeyHeader != "":
		return header.Get(g.Dialect.KeyHeader) == g.Key
	case wire == profile.Gemini:
		return header.Get("X-Goog-Api-Key") == g.Key
	case wire == profile.Anthropic && header.Get("X-Api-Key") == g.Key:
		return true
	}
	return header.Get("Authorization") == "Bearer "+strings.TrimPrefix(g.Key, "Bearer ")
}

// withDefaults fills in what the script left open.
func (g *Gateway) withDefaults(r *Request, reply Reply) Reply {
	reply.Calls = slices.Clone(reply.Calls)
	for i := range reply.Calls {
		call := &reply.Calls[i]
		call.ID = cmp.Or(call.ID, fmt.Sprintf(cmp.Or(g.Dialect.CallID, "call_%.6s%d"), g.identity(), g.calls.Add(1)))
		tool := r.Tool(call.Name)
		call.Name, call.Namespace, call.kind = cmp.Or(tool.Name, call.Name), tool.Namespace, tool.Type
		if call.Input != "" && tool.Type != "custom" {
			call.Arguments = string(fill(`{%s:%s}`, tool.soleParameter(), call.Input))
		}
	}
	if reply.Usage == nil {
		reply.Usage = &Usage{Input: r.Tokens(), Output: 1 + (len(reply.Text)+len(reply.Reasoning))/4, Reasoning: len(reply.Reasoning) / 4}
	}
	return reply
}

// identity tells this gateway's ids and signatures from those of any other.
func (g *Gateway) identity() string {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.secret == "" {
		g.secret = rand.Text()
	}
	return g.secret
}

// Sign returns the signature, or encrypted form, that this gateway gives to
// reasoning of r's model on r's wire. Nowhere else is it accepted.
func (r *Request) Sign(text string) string {
	sum := sha256.Sum256([]byte(r.gateway.identity() + string(r.Wire) + r.Model + text))
	return base64.StdEncoding.EncodeToString(append(sum[:], text...))
}

// verifySignature returns the text behind a signature that Sign made.
func (r *Request) verifySignature(signature string) (text string, ok bool) {
	raw, err := base64.StdEncoding.DecodeString(signature)
	if err != nil || len(raw) < sha256.Size {
		return "", false
	}
	text = string(raw[sha256.Size:])
	return text, r.Sign(text) == signature
}
