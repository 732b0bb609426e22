// Package gateway reaches one upstream server. Every request that carries a key
// goes through Do, so the rules for keys are written here once.
package gateway

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"patchbay/proxy/profile"
)

// UserAgent names Patchbay to gateways. The program adds its version at start.
var UserAgent = "Patchbay"

// Secrets are a gateway's key and secret headers.
type Secrets struct {
	Key     string
	Headers map[string]string
}

// Gateway is one upstream server. It is not changed once in use.
type Gateway struct {
	Name       string
	URL        string          // as ParseURL returns it
	Preset     *profile.Preset // nil for a custom gateway
	Wire       profile.Wire    // empty: the preset's, or auto
	AuthHeader string          // empty: the preset's, or the wire's
	Headers    map[string]string
	Body       map[string]jsontext.Value // extra fields for every model request
	Proxy      string                    // system (or empty), direct or a URL
	Flags      profile.Flags
	// Revision changes whenever the address, the key or another setting of the connection does.
	Revision string
	// HasAnswered is set if a gateway is known to have been at URL, so that silence means an outage.
	HasAnswered bool
	// Secrets is called for every request, so it should cache. Nil means none.
	Secrets func(context.Context) (Secrets, error)
	// Refresh is set for keys that expire. It is told of a key that got a 401, and Secrets is then asked again.
	Refresh func(ctx context.Context, refusedKey string)
	// CodexVersion is set for a ChatGPT plan, whose list of models depends on the release of Codex.
	CodexVersion func(context.Context) (string, error)
	// Certificates is called for every request, so that renewed ones are used at once. Nil means none.
	Certificates func() (Certificates, error)
	// Encodings may be nil. What is found out about compression then lasts until the program ends.
	Encodings EncodingStore
}

// Call is one request to a gateway.
type Call struct {
	Wire         profile.Wire
	Method       string
	URL          string
	Header       http.Header
	Body         [][]byte // in pieces
	Uncompressed bool     // whatever the gateway is known to read
}

// SetupError is a fault in a gateway's settings or key, which no retry will mend.
type SetupError struct {
	Err         error
	Key         bool // the key could not be read
	Certificate bool // the server's certificate or the client's is at fault
}

func (e *SetupError) Error() string { return e.Err.Error() }
func (e *SetupError) Unwrap() error { return e.Err }

// DefaultWire is the wire for requests that name no model.
func (g *Gateway) DefaultWire() profile.Wire { return g.WireFor("") }

// WireFor is the wire that the gateway's settings choose for a model.
func (g *Gateway) WireFor(modelID string) profile.Wire {
	if g.Wire != "" {
		return g.Wire
	}
	return g.Preset.WireFor(modelID)
}

// Do sends a call with the gateway's headers and key. If a key that expires is
// refused, it sends the call once more with a new one. The caller closes the body.
func (g *Gateway) Do(ctx context.Context, call Call) (*http.Response, error) {
	secrets, err := g.secrets(ctx)
	if err != nil {
		return nil, &SetupError{Err: err, Key: true}
	}
	response, err := g.send(ctx, call, secrets)
	if err != nil || response.StatusCode != http.StatusUnauthorized || g.Refresh == nil {
		return response, err
	}
	g.Refresh(ctx, secrets.Key)
	renewed, err := g.secrets(ctx)
	if err == nil && renewed.Key == secrets.Key {
		return response, nil
	}
	_ = response.Body.Close()
	if err != nil {
		return nil, &SetupError{Err: err, Key: true}
	}
	return g.send(ctx, call, renewed)
}

func (g *Gateway) send(ctx context.Context, call Call, secrets Secrets) (*http.Response, error) {
	request, err := g.newRequest(ctx, call, secrets)
	if err != nil {
		return nil, &SetupError{Err: err}
	}
	connections, err := g.pool()
	if err != nil {
		return nil, err
	}
	if g.Refresh != nil {
		rememberSentSecrets(Origin(g.URL), secrets)
	}
	if call.Body == nil || call.Uncompressed {
		return connections.send(request)
	}
	return connections.sendCompressed(g, request, call.Body)
}

func (g *Gateway) newRequest(ctx context.Context, call Call, secrets Secrets) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, call.Method, call.URL, nil)
	if err != nil {
		return nil, err
	}
	if origin := originOf(request.URL); origin != Origin(g.URL) {
		return nil, fmt.Errorf("%s is not the address of gateway %s", origin, g.Name)
	}
	header := request.Header
	header.Set("User-Agent", UserAgent)
	if call.Body != nil {
		setBody(request, call.Body)
		header.Set("Content-Type", "application/json")
	}
	for name, value := range conventionsOf(call.Wire).headers {
		header.Set(name, value)
	}
	for name, value := range g.Headers {
		header.Set(name, value)
	}
	for name, values := range call.Header {
		if strings.EqualFold(name, "User-Agent") {
			header.Del(name)
		}
		// A user's list, such as anthropic-beta, is extended rather than replaced.
		header[http.CanonicalHeaderKey(name)] = append(header.Values(name), values...)
	}
	secret, err := g.secretHeaders(secrets, call.Wire)
	maps.Copy(header, secret)
	return request, err
}

// setBody sends the pieces one after another, so that a long thread is never copied.
func setBody(request *http.Request, pieces [][]byte) {
	request.ContentLength = 0
	for _, piece := range pieces {
		request.ContentLength += int64(len(piece))
	}
	request.GetBody = func() (io.ReadCloser, error) {
		return io.NopCloser(new(net.Buffers(slices.Clone(pieces)))), nil
	}
	request.Body, _ = request.GetBody()
}

func (g *Gateway) secretHeaders(secrets Secrets, wire profile.Wire) (http.Header, error) {
	if secrets.Key == "" && len(secrets.Headers) == 0 {
		return nil, nil
	}
	if err := CheckKeyTransport(g.URL); err != nil {
		return nil, err
	}
	header := http.Header{}
	if secrets.Key != "" {
		name := g.keyHeader(wire, secrets.Key)
		header.Set(name, secrets.Key)
		if strings.EqualFold(name, "Authorization") || g.keyHeaderIsOpen() {
			header.Set("Authorization", "Bearer "+secrets.Key)
		}
	}
	for name, value := range secrets.Headers {
		header.Set(name, value)
	}
	return header, nil
}

// keyHeaderIsOpen reports that neither the user nor a vendor's preset says where the
// key goes. Many relays then read only a bearer token, whichever wire auto chose.
func (g *Gateway) keyHeaderIsOpen() bool {
	return g.AuthHeader == "" && (g.Wire == "" || g.Wire == profile.Auto) && (g.Preset == nil || g.Preset.Local)
}

func (g *Gateway) keyHeader(wire profile.Wire, key string) string {
	usual := cmp.Or(cmp.Or(g.Preset, &profile.Preset{}).AuthHeader, conventionsOf(wire).keyHeader)
	// Azure and Google take their keys in headers of their own, but a sign-in's token only as a bearer token.
	if strings.EqualFold(usual, "api-key") && strings.HasPrefix(key, "eyJ") || strings.HasPrefix(key, "ya29.") {
		usual = "Authorization"
	}
	return cmp.Or(g.AuthHeader, usual)
}

func (g *Gateway) secrets(ctx context.Context) (Secrets, error) {
	if g.Secrets == nil {
		return Secrets{}, nil
	}
	return g.Secrets(ctx)
}
