package upstream

import (
	"context"
	"net/http"

	"patchbay/proxy/gateway"
	"patchbay/proxy/internal/conv"
)

// Relay sends a call whose answer Patchbay does not read. Only a refusal is read,
// so that the gateway's secrets are hidden in it. The caller closes the body.
func Relay(ctx context.Context, g *gateway.Gateway, call gateway.Call) (*http.Response, *conv.Error) {
	response, err := g.Do(ctx, call)
	if err == nil && response.StatusCode < http.StatusMultipleChoices {
		return response, nil
	}
	if err == nil {
		defer response.Body.Close()
		err = readRefusal(response, response.Body)
	}
	return nil, failureOf(ctx, g, err, 0)
}
