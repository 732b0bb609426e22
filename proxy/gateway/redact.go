package gateway

import (
	"context"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Placeholders such as "x" or "none" are not secrets, and hiding them would garble messages.
const shortestSecret = 6

// Redact hides the gateway's secrets in text, also where they are quoted for JSON or a URL.
func (g *Gateway) Redact(ctx context.Context, text string) string {
	// Secrets that cannot be read were never sent, so they cannot have been echoed.
	secrets, _ := g.secrets(context.WithoutCancel(ctx))
	text = Hide(text, secrets.Key)
	for _, value := range secrets.Headers {
		text = Hide(text, value)
		if _, credential, hasScheme := strings.Cut(value, " "); hasScheme {
			text = Hide(text, credential)
		}
	}
	return text
}

// Hide replaces every spelling of one secret in text.
func Hide(text, secret string) string {
	if len(secret) < shortestSecret {
		return text
	}
	quoted, _ := jsontext.AppendQuote(nil, secret)
	for _, spelling := range []string{secret, string(quoted[1 : len(quoted)-1]), strings.ReplaceAll(secret, "/", `\/`), url.QueryEscape(secret)} {
		text = strings.ReplaceAll(text, spelling, "[redacted]")
	}
	return text
}
