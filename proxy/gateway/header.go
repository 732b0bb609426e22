package gateway

import (
	"context"
	"net/http"

	"patchbay/proxy/profile"
)

// HeaderWith returns the headers that a model request to url would carry if the
// gateway had the given secrets. It sends nothing.
func (g *Gateway) HeaderWith(wire profile.Wire, url string, secrets Secrets) (http.Header, error) {
	request, err := g.newRequest(context.Background(), Call{Wire: wire, Method: http.MethodPost, URL: url, Body: [][]byte{{}}}, secrets)
	if err != nil {
		return nil, err
	}
	return request.Header, nil
}
