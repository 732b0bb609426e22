package proxy

import (
	"context"
	"slices"

	"patchbay/proxy/gateway"
)

// capturer returns the function that saves this request's bodies, or nil while capture is off.
func (x *exchange) capturer(ctx context.Context) func(part string, body ...[]byte) {
	if x.server.Capture == nil || !x.journal.Record.Start.Before(x.config.CaptureUntil) {
		return nil
	}
	return func(part string, body ...[]byte) {
		x.server.Capture(x.journal.Record.ID, part, []byte(x.config.hideKeys(ctx, string(slices.Concat(body...)))))
	}
}

// hideKeys hides every key that Patchbay holds, since a prompt may quote any of them.
func (c *Config) hideKeys(ctx context.Context, text string) string {
	text = gateway.Hide(text, c.Token)
	for _, g := range c.Gateways {
		text = g.Redact(ctx, text)
	}
	if c.Search != nil && c.Search.Key != nil {
		key, _ := c.Search.Key(ctx) // A key that cannot be read cannot be hidden, and was never sent.
		text = gateway.Hide(text, key)
	}
	return text
}
